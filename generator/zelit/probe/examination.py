"""A whole probe, and its JSON form."""

import time
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from zelit import progress
from zelit.harness.probe import plan
from zelit.probe import diagnosis, machine, survey
from zelit.probe.arm import Arm, Outcome, Runner
from zelit.probe.diagnosis import Finding
from zelit.probe.subject import Subject
from zelit.probe.survey import Survey
from zelit.runner import folders

SCHEMA = 1


@dataclass(frozen=True)
class Examination:
    subject: Subject
    host: dict[str, Any]
    survey: Survey
    findings: list[Finding]
    seconds: float

    @property
    def stack(self) -> dict[str, Any]:
        """What the arms had loaded, which is not always what was asked for."""
        environment = self.subject.environment
        facts = [outcome.facts for outcome in self.survey.outcomes]
        return {
            "zelit": metadata.version("zelit"),
            "runtime_from": self.subject.runtime,
            "loader_from": self.subject.loader,
            "release": environment.stack.release or _first(facts, "release"),
            "python": str(environment.python),
            "dpctl": _first(facts, "dpctl"),
            "default_adapter": self.survey.default_adapter,
            "libraries": sorted({path for each in facts for path in each.get("libraries", [])}),
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "simulated": self.survey.simulated,
            "fault": self.subject.environment.selection.fault,
            "verdict": "fault" if self.findings else "clean",
            "seconds": round(self.seconds, 1),
            "host": self.host,
            "stack": self.stack,
            "gpus": self.survey.gpus,
            "arms": list(map(_outcome, self.survey.outcomes)),
            "findings": list(map(_finding, self.findings)),
            "notes": self.survey.notes,
        }


def examine(subject: Subject, step_seconds: float, traces: Path) -> Examination:
    began = time.monotonic()
    runner = Runner(subject, step_seconds)
    simulated = "SIMULATED: " if subject.environment.device.simulation else ""
    with progress.step(f"{simulated}running each GPU alone, then all together"):
        taken = survey.take(subject, runner)
    findings = []
    if any(outcome.failure for outcome in taken.outcomes):
        with progress.step(f"{simulated}tracing what failed, and trying workarounds"):
            findings = diagnosis.diagnose(taken, runner, traces)
    return Examination(subject, machine.describe(), taken, findings, time.monotonic() - began)


def traces_folder(report: Path | None) -> Path:
    """Beside the report that they will be attached to, or else among the last few in the cache."""
    return report.with_name(f"{report.stem}-traces") if report else folders.new_in_cache("probes")


def _first(facts: list[dict[str, Any]], name: str) -> Any:
    return next((each[name] for each in facts if each.get(name)), None)


def _arm(arm: Arm) -> dict[str, Any]:
    return {"api": arm.plan.api, "mask": arm.mask, "variables": arm.variables}


def _outcome(outcome: Outcome) -> dict[str, Any]:
    return _arm(outcome.arm) | {
        "status": outcome.failure.status if outcome.failure else plan.PASS,
        "seconds": round(outcome.seconds, 2),
        "steps": [result._asdict() for result in outcome.results],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    driver, adapter = finding.blame.driver, finding.blame.adapter
    return finding.failure._asdict() | {
        "arms": list(map(_arm, finding.arms)),
        "reproduced": finding.reproduced,
        "layer": finding.layer,
        "because": finding.because,
        "level_zero_call": driver._asdict() if driver else None,
        "ur_call": adapter._asdict() if adapter else None,
        "trace": str(finding.trace),
        "workarounds": [
            {"name": trial.name, "verdict": trial.verdict, "arm": _outcome(trial.outcome)}
            for trial in finding.trials
        ],
    }
