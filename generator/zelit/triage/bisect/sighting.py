"""Whether a run shows the failure that is sought. The baseline has no say in it."""

import re
from enum import StrEnum
from typing import NamedTuple

from zelit.runner.baseline import matches
from zelit.runner.record import Outcome
from zelit.runner.status import Status
from zelit.trace.records import Cut
from zelit.triage.recorded import Recorded

ANY = "*"


class State(StrEnum):
    GOOD = "good"
    BAD = "bad"
    SKIP = "skip"


class Sighting(NamedTuple):
    state: State
    note: str = ""


def pattern_of(part: str) -> str:
    """The pattern for a part of a signature. Wrong data may be wrong differently each time."""
    return re.sub(r"\[[^]]*]", "[*]", part)


def in_run(run: Recorded, pattern: str) -> Sighting:
    """Bad if any case shows it. Good only if the run is whole, and no case is in doubt."""
    # A device that lacks something lacks it at every step, unless that leaves nothing to go by.
    tried = [each for each in run.outcomes if each.status != Status.UNSUPPORTED] or run.outcomes
    sightings = [in_outcome(run, outcome, pattern) for outcome in tried]
    for state in (State.BAD, State.SKIP):
        if found := next((each for each in sightings if each.state == state), None):
            return found
    if run.shortfall or not sightings:
        return Sighting(State.SKIP, run.shortfall or "the case did not run")
    return max(sightings, key=lambda each: bool(each.note))


def in_outcome(run: Recorded, outcome: Outcome, pattern: str) -> Sighting:
    if not outcome.status.is_verdict:
        return Sighting(State.SKIP, f"{outcome.status}: {outcome.summary}")
    if seen := [part for part in outcome.parts if matches(pattern, part)]:
        return Sighting(State.BAD, seen[0])
    if outcome.status == Status.FLAKY:
        return Sighting(State.SKIP, "it passed only when lit tried again")
    if not outcome.parts:
        return Sighting(State.GOOD)
    # Another failure hides the one sought only if it keeps the case from its end.
    if (ledger := run.ledger(outcome)) and not isinstance(ledger[-1], Cut):
        return Sighting(State.GOOD, f"it fails otherwise: {outcome.signature}")
    return Sighting(State.SKIP, f"it stops too early to tell: {outcome.signature}")
