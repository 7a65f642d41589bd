"""The search itself: which candidate to try next, and what the sightings so far add up to."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

from zelit.triage.bisect.sighting import State

_LUCK = 0.05  # the accepted chance that a bad candidate passes every one of its runs
_MOST_RUNS = 20
_DOUBT = 3


class Search:
    """Over candidates from the good end to the bad one. The bad end has shown the failure."""

    def __init__(self, candidates: Sequence[str], repeat: int) -> None:
        self.candidates = list(candidates)
        self.seen: dict[str, list[State]] = defaultdict(list)
        self._repeat = repeat

    def run(self, test: Callable[[str], State]) -> None:
        while candidate := self._next():
            self.seen[candidate].append(test(candidate))

    def tally(self, candidate: str) -> tuple[int, int]:
        """The runs that showed the failure, and those that could have."""
        seen = self.seen[candidate]
        return seen.count(State.BAD), len(seen) - seen.count(State.SKIP)

    def wavers(self, candidate: str) -> bool:
        shown, runs = self.tally(candidate)
        return 0 < shown < runs

    @property
    def is_intermittent(self) -> bool:
        return self.wavers(self.candidates[-1])

    @property
    def runs_to_clear(self) -> int:
        """How many clean runs make a candidate good."""
        if not self.is_intermittent:
            return self._repeat
        shown, runs = self.tally(self.candidates[-1])
        needed = math.ceil(math.log(_LUCK) / math.log(1 - shown / runs))
        return max(self._repeat, min(needed, _MOST_RUNS))

    def state(self, candidate: str) -> State | None:
        """None if untried. One run refutes a steady failure, and one proves an intermittent one."""
        shown, runs = self.tally(candidate)
        if not runs:
            return State.SKIP if self.seen[candidate] else None
        is_bad = shown > 0 if self.is_intermittent else shown == runs
        return State.BAD if is_bad else State.GOOD

    @property
    def span(self) -> list[str]:
        """From the last good candidate to the first bad. It is one long if the good end is bad."""
        states = list(map(self.state, self.candidates))
        bad = states.index(State.BAD)
        good = max((n for n in range(bad) if states[n] == State.GOOD), default=0)
        return self.candidates[good : bad + 1]

    def _next(self) -> str | None:
        # First of all, whether the failure is steady: every other verdict depends on that.
        # Once any candidate wavers, that takes more runs to believe.
        doubt = _DOUBT if any(map(self.wavers, self.candidates)) else 1
        if len(self.seen[self.candidates[-1]]) < self._repeat * doubt:
            return self.candidates[-1]
        span = self.span
        if untried := [each for each in span if self.state(each) is None]:
            return untried[len(untried) // 2]
        # A wrong turn anywhere ends at a boundary that doesn't hold, so only that is repeated.
        for end, runs in ((span[-1], self._repeat), (span[0], self.runs_to_clear)):
            if len(self.seen[end]) < runs:
                return end
        return None
