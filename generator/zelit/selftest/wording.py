"""A selftest in words, and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from zelit.selftest.attempt import Attempt, Result
from zelit.selftest.hiding import Hiding
from zelit.selftest.planting import Planting
from zelit.selftest.verdicts import State, Verdict, exit_status, faults_with

_SCHEMA = 1
_SHOWN = 3  # of a family's catches, besides those of its tagged cases


def fault(verdict: Verdict) -> Iterator[str]:
    yield _headline(verdict, verdict.reason)
    if verdict.state == State.NOT_TRIED:
        return
    for family, attempts in groupby(verdict.attempts, lambda each: each.case.family):
        own = list(attempts)
        catchers = {each.case: 0 for each in own if each.result == Result.CAUGHT}
        further = [case for case in catchers if verdict.name not in case.catches]
        shown = further[:_SHOWN]
        yield from _lines(
            [e for e in own if e.is_tagged or (e.case in shown and e.result == Result.CAUGHT)]
        )
        if further[_SHOWN:]:
            yield f"  {Result.CAUGHT:<9}{len(further[_SHOWN:])} more in {family}"


def conclusion(
    planting: Planting, faults: Sequence[Verdict], families: Sequence[Verdict]
) -> Iterator[str]:
    if families:
        yield from ("", "families:")
    for each in families:
        yield _headline(each, each.reason or ", ".join(faults_with(Result.CAUGHT, each.attempts)))
    if any(each.hidden for each in faults):
        yield from ("", "known failures that would hide a second fault:")
    for each in faults:
        for (case, evidence), alike in groupby(each.hidden, lambda h: (h.attempt.case, h.evidence)):
            adapters = ",".join(hiding.attempt.control.adapter for hiding in alike)
            yield f"  {each.name}: {case.id}@{adapters} {evidence}"
    yield ""
    yield f"the runs are in {planting.folder}"
    if simulation := planting.plan.device.simulation:
        yield simulation
    for what, verdicts in (("faults", faults), ("families", families)):
        counts = Counter(each.state for each in verdicts)
        if tally := ", ".join(f"{counts[state]} {state}" for state in State if counts[state]):
            yield f"{what}: {tally}"


def as_json(
    planting: Planting, faults: Sequence[Verdict], families: Sequence[Verdict]
) -> dict[str, Any]:
    return {
        "schema": _SCHEMA,
        "simulated": not planting.plan.device.backend.is_physical,
        "selection": planting.options,
        "mode": planting.plan.mode,
        "passed": exit_status([*faults, *families]) == 0,
        "folder": str(planting.folder),
        "faults": [
            _verdict(each)
            | {"cases": [*map(_attempt, each.attempts)], "hidden_by": [*map(_hiding, each.hidden)]}
            for each in faults
        ],
        "families": [
            _verdict(each) | {"caught": faults_with(Result.CAUGHT, each.attempts)}
            for each in families
        ],
    }


def _headline(verdict: Verdict, detail: str | None) -> str:
    state = verdict.state.upper() if verdict.is_finding else verdict.state
    return f"{state:<11}{verdict.name}{f': {detail}' if detail else ''}"


def _lines(attempts: Sequence[Attempt]) -> Iterator[str]:
    """Adapters on which a case did the same share a line."""
    for (result, case_id, evidence), alike in groupby(
        attempts, lambda each: (each.result, each.case.id, each.evidence)
    ):
        adapters = ",".join(each.control.adapter for each in alike)
        yield f"  {result:<9}{case_id}@{adapters}  {evidence}"


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {"name": verdict.name, "state": verdict.state, "reason": verdict.reason}


def _hiding(hiding: Hiding) -> dict[str, str]:
    attempt = hiding.attempt
    return {"id": attempt.case.id, "adapter": attempt.control.adapter, "evidence": hiding.evidence}


def _attempt(attempt: Attempt) -> dict[str, Any]:
    return {
        "id": attempt.case.id,
        "adapter": attempt.control.adapter,
        "tagged": attempt.is_tagged,
        "result": attempt.result,
        "control": attempt.control.status,
        "status": attempt.planted and attempt.planted.status,
        "evidence": attempt.evidence,
    }
