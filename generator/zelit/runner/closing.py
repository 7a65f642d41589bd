"""The end of a run: its record, and a summary that names the rules and objects."""

from collections import Counter
from collections.abc import Sequence

import lit.Test

from zelit import progress
from zelit.runner.lit_format import DEVICE_LOST, Case
from zelit.runner.record import Outcome, Run
from zelit.runner.status import Status

_GROUPS = 12


def close(run: Run, cases: Sequence[Case], simulated: bool) -> int:
    """Return the exit status."""
    selected = [c for c in cases if c.result and c.result.code is not lit.Test.EXCLUDED]
    outcomes = [case.result.outcome for case in selected if hasattr(case.result, "outcome")]
    lost = run.folder / DEVICE_LOST
    reason = None
    if lost.exists():
        reason = f"the device was lost in {lost.read_text()}, and the run stopped there"
    elif len(outcomes) < len(selected):
        reason = f"{len(selected) - len(outcomes)} of {len(selected)} cases were not run"
    elif all(outcome.status == Status.UNSUPPORTED for outcome in outcomes):
        reason = "nothing ran"
    run.finish(outcomes, reason)

    _summarise(outcomes)
    progress.say(f"the run is in {run.folder}")
    if simulated:
        progress.say("SIMULATED: the reference device ran this on the CPU, and no GPU took part")
    if reason:
        progress.say(f"error: {reason}")
    if any(outcome.status.is_finding for outcome in outcomes):
        return 1
    return 2 if reason or any(outcome.status == Status.ERROR for outcome in outcomes) else 0


def _summarise(outcomes: Sequence[Outcome]) -> None:
    groups = Counter((each.status, each.summary) for each in outcomes if each.summary)
    worst_first = sorted(groups, key=lambda group: (-list(Status).index(group[0]), -groups[group]))
    for status, summary in worst_first[:_GROUPS]:
        progress.say(f"{groups[status, summary]:>3} {status}: {summary}")
    if len(groups) > _GROUPS:
        progress.say(f"... and {len(groups) - _GROUPS} more kinds, in run.json")
