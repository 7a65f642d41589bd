"""From the attempts to a verdict on each fault and on each family."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from zelit.devices import device
from zelit.selftest.attempt import Attempt, Result
from zelit.selftest.hiding import Hiding
from zelit.selftest.plan import FaultPlan, Mode

_ELSEWHERE = "its tagged cases lie outside the paths given"
_UNFIT = "none of its cases is healthy without a fault"


class State(StrEnum):
    CAUGHT = "caught"
    SURVIVED = "survived"  # of a fault
    BLIND = "blind"  # of a family
    NOT_TRIED = "not tried"


class Verdict(NamedTuple):
    name: str
    state: State
    reason: str | None
    attempts: Sequence[Attempt]
    hidden: Sequence[Hiding] = ()  # of a fault: the known failures that hide it

    @property
    def is_finding(self) -> bool:
        return self.state in (State.SURVIVED, State.BLIND)


def of_fault(fault: str, attempts: Sequence[Attempt], plan: FaultPlan) -> Verdict:
    return Verdict(fault, *_fault_state(fault, attempts, plan), attempts)


def of_family(family: str, attempts: Sequence[Attempt], plan: FaultPlan) -> Verdict:
    own = [each for each in attempts if each.case.family == family]
    return Verdict(family, *_family_state(family, own, plan), own)


def exit_status(verdicts: Sequence[Verdict]) -> int:
    if any(each.is_finding for each in verdicts):
        return 1
    return 0 if any(each.state == State.CAUGHT for each in verdicts) else 2


def faults_with(result: Result, attempts: Sequence[Attempt]) -> list[str]:
    return list(dict.fromkeys(each.fault for each in attempts if each.result == result))


def _fault_state(
    fault: str, attempts: Sequence[Attempt], plan: FaultPlan
) -> tuple[State, str | None]:
    if not plan.can_plant(fault):
        return State.NOT_TRIED, f"only {device.planters(fault)} can plant it"
    if any(each.is_false_pass for each in attempts):
        return State.SURVIVED, "a case passed that should have become unsupported"
    if faults_with(Result.CAUGHT, attempts):
        return State.CAUGHT, None
    if plan.mode == Mode.SMOKE and not attempts:
        return State.SURVIVED, "no case has `# TAGS: smoke`"

    # Under --all, the tags still tell whether this set-up can show the fault at all.
    tagged = [each for each in attempts if each.is_tagged or plan.mode == Mode.SMOKE]
    if not tagged and not plan.named and any(fault in case.catches for case in plan.cases):
        return State.NOT_TRIED, _ELSEWHERE
    if not attempts:
        return State.SURVIVED, f"no case has `# CATCHES: {fault}`"
    if reason := _why_none_ran(tagged or attempts):
        return State.NOT_TRIED, reason
    return State.SURVIVED, "no case caught it" if faults_with(Result.MISSED, attempts) else _UNFIT


def _family_state(
    family: str, attempts: Sequence[Attempt], plan: FaultPlan
) -> tuple[State, str | None]:
    tagged = [each for each in attempts if each.is_tagged]
    caught = faults_with(Result.CAUGHT, tagged)
    if missed := [fault for fault in faults_with(Result.MISSED, tagged) if fault not in caught]:
        return State.BLIND, f"it is tagged for {', '.join(missed)}, and missed that every time"
    if faults_with(Result.CAUGHT, attempts):
        return State.CAUGHT, None
    if reason := _why_none_ran(tagged or attempts):
        return State.NOT_TRIED, reason
    if tagged:
        return State.BLIND, _UNFIT

    tags = {fault for case in plan.cases if case.family == family for fault in case.catches}
    if not tags and (attempts or not plan.named):
        return State.BLIND, "it caught none, and no case of it has a `# CATCHES:` line"
    if not (asked := tags & set(plan.faults)):
        return State.NOT_TRIED, "it is tagged for none of these faults"
    if not any(map(plan.can_plant, asked)):
        return State.NOT_TRIED, f"only {device.planters(min(asked))} can plant its faults"
    return State.NOT_TRIED, _ELSEWHERE


def _why_none_ran(attempts: Sequence[Attempt]) -> str | None:
    if any(each.result != Result.NOT_RUN for each in attempts):
        return None
    return "; ".join(dict.fromkeys(each.evidence for each in attempts)) or None
