"""Two runs, case by case."""

import os
import re
import signal
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from zelit import progress
from zelit.errors import ZelitError
from zelit.runner import signals
from zelit.runner.record import Outcome
from zelit.runner.text import counted, one_line
from zelit.triage.diff import change
from zelit.triage.diff.behaviour import Behaviour
from zelit.triage.diff.change import Change, Kind
from zelit.triage.recorded import Recorded, changed_components

_Key = TypeVar("_Key")

_BATCH = 32  # cases for one process; fewer are not worth starting it

_workers_runs: list[Recorded] = []  # in a worker, the old run and the new


class Comparison:
    def __init__(self, old: Recorded, new: Recorded, pattern: re.Pattern[str] | None = None):
        if not any(outcome.status.is_verdict for outcome in old.outcomes):
            why = one_line(old.shortfall or "no case ran")
            raise ZelitError(f"{old.name} has no verdict to compare with: {why}")
        self.old, self.new = old, new
        self.components = changed_components(old, new)
        changes = [change.of_statuses(*pair) for pair in _pairs(old, new)]
        chosen = [each for each in changes if not pattern or pattern.search(each.name)]
        if not chosen:
            raise ZelitError("--filter matches no case of either run")
        self.changes = _with_traces(old, new, chosen)

    def groups(
        self, kind: Kind, keys: Callable[[Change], Iterable[_Key]]
    ) -> dict[_Key, list[Change]]:
        """The changes of a kind under each of their keys, the largest group first."""
        groups = defaultdict(list)
        for each in self.changes:
            for key in keys(each) if each.kind == kind else ():
                groups[key].append(each)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    def count(self, kind: Kind) -> int:
        return sum(each.kind == kind for each in self.changes)

    @property
    def gaps(self) -> list[str]:
        """Coverage that is lost as a whole, whatever each case did."""
        gaps = []
        if self.new.shortfall:
            gaps.append(f"the new run is not complete: {self.new.shortfall}")
        if self.new.simulated and not self.old.simulated:
            gaps.append("the new run is SIMULATED, and says nothing about the old run's device")
        return gaps

    @property
    def is_green(self) -> bool:
        return not self.gaps and not any(each.kind.is_finding for each in self.changes)

    @property
    def warnings(self) -> Iterator[str]:
        if len(self.components) > 1:
            yield (
                f"{len(self.components)} components changed at once "
                f"({', '.join(self.components)}): change one at a time to find the cause"
            )
        if self.old.shortfall:
            yield f"the old run is not complete: {self.old.shortfall}"
        both = [(each.old, each.new) for each in self.changes if each.old and each.new]
        if edited := {a.id for a, b in both if a.digest and b.digest and a.digest != b.digest}:
            yield f"the text of {counted(len(edited), 'case')} differs between the runs"
        if blind := sum(_needs_traces(each) and not each.behaviours for each in self.changes):
            yield f"a trace is missing for {counted(blind, 'case')}: only statuses were compared"


def _pairs(old: Recorded, new: Recorded) -> Iterator[tuple[Outcome | None, Outcome | None]]:
    """Two runs on one adapter each are compared across adapters, as when the default changes."""
    across = len(old.adapters) == len(new.adapters) == 1
    before, after = (
        {outcome.id if across else outcome.name: outcome for outcome in run.outcomes}
        for run in (old, new)
    )
    return ((before.get(key), after.get(key)) for key in sorted(before | after))


def _needs_traces(each: Change) -> bool:
    ran = all(outcome and outcome.status.is_verdict for outcome in (each.old, each.new))
    return ran and each.kind != Kind.STILL_FAILING


def _with_traces(old: Recorded, new: Recorded, changes: list[Change]) -> list[Change]:
    if len(changes) <= _BATCH:
        return [_examine(old, new, each) for each in changes]
    # A worker is given the runs once. To send them with every batch would take quadratic time.
    cores = len(os.sched_getaffinity(0))
    with ProcessPoolExecutor(cores, initializer=_start_worker, initargs=(old, new)) as pool:
        examined = pool.map(_examine_in_worker, changes, chunksize=_BATCH)
        with progress.if_slow(f"reading the traces of {len(changes)} cases"):
            return list(examined)


def _start_worker(old: Recorded, new: Recorded) -> None:
    _workers_runs[:] = old, new
    # Ctrl-C reaches the workers too, and each would print a traceback.
    for number in signals.STOPPING:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def _examine_in_worker(each: Change) -> Change:
    old, new = _workers_runs
    return _examine(old, new, each)


def _examine(old: Recorded, new: Recorded, each: Change) -> Change:
    if not (each.old and each.new and _needs_traces(each)):
        return each
    before, after = Behaviour.of(old, each.old), Behaviour.of(new, each.new)
    return change.with_behaviour(each, before, after) if before and after else each
