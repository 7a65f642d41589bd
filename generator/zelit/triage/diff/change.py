"""What became of one case between two runs. Signatures decide it, and never the baselines."""

from dataclasses import dataclass, field
from enum import StrEnum

from zelit.runner import causes
from zelit.runner.causes import Cause
from zelit.runner.record import SEPARATOR, Outcome
from zelit.runner.status import Status
from zelit.triage import lines
from zelit.triage.diff.behaviour import KINDS, Behaviour
from zelit.triage.lines import Difference

_FLAKY = "passes only when tried again"


class Kind(StrEnum):
    """In the order of the report."""

    REGRESSION = "regressions"
    LOST = "lost_coverage"
    NEW_FAILURE = "new_failures"
    FIX = "fixes"
    BEHAVIOUR = "changed_behaviour"
    STILL_FAILING = "still_failing"
    GAINED = "gained_coverage"
    UNCHANGED = "unchanged"

    @property
    def is_finding(self) -> bool:
        return self in (Kind.REGRESSION, Kind.LOST, Kind.NEW_FAILURE)


@dataclass(frozen=True)
class Change:
    kind: Kind
    heading: str  # the parts of the signature that make it this kind, or else what happened
    old: Outcome | None
    new: Outcome | None
    difference: Difference | None = None
    behaviours: tuple[Behaviour, Behaviour] | None = None
    counts: dict[str, tuple[int, int]] = field(default_factory=dict)  # those that changed

    @property
    def name(self) -> str:
        if self.old and self.new and self.old.adapter != self.new.adapter:
            return f"{self.old.name}->{self.new.adapter}"
        return next(outcome.name for outcome in (self.new, self.old) if outcome)

    @property
    def causes(self) -> tuple[Cause, ...]:
        """Those behind the heading."""
        outcome = self.old if self.kind == Kind.FIX else self.new
        if not (outcome and outcome.status.is_verdict):
            return ()
        return causes.of_parts(outcome, self.heading.split(SEPARATOR))

    @property
    def titles(self) -> list[str]:
        """Of the groups that it is listed in."""
        return list(map(str, self.causes)) or [self.heading]


def of_statuses(old: Outcome | None, new: Outcome | None) -> Change:
    """The change as far as the records tell it."""
    before, after = _wrongs(old), _wrongs(new)
    if not (new and new.status.is_verdict):
        if old and old.status.is_verdict:
            why = f"{new.status}: {new.summary}" if new else "not in the new run"
            return Change(Kind.LOST, why, old, new)
        if new and new.status == Status.ERROR:  # it was meant to run
            return Change(Kind.LOST, f"{new.status}: {new.summary}", old, new)
        return Change(Kind.UNCHANGED, "ran in neither", old, new)
    if not (old and old.status.is_verdict):
        kind = Kind.NEW_FAILURE if after and new.status.is_finding else Kind.GAINED
        return Change(kind, SEPARATOR.join(after) or "passes", old, new)
    if appeared := [part for part in after if part not in before]:
        is_milder = before and after == [_FLAKY]
        return Change(
            Kind.STILL_FAILING if is_milder else Kind.REGRESSION, SEPARATOR.join(appeared), old, new
        )
    if vanished := [part for part in before if part not in after]:
        return Change(Kind.FIX, SEPARATOR.join(vanished), old, new)
    if after:
        return Change(Kind.STILL_FAILING, SEPARATOR.join(after), old, new)
    return Change(Kind.UNCHANGED, "passes", old, new)


def with_behaviour(change: Change, old: Behaviour, new: Behaviour) -> Change:
    """The change in the light of both traces."""
    difference = lines.first_difference(old.lines, new.lines)
    pairs = {kind: (old.counts[kind], new.counts[kind]) for kind in KINDS}
    counts = {kind: pair for kind, pair in pairs.items() if pair[0] != pair[1]}
    kind, heading = change.kind, change.heading
    if kind == Kind.UNCHANGED and (difference or counts):
        trends = (f"{'fewer' if b < a else 'more'} {name}" for name, (a, b) in counts.items())
        kind, heading = Kind.BEHAVIOUR, ", ".join(trends) or "other steps, or another order"
    return Change(kind, heading, change.old, change.new, difference, (old, new), counts)


def _wrongs(outcome: Outcome | None) -> list[str]:
    if outcome is None or outcome.status in (Status.PASS, Status.UNSUPPORTED, Status.ERROR):
        return []
    if outcome.status == Status.FLAKY:
        return [_FLAKY]
    return outcome.parts or ([] if outcome.status == Status.XPASS else [str(outcome.status)])
