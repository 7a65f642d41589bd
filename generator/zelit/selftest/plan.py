"""Which faults a selftest plants, and under which cases."""

from dataclasses import dataclass
from enum import StrEnum

from zelit.devices import device
from zelit.devices.backend import Device
from zelit.harness.faults import FAULTS
from zelit.selftest.cases import Case

_OF_OWNERSHIP = (
    *("transfer-leaks", "keep-freed", "double-free"),
    *("free-in-wrong-context", "free-while-in-use"),
)


class Mode(StrEnum):
    TAGGED = "tagged"
    ALL = "all"
    SMOKE = "smoke"


@dataclass(frozen=True)
class FaultPlan:
    cases: list[Case]  # of whole suites
    named: list[str]  # the faults that the user asked for
    mode: Mode
    device: Device

    @property
    def faults(self) -> list[str]:
        return self.named or list(_OF_OWNERSHIP if self.mode == Mode.SMOKE else FAULTS)

    @property
    def families(self) -> list[str]:
        """Those that are judged. The smoke selection answers for the faults as a whole."""
        selected = {case.family for case in self.cases if case.is_selected}
        return [] if self.mode == Mode.SMOKE else sorted(selected)

    def can_plant(self, fault: str) -> bool:
        return device.can_plant(self.device.backend, fault)

    def under(self, fault: str) -> list[Case]:
        if not self.can_plant(fault):
            return []
        return [case for case in self.cases if case.is_selected and self._takes(case, fault)]

    def _takes(self, case: Case, fault: str) -> bool:
        if self.mode == Mode.SMOKE:
            return case.is_smoke
        return self.mode == Mode.ALL or fault in case.catches
