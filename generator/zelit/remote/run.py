"""`zelit run --on`: a job for each shard, results as they come, and one record."""

import shutil
import signal
import tempfile
from pathlib import Path

from zelit import progress
from zelit.errors import ZelitError
from zelit.install import cache
from zelit.remote import address, junit, merging, payload, waiting
from zelit.remote.job import Job
from zelit.remote.payload import Payload
from zelit.remote.request import Request
from zelit.remote.shard import Shard
from zelit.remote.target import Target
from zelit.runner import closing, record
from zelit.runner.recording import Run
from zelit.runner.status import Status
from zelit.runner.text import one_line, printable


def start(request: Request, folder: Path | None, shards: int | None) -> int:
    """Returns the exit status."""
    target = address.parse(request.on)
    target.selection(request.options)
    for path in request.paths:
        payload.suite_of(Path(path))
    request.nodes = list(target.nodes()) if request.each_node else target.spread(shards)
    own_shards = "LIT_NUM_SHARDS" in request.variables or "-shard" in request.variables.get(
        "LIT_OPTS", ""
    )
    if own_shards and len(request.nodes) > 1 and not request.each_node:
        raise ZelitError("--on shares the run out through lit's shards: leave yours out")
    return _Supervisor(Run.start(folder), request, target).supervise()


def resume(folder: Path, jobs: int | None) -> int:
    run = Run.reopen(folder)
    request = Request.of(run)
    if jobs:
        request.flags["-j"] = str(jobs)
    return _Supervisor(run, request, address.parse(request.on)).supervise(resumed=True)


class _Supervisor:
    def __init__(self, run: Run, request: Request, target: Target) -> None:
        self._run, self._request, self._target = run, request, target
        self._shards: list[Shard] = []
        self._shown: set[tuple[int, str, Status | None]] = set()

    def supervise(self, resumed: bool = False) -> int:
        if not resumed:
            self._write(record.UNFINISHED)
        received, failure = None, None
        with tempfile.TemporaryDirectory(prefix="zelit-") as scratch:
            try:
                packed = Payload(self._target, self._request.options, Path(scratch))
                jobs = self._unfinished_jobs(packed, resumed)
                if jobs:
                    received = waiting.run_jobs(
                        self._target, packed.parts, jobs, self._end, self._refresh
                    )
                self._request.facts = self._target.facts() or self._request.facts
            except KeyboardInterrupt:
                received = signal.SIGINT
            except ZelitError as error:
                if resumed and not self._shards:
                    raise
                failure = str(error)
        if resumed and not self._shards:  # stopped before it had read them
            return closing.SIGNALLED + signal.SIGINT
        return self._close(received, failure)

    def _unfinished_jobs(self, packed: Payload, resumed: bool) -> list[Job]:
        """Read what the shards have, and return the jobs of those that have more to do."""
        run, request = self._run, self._request
        jobs = request.jobs(run.folder, packed)
        content = cache.digest(part.name for part in packed.parts)
        if request.content not in (None, content):
            raise ZelitError(
                f"can't resume {run.folder}: zelit, the stack, the driver or the suite has "
                "changed, so the shards would not add up. Start a new run."
            )
        request.content = content
        self._shards = [Shard(job) for job in jobs]
        if resumed:
            run.note_resumed()
        left = []
        for shard in self._shards:
            shard.refresh()
            statuses = {outcome.status for outcome in shard.finished.values()}
            self._shown |= {(shard.job.number, n, o.status) for n, o in shard.finished.items()}
            if shard.unfetched:  # the node would keep those verdicts, and not trace them again
                shutil.rmtree(shard.run)
            if not shard.is_whole or Status.ERROR in statuses:
                left.append(shard.job)
        if resumed and left:
            progress.say(f"resuming shard {', '.join(str(job.number) for job in left)}")
        self._write(record.UNFINISHED)
        return left

    def _end(self, job: Job, trouble: str | None) -> None:
        shard = self._shards[job.number - 1]
        shard.end(trouble)
        self._show(shard)
        if shard.loss and len(self._shards) > 1:
            progress.say(f"{one_line(shard.title)} was lost: {shard.loss}")
        self._write(record.UNFINISHED)

    def _refresh(self) -> None:
        if fresh := [shard for shard in self._shards if shard.refresh()]:
            self._write(record.UNFINISHED)
        for shard in fresh:
            self._show(shard)

    def _show(self, shard: Shard) -> None:
        if (kind := merging.kind(shard.record)) and self._is_news(shard, "", None):
            simulated = "SIMULATED: " if shard.record and shard.record.simulated else ""
            progress.say(one_line(f"{simulated}{shard.title} has {kind}"))
        for name, outcome in shard.finished.items():
            if self._is_news(shard, name, outcome.status):
                print(one_line(f"{outcome.status.upper()}: {name} on {shard.node}"), flush=True)
                if outcome.status.is_finding or outcome.status == Status.ERROR:
                    here = merging.with_local_paths(outcome, self._request, shard, shard.run)
                    print(printable(here.message or here.summary or ""), end="\n\n", flush=True)

    def _is_news(self, shard: Shard, name: str, status: Status | None) -> bool:
        key = (shard.job.number, name, status)
        is_new = key not in self._shown
        self._shown.add(key)
        return is_new

    def _write(self, stopped: str | None) -> None:
        merging.merge(self._run, self._request, self._shards, stopped)

    def _close(self, received: signal.Signals | None, failure: str | None) -> int:
        run, request = self._run, self._request
        for shard in self._shards:
            shard.refresh()
        stopped = f"the set-up failed: {failure}" if failure else None
        if received:
            stopped = f"stopped by {closing.spell(received)}"
        self._write(stopped)
        if request.each_node:
            merging.split_by_node(run, request, self._shards, stopped)
        if request.junit:
            junit.merge(self._shards, run.record.reason, Path(request.junit))
        has_more = not all(shard.is_whole for shard in self._shards)
        return closing.conclude(run, failure, received, has_more)
