"""Running the control, and then each fault as a run of its own."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from zelit import progress
from zelit.errors import ZelitError
from zelit.harness.faults import FAULTS
from zelit.runner import launch, record
from zelit.runner.closing import NONE_RAN
from zelit.runner.lit_format import DEVICE_LOST
from zelit.runner.record import Outcome
from zelit.runner.status import Status
from zelit.runner.text import counted
from zelit.selftest import hiding, verdicts
from zelit.selftest.attempt import HEALTHY, Attempt
from zelit.selftest.cases import Case
from zelit.selftest.plan import FaultPlan, Mode
from zelit.selftest.verdicts import Verdict

CONTROL, KNOWN = "control", "control-known"  # the folders of the runs with no fault

# A timeout counts as a catch, so a case that is merely slow must stay well within it.
_PATIENCE, _LEAST_SECONDS = 5, 3

_Outcomes = dict[Case, dict[str, Outcome]]  # by adapter


@dataclass(frozen=True)
class Planting:
    plan: FaultPlan
    options: dict[str, str]
    folder: Path
    jobs: int | None
    timeout: int | None

    def each_fault(self) -> Iterator[Verdict]:
        faults = self.plan.faults
        cases = list(dict.fromkeys(case for fault in faults for case in self.plan.under(fault)))
        control = self._run(None, cases, self.timeout, "the control")
        twins = self._twins() if cases else {}
        watched = [*dict.fromkeys(case for pair in twins.items() for case in pair if case)]
        further = [case for case in watched if case not in control]
        control |= self._run(None, further, self.timeout, "the known failures' control", KNOWN)
        for number, fault in enumerate(faults, 1):
            own = self.plan.under(fault)
            known = [case for case in watched if self.plan.could_hide(fault, case.family)]
            under = {case: control[case] for case in (*own, *known)}
            attempts = self._plant(fault, under, f"{fault} ({number} of {len(faults)})")
            judged = [attempt for attempt in attempts if attempt.case in own]
            hidden = list(hiding.find(attempts, twins))
            yield verdicts.of_fault(fault, judged, self.plan)._replace(hidden=hidden)

    def _twins(self) -> hiding.Twins:
        if self.plan.mode == Mode.SMOKE:
            return {}
        control = record.read(self.folder / CONTROL)
        return hiding.twins(self.plan.cases, control, every=self.plan.mode == Mode.ALL)

    def _plant(self, fault: str, control: _Outcomes, label: str) -> list[Attempt]:
        healthy = [
            (case, outcome)
            for case, outcomes in control.items()
            for outcome in outcomes.values()
            if outcome.status in HEALTHY
        ]
        timeout = self.timeout
        if healthy and FAULTS[fault].symptom == Status.TIMEOUT:
            slowest = max(outcome.seconds for _, outcome in healthy)
            timeout = max(_LEAST_SECONDS, math.ceil(_PATIENCE * slowest))
            label += f", with a timeout of {timeout} s"
        planted = self._run(fault, list(dict(healthy)), timeout, label)
        return [
            Attempt(fault, case, outcome, planted.get(case, {}).get(adapter))
            for case, outcomes in control.items()
            for adapter, outcome in outcomes.items()
        ]

    def _run(
        self,
        fault: str | None,
        cases: Sequence[Case],
        timeout: int | None,
        label: str,
        name: str = CONTROL,
    ) -> _Outcomes:
        if not cases:
            return {}
        run = self.folder / (fault or name)
        words = launch.arguments(
            [case.path for case in cases],
            {**self.options, "fault": fault, "run": run, "gpu-jobs": self.jobs},
            {"workers": self.jobs, "timeout": timeout},
        )
        with progress.step(f"{label}: {counted(len(cases), 'case')}"):
            launch.apart(words, run)
        ran = record.read(run)
        # Nothing more goes to a GPU that was lost. A simulated one is new in each process.
        is_planted_loss = fault and self.plan.device.simulation and (run / DEVICE_LOST).exists()
        if ran.reason not in (None, NONE_RAN) and not is_planted_loss:
            raise ZelitError(f"the run in {run} is not complete: {ran.reason}")
        by_id: dict[str, dict[str, Outcome]] = {}
        for outcome in ran.tests:
            by_id.setdefault(outcome.id, {})[outcome.adapter] = outcome
        outcomes = {case: _own(case, by_id) for case in cases}
        for case in cases:
            if not outcomes[case] and not is_planted_loss:
                raise ZelitError(f"lit doesn't take {case.path} for a case of its suite")
        return outcomes


def _own(case: Case, by_id: dict[str, dict[str, Outcome]]) -> dict[str, Outcome]:
    """A lit.cfg.py may put its suite in a folder below itself, and the ids then start there."""
    parts = case.id.split("/")
    tails = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((by_id[tail] for tail in tails if tail in by_id), {})
