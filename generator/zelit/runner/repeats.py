"""Running a case several times, to catch a fault that shows only now and then."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from zelit.runner.record import Outcome
from zelit.runner.result import Result
from zelit.runner.status import Status
from zelit.runner.text import counted, one_line

_LISTED = 20


def worst_of(run: Callable[[], Result], times: int, trace: Path) -> tuple[Result, dict[str, int]]:
    """The first of the worst results, whose trace is the one kept, and how often each status came.

    `run` saves its trace as `trace`.
    """
    kept = trace.with_suffix(".worst")
    worst, counts = None, Counter[str]()
    for _ in range(times):
        result = run()
        counts[result.status.value] += 1
        stops_the_run = result.device_lost or result.is_unsaved
        if not worst or result.status.rank > worst.status.rank or stops_the_run:
            worst = result
            kept.unlink(missing_ok=True)
            if result.trace:
                trace.rename(kept)
        if stops_the_run or result.status == Status.UNSUPPORTED:
            break
    assert worst
    trace.unlink(missing_ok=True)
    if worst.trace:
        kept.rename(trace)
    return worst, dict(counts)


def summary(outcomes: Iterable[Outcome]) -> Iterator[str]:
    """How often each case failed, be it as the baseline expects."""
    ran = [each for each in outcomes if each.repeats and each.status != Status.UNSUPPORTED]
    failing = sorted((each for each in ran if _failures(each)), key=_telling_first)
    for each in failing[:_LISTED]:
        counts = ", ".join(f"{count} {status}" for status, count in sorted(each.repeats.items()))
        runs = counted(sum(each.repeats.values()), "run")
        yield one_line(f"{each.name} failed in {_failures(each)} of {runs} ({counts})")
    if failing[_LISTED:]:
        yield f"... and {len(failing) - _LISTED} more that failed: see `repeats` in run.json"
    if len(ran) > len(failing):
        yield f"{counted(len(ran) - len(failing), 'case')} failed in none of the runs"


def _failures(outcome: Outcome) -> int:
    passing = (Status.PASS, Status.XPASS, Status.UNSUPPORTED)
    return sum(count for status, count in outcome.repeats.items() if status not in passing)


def _telling_first(outcome: Outcome) -> tuple[bool, int, str]:
    """What varies comes first, since that is what repeating is for."""
    return len(outcome.repeats) == 1, -outcome.status.rank, outcome.name
