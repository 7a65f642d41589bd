"""The shards' records as one run, which reads like a local one."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from zelit.errors import ZelitError
from zelit.remote import store
from zelit.remote.request import Request
from zelit.remote.shard import Shard
from zelit.runner import closing, record
from zelit.runner.record import Host, Outcome, Record
from zelit.runner.recording import Run
from zelit.runner.setting import spell_options
from zelit.runner.status import Status

_NODES = "nodes"  # in the run's folder, with a whole run for each, under --each-node
_NO_HOST = Host("unknown", [])


def merge(run: Run, request: Request, shards: Sequence[Shard], stopped: str | None) -> None:
    """Write the run as it stands. `stopped` says why shards that aren't over have no end."""
    run.record.target = request.to_json()
    run.record.shards = [_entry(request, each) for each in shards]
    _merge(run, request, shards, stopped)


def split_by_node(run: Run, request: Request, shards: Sequence[Shard], stopped: str | None) -> None:
    common = replace(run.record, target=None, shards=None, lit=None)  # resumed with the whole
    for shard in shards:
        _merge(Run(run.folder / _own_run(shard), common), request, [shard], stopped)


def with_local_paths(outcome: Outcome, request: Request, shard: Shard, folder: Path) -> Outcome:
    """Its message names files on the node, where the reader is not."""
    if not outcome.message:
        return outcome
    on = [
        each for each in request.on if re.match(rf".*?://{re.escape(str(shard.node))}(/|$)", each)
    ]
    words = [word for each in on or request.on for word in ("--on", each)]
    options = _selection(request, shard) | {"adapter": outcome.adapter}
    case = _case_file(request, outcome.id)
    facts = {
        "rerun": f"zelit run {shlex.join([case, *words])} {spell_options(options)}",
        "trace": str(folder / (outcome.trace or "")),
    }
    message = re.sub(
        r"^(  (rerun|trace) +).*", lambda m: m[1] + facts[m[2]], outcome.message, flags=re.MULTILINE
    )
    return replace(outcome, message=message)


def _merge(run: Run, request: Request, shards: Sequence[Shard], stopped: str | None) -> None:
    seen = [(shard, shard.record) for shard in shards if shard.record and shard.record.stack]
    first = seen[0][1] if seen else None
    run.record = replace(
        run.record,
        selection=_selection(request, seen[0][0]) if seen else None,
        stack=first.stack if first else None,
        device=first.device if first else None,
        # Never this machine, which is not the one that was tested.
        host=first.host if first else next((s.record.host for s in shards if s.record), _NO_HOST),
        simulated=any(its.simulated for _, its in seen) if seen else None,
    )

    results = [(each, shard) for shard in shards for each in shard.finished.values()]
    results += [(each, shard) for shard in shards if shard.loss for each in shard.unfinished()]
    # Where several nodes ran a case the worst counts, and no node's loss hides another's finding.
    results.sort(key=lambda pair: (pair[0].status.is_finding, pair[0].status.rank))
    worst = {outcome.name: (outcome, shard) for outcome, shard in results}
    run.outcomes = {}
    for name, (outcome, shard) in worst.items():
        if outcome.trace:
            _adopt(shard.run / outcome.trace, run.folder / outcome.trace)
        run.outcomes[name] = with_local_paths(outcome, request, shard, run.folder)
    not_run = {each.name for shard in shards for each in shard.unfinished()}
    run.finish("; ".join(_shortfalls(run, request, shards, stopped)) or None, not_run)


def _shortfalls(
    run: Run, request: Request, shards: Sequence[Shard], stopped: str | None
) -> Iterator[str]:
    if stopped:
        yield stopped
    yield from (f"{shard.title} was lost: {shard.loss}" for shard in shards if shard.loss)
    kinds = {its: shard for shard in shards if (its := kind(shard.record))}
    if len(kinds) > 1 and not request.each_node:
        which = ", but ".join(f"{shard.title} had {kind}" for kind, shard in kinds.items())
        yield f"unlike nodes can't share a run, and need --each-node: {which}"
    if all(shard.is_whole for shard in shards) and not stopped:
        if not run.outcomes:
            yield closing.NONE_SELECTED
        elif all(each.status == Status.UNSUPPORTED for each in run.outcomes.values()):
            yield closing.NONE_RAN


def kind(run: Record | None) -> str | None:
    """What must be alike, or the shards would not add up to a run on any one set-up."""
    if not (run and run.stack and run.device and run.device.devices):
        return None
    device, stack = run.device.devices[0], run.stack
    return (
        f"{device.name} [{device.pci_id}] with driver {device.driver_version}, "
        f"runtime {stack.release}, adapter {' and '.join(sorted(stack.adapters))}"
    )


def _entry(request: Request, shard: Shard) -> record.Shard:
    its = shard.record
    return record.Shard(
        number=shard.job.number,
        node=shard.node,
        status="complete" if shard.is_whole else "error" if shard.loss else "unfinished",
        reason=shard.loss,
        run=_own_run(shard) if request.each_node else None,
        stack=its.stack if its else None,
        host=its.host if its else None,
        device=its.device if its else None,
    )


def _own_run(shard: Shard) -> str:
    name = re.sub(r"[^\w.@:-]|^\.", "_", str(shard.node))
    return f"{_NODES}/{name}" if name == shard.node else f"{_NODES}/{name}-{shard.job.number}"


def _selection(request: Request, shard: Shard) -> dict[str, str]:
    on_node = (shard.record.selection if shard.record else None) or {}
    paths = ("driver", "library")  # which the node knows only as copies
    return on_node | {name: value for name, value in request.options.items() if name in paths}


def _case_file(request: Request, case: str) -> str:
    """An id is a path from its suite's top, which is at or near one of the paths given."""
    for path in map(Path, request.paths):
        for folder in (path / "suites", path, *path.parents):
            if (file := folder / case).is_file():
                return str(file.relative_to(Path.cwd()) if Path.cwd() in file.parents else file)
    return case


def _adopt(trace: Path, place: Path) -> None:
    try:
        old, new = place.stat() if place.exists() else None, trace.stat()
        if not old or (old.st_size, old.st_mtime_ns) != (new.st_size, new.st_mtime_ns):
            place.parent.mkdir(parents=True, exist_ok=True)
            place.unlink(missing_ok=True)
            store.link_or_copy(trace, place)
    except FileNotFoundError:  # the shard is running that case again
        pass
    except OSError as error:
        raise ZelitError(f"can't write {place}: {error.strerror}") from error
