"""A bisection in words, and as JSON."""

from collections.abc import Iterator
from typing import Any

from zelit.triage import lines
from zelit.triage.bisect.bisection import Bisection, Step
from zelit.triage.bisect.sighting import State
from zelit.triage.diff.behaviour import repeatable
from zelit.triage.recorded import changed_components


def opening(bisection: Bisection) -> Iterator[str]:
    yield f"looking for `{bisection.pattern}` in {bisection.trials.case_id}"
    for other in bisection.others:
        yield f"  The two ends also differ in `{other}`. --signature can search for that."


def step(each: Step) -> str:
    if each.forced_adapter:
        adapter = f" with --adapter {each.forced_adapter}, as a control"
    else:
        adapter = f" on {each.outcome.adapter}" if each.outcome else ""
    note = f": {each.note}" if each.note else ""
    return f"  {each.state:<4}  {each.candidate}{adapter}{note}"


def conclusion(bisection: Bisection) -> Iterator[str]:
    older, newer = _ends(bisection)
    (old_run, old), (new_run, new) = bisection.evidence(older), bisection.evidence(newer)
    yield ""
    yield f"from {older} to {newer}:"
    for name, (before, after) in changed_components(old_run, new_run).items():
        yield f"  {name}: {before} -> {after}"
    ledgers = (repeatable(each or []) for each in (old_run.ledger(old), new_run.ledger(new)))
    if difference := lines.first_difference(*ledgers):
        yield "  first ledger line that differs:"
        yield from (f"    {line}" for line in difference.spell(older, newer))
    yield from _cause(bisection)
    yield from (f"warning: {warning}" for warning in _warnings(bisection))
    yield f"the runs are in {bisection.trials.folder}"
    yield from dict.fromkeys(run.simulation for run in (old_run, new_run) if run.simulation)
    suspects = _span(bisection)[1:]
    answer = suspects[0] if len(suspects) == 1 else f"one of {', '.join(suspects)}"
    yield f"first {'good' if bisection.axis.seeks_fix else 'bad'}: {answer}"


def as_json(bisection: Bisection) -> dict[str, Any]:
    last, *suspects = _span(bisection)
    return {
        "axis": bisection.axis.name,
        "seeks": "fix" if bisection.axis.seeks_fix else "break",
        "simulated": _is_simulated(bisection),
        "case": bisection.trials.case_id,
        "signature": bisection.pattern,
        "other_signatures": bisection.others,
        "last_unchanged": last,
        "first_changed": suspects[0] if len(suspects) == 1 else None,
        "suspects": suspects,
        "intermittent": bisection.search.is_intermittent,
        "cause": " ".join(_cause(bisection)) or None,
        "warnings": list(_warnings(bisection)),
        "steps": [
            {
                "candidate": each.candidate,
                "adapter": each.outcome.adapter if each.outcome else each.forced_adapter,
                "control": each.forced_adapter is not None,
                "state": each.state,
                "note": each.note,
                "run": each.run and str(each.run.folder),
            }
            for each in bisection.steps
        ],
    }


def _span(bisection: Bisection) -> list[str]:
    """Oldest first."""
    return bisection.search.span[:: -1 if bisection.axis.seeks_fix else 1]


def _is_simulated(bisection: Bisection) -> bool:
    return any(each.run and each.run.simulated for each in bisection.steps)


def _cause(bisection: Bisection) -> Iterator[str]:
    """What the controls say about a change of the default adapter."""
    controls = [each for each in bisection.steps if each.forced_adapter]
    if not controls:
        return
    bad, good = controls  # each of the two sides, on the other's adapter
    older, newer = (bisection.evidence(end)[1].adapter for end in _ends(bisection))
    change = f"the default adapter changed from {older} to {newer}"
    if bad.state == State.GOOD:
        yield f"cause: {change}."
        yield f"With --adapter {bad.forced_adapter}, {bad.candidate} is good."
    elif bad.state == State.BAD:
        yield f"{change}, but that is not the cause."
        yield f"With --adapter {bad.forced_adapter}, {bad.candidate} is bad too."
        return
    else:
        yield f"likely cause: {change}."
        yield f"{bad.candidate} can't be tested with --adapter {bad.forced_adapter}."
    if good.state == State.BAD:
        there = "is still there" if bisection.axis.seeks_fix else "was there before"
        option = f"--adapter {good.forced_adapter}"
        yield f"With {option}, {good.candidate} is bad too: the fault {there}."
        yield f"To search for the fault itself, bisect with {option}."
    elif good.state == State.GOOD:
        yield (
            f"With --adapter {good.forced_adapter}, {good.candidate} is good, "
            "so that adapter changed at the same time."
        )


def _ends(bisection: Bisection) -> tuple[str, str]:
    span = _span(bisection)
    return span[0], span[-1]


def _warnings(bisection: Bisection) -> Iterator[str]:
    search = bisection.search
    if search.is_intermittent:
        shown, runs = search.tally(search.candidates[-1])
        good = search.span[0]
        yield (
            f"the failure is intermittent: {search.candidates[-1]} showed it in {shown} of {runs} "
            f"runs, and {good} in none of {search.tally(good)[1]}"
        )
        return
    for candidate in filter(search.wavers, search.candidates):
        shown, runs = search.tally(candidate)
        yield f"{candidate} failed in only {shown} of {runs} runs, so it counts as good but flaky"
