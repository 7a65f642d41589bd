"""An arm: one API on some GPUs, in a process of its own, and how far it got."""

import json
import os
import signal
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from zelit.harness.probe import plan
from zelit.harness.probe.plan import Request
from zelit.probe import process
from zelit.probe.subject import Subject
from zelit.trace import dialects, markers

HANG, CRASH = "hang", "crash"
FAILURES = (plan.FAIL, HANG, CRASH)

MASK = "ZE_AFFINITY_MASK"
_ADAPTER_VARIABLES = ("SYCL_UR_USE_LEVEL_ZERO_V2", "UR_LOADER_USE_LEVEL_ZERO_V2")
_START_SECONDS = 60  # imports from a network file system are slow


class Arm(NamedTuple):
    plan: Request
    mask: str | None = None  # None for all the GPUs together
    settings: tuple[tuple[str, str], ...] = ()
    loader: Path | None = None  # a control's folder, in place of the subject's

    @property
    def gpus(self) -> str:
        return "together" if self.mask is None else f"GPU {self.mask} alone"

    @property
    def variables(self) -> dict[str, str]:
        """What sets this arm apart, as a user would set it."""
        variables = {} if self.mask is None else {MASK: self.mask}
        if self.plan.api in (plan.V1, plan.V2):
            variables[_ADAPTER_VARIABLES[0]] = str(int(self.plan.api == plan.V2))
        return variables | dict(self.settings)

    def with_plan(self, **changes: Any) -> "Arm":
        return self._replace(plan=self.plan._replace(**changes))


class Result(NamedTuple):
    step: str
    status: str
    detail: str = ""


@dataclass(frozen=True)
class Outcome:
    arm: Arm
    results: list[Result]  # of the steps that it reached
    facts: dict[str, Any] = field(default_factory=dict)
    output: bytes = b""
    seconds: float = 0

    @property
    def failure(self) -> Result | None:
        return next((result for result in self.results if result.status in FAILURES), None)

    @property
    def unavailable(self) -> bool:
        """Whether the runtime lacks the arm's adapter."""
        return self.results[0].status == plan.UNSUPPORTED

    def status(self, step: str) -> str | None:
        return next((result.status for result in self.results if result.step == step), None)


class Runner:
    def __init__(self, subject: Subject, step_seconds: float) -> None:
        self.subject, self._step_seconds = subject, step_seconds
        self._outcomes: dict[Arm, Outcome] = {}

    def once(self, arm: Arm) -> Outcome:
        """A workaround is often an arm that has run already."""
        if arm not in self._outcomes:
            self._outcomes[arm] = self.afresh(arm, {})
        return self._outcomes[arm]

    def afresh(self, arm: Arm, extra: Mapping[str, str]) -> Outcome:
        variables = self.subject.variables
        if arm.plan.api != plan.DEFAULT:
            variables = {k: v for k, v in variables.items() if k not in _ADAPTER_VARIABLES}
        if arm.loader:
            folders = [str(arm.loader), variables["LD_LIBRARY_PATH"]]
            variables["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
        python, asked = self.subject.environment.python, json.dumps(arm.plan._asdict())
        began = time.monotonic()
        ending = process.run(
            [python, "-m", "zelit.harness.probe", asked],
            {**variables, **arm.variables, **extra},
            first=max(_START_SECONDS, self._step_seconds),
            then=self._step_seconds,
        )
        facts = {k: v for answer in ending.answers for k, v in answer.get("facts", {}).items()}
        seconds = time.monotonic() - began
        return Outcome(arm, results_of(arm, ending), facts, _closed(ending), seconds)


def results_of(arm: Arm, ending: process.Transcript) -> list[Result]:
    """The steps that it answered for, and then the one in which it hung or died."""
    results = [Result(a["step"], a["status"], a["detail"]) for a in ending.answers if "step" in a]
    if results and (results[-1].status == plan.FAIL or results[0].status == plan.UNSUPPORTED):
        return results
    if len(results) == len(arm.plan.steps):
        if ending.status == 0:
            return results
        results.pop()  # the last step includes the end of the process
    step = arm.plan.steps[len(results)]
    if len(ending.output) >= process.MAX_OUTPUT:
        return [
            *results,
            Result(step, HANG, f"no answer in {process.MAX_OUTPUT >> 20} MiB of output"),
        ]
    if ending.status is None:
        return [*results, Result(step, HANG, f"no answer in {ending.waited:g} s")]
    return [*results, Result(step, CRASH, _death(ending.status, ending.output))]


def _closed(ending: process.Transcript) -> bytes:
    """Its output, and how it ended: without that, a hang reads as a log that was cut."""
    status, stalled = (
        (-signal.SIGKILL, ending.waited) if ending.status is None else (ending.status, 0)
    )
    how = f"{'signal' if status < 0 else 'status'} {abs(status)} {stalled:.3f}"
    return bytes(ending.output).rstrip(b"\n") + b"\n" + markers.line(markers.EXIT, how)


def _death(status: int, output: bytearray) -> str:
    known = {each.value: each.name for each in signal.Signals}
    how = f"killed by {known.get(-status, -status)}" if status < 0 else f"exit status {status}"
    lines = output[-4096:].decode(errors="replace").splitlines()
    said = [line.strip() for line in lines if line.strip() and not dialects.is_trace(line)]
    return f"{how}: {' '.join(said[-2:])}" if said else how
