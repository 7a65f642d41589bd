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

    def could_hide(self, fault: str, family: str) -> bool:
        """Whether to plant the fault under the family's known failures too."""
        # No baseline excuses a hang or a lost feature by chance, and a hang takes long.
        if not self.can_plant(fault) or FAULTS[fault].symptom:
            return False
        # A fault that one family alone is tagged for is in a feature that the others don't use.
        tagged = {case.family for case in self.cases if fault in case.catches}
        return bool(self.named) or self.mode == Mode.ALL or family in tagged or len(tagged) > 1

    def _takes(self, case: Case, fault: str) -> bool:
        if self.mode == Mode.SMOKE:
            return case.is_smoke
        return self.mode == Mode.ALL or fault in case.catches
