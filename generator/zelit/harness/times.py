"""Judging the times of profiled launches."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

# The device's clock and the host's needn't tick alike, so only a gross excess counts.
_CLOCK_SLACK = 2


class Times(NamedTuple):
    """In nanoseconds on one time base, as SYCL's event_profiling has them. None: refused."""

    submit: int | None
    start: int | None
    end: int | None


def flaw(times: Times, elapsed: int) -> str | None:
    """Why a record is invalid. `elapsed` is what the host saw all the launches take."""
    submit, start, end = times
    if submit is None or start is None or end is None:
        return "refused" if set(times) == {None} else "partly-refused"
    if not any(times):
        return "zero"
    if start < submit:
        return "start-before-submit"
    if end < start:
        return "end-before-start"
    # The adapters take an end before the start for a counter that wrapped, and add its range.
    return "too-long" if end - submit > _CLOCK_SLACK * elapsed else None


def spell(records: Sequence[Times], elapsed: int) -> str:
    flaws = Counter(filter(None, (flaw(times, elapsed) for times in records)))
    counts = {"records": len(records), "valid": len(records) - flaws.total()}
    counts |= {"invalid": flaws.total(), **dict(sorted(flaws.items()))}
    return " ".join(f"{name}={count}" for name, count in counts.items())
