"""Whose runtime and loader `trace` and `probe` examine: the caller's, unless one is swapped."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from zelit.devices import device
from zelit.devices.backend import Device
from zelit.stacks import libraries, loader, resident, stack
from zelit.stacks.environment import Environment
from zelit.stacks.selection import Selection
from zelit.stacks.stack import Stack

# Whose a runtime or a loader is. A simulated device comes with zelit's, so they control nothing.
CALLERS, CONTROL, ZELITS = "caller", "control", "zelit"


@dataclass(frozen=True)
class Suspects:
    options: Mapping[str, str]  # those that the user gave
    selection: Selection
    device: Device

    @classmethod
    def of(cls, options: Mapping[str, str]) -> "Suspects":
        selection = Selection.from_options(options)
        chosen = device.prepare(selection.device, selection.driver_path)
        device.check_fault(chosen.backend, selection.fault)
        return cls(options, selection, chosen)

    @property
    def takes_a_stack(self) -> bool:
        """Else the caller's variables and run paths choose the runtime."""
        return bool({"stack", "library"} & self.options.keys()) or self.device.backend.brings_stack

    @property
    def runtime_from(self) -> str:
        is_callers = not self.takes_a_stack or resident.is_image(self.selection.stack)
        return CALLERS if is_callers else self._ours

    @property
    def loader_from(self) -> str:
        default = self.selection.loader if self.device.backend.brings_stack else loader.SYSTEM
        return CALLERS if self.options.get("loader", default) == loader.SYSTEM else self._ours

    def install_loader(self) -> Path | None:
        return None if self.loader_from == CALLERS else loader.install(self.selection.loader)

    def environment(self, runtime: Stack | None = None) -> Environment:
        """On the selected stack, or on `runtime`. It has no bridge, so nothing is compiled."""
        runtime = runtime or stack.install(self.selection.stack)
        runtime = libraries.swap_in(runtime, self.selection.library)
        environment = Environment(self.selection, runtime, self.install_loader(), self.device, None)
        if runtime.replaced:
            libraries.check_loadable(runtime, environment.variables)
        return environment

    @property
    def _ours(self) -> str:
        return ZELITS if self.device.backend.brings_stack else CONTROL
