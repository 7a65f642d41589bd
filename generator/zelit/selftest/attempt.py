"""One case on one adapter, without a fault and with it, and what the two outcomes prove."""

from dataclasses import dataclass
from enum import StrEnum

from zelit.harness.faults import FAULTS
from zelit.runner.record import Outcome
from zelit.runner.status import Status
from zelit.selftest.cases import Case

HEALTHY = (Status.PASS, Status.XFAIL)

_FAILURES = (Status.FAIL, Status.CRASH, Status.TIMEOUT)


class Result(StrEnum):
    CAUGHT = "caught"
    MISSED = "missed"
    UNFIT = "unfit"  # not healthy even without the fault, so it proves nothing
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Attempt:
    fault: str
    case: Case
    control: Outcome
    planted: Outcome | None  # None if it wasn't run with the fault

    @property
    def is_tagged(self) -> bool:
        return self.fault in self.case.catches

    @property
    def result(self) -> Result:
        if self.control.status not in (*HEALTHY, Status.UNSUPPORTED):
            return Result.UNFIT
        if self.control.status == Status.UNSUPPORTED or self.planted is None:
            return Result.NOT_RUN
        if self._is_hidden:
            return Result.NOT_RUN
        if self._takes_away:
            is_caught = self.planted.status == Status.UNSUPPORTED
        else:
            is_caught = self.planted.status in _FAILURES and bool(self.planted.unexcused)
        return Result.CAUGHT if is_caught else Result.MISSED

    @property
    def is_false_pass(self) -> bool:
        """Whether it passed when the fault had taken away what it tests."""
        passed = self.planted is not None and self.planted.status in (*HEALTHY, Status.FLAKY)
        return passed and self._takes_away and self.is_tagged and self.result == Result.MISSED

    @property
    def evidence(self) -> str:
        if self.result == Result.UNFIT:
            return f"without the fault, {_spell(self.control)}"
        if self.control.status == Status.UNSUPPORTED:
            return self.control.summary or self.control.status
        if self.planted is None:
            return "the run stopped before it"
        if self._is_hidden:
            return f"a known failure hides it: {self.control.signature}"
        return _spell(self.planted)

    @property
    def _is_hidden(self) -> bool:
        """Whether the stack has this very fault already, so that planting it changes nothing."""
        start, planted = FAULTS[self.fault].hidden_by, self.planted
        return (
            start is not None
            and planted is not None
            and self.control.status == planted.status == Status.XFAIL
            and any(part.startswith(start) for part in self.control.parts)
        )

    @property
    def _takes_away(self) -> bool:
        return FAULTS[self.fault].symptom == Status.UNSUPPORTED


def _spell(outcome: Outcome) -> str:
    if outcome.status in HEALTHY:
        return outcome.status
    cause, *more = outcome.unexcused or [outcome.summary or ""]
    if not cause.startswith((f"{outcome.status}:", f"{outcome.status} ")):
        cause = f"{outcome.status}: {cause}".removesuffix(": ")
    return f"{cause} (and {len(more)} more)" if more else cause
