"""What a traced program is run on: the caller's own stack, or ours in whole or in part."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from zelit.devices import device
from zelit.stacks.environment import provision
from zelit.stacks.suspects import CONTROL, Suspects


@dataclass(frozen=True)
class Subject:
    variables: dict[str, str]
    simulation: str | None = None  # what stands in for a GPU, if anything does
    swaps: list[str] = field(default_factory=list)  # on hardware: what isn't the caller's own
    has_card: bool = False  # the emulated one, which reports on stderr

    @property
    def description(self) -> str:
        if self.simulation:
            return f"SIMULATED: zelit's stack, with {self.simulation}"
        if self.swaps:
            return f"CONTROL: {', '.join(self.swaps)} in place of your own"
        return "traced on your own runtime, loader and driver"


def of(options: Mapping[str, str]) -> Subject:
    """On hardware the caller's runtime and loader are the suspects, so only an option swaps one."""
    suspects = Suspects.of(options)
    selection, chosen = suspects.selection, suspects.device
    if not chosen.backend.is_physical:
        release = chosen.driver_release
        driver = f"Intel's driver {release} on " if release else ""
        simulation = f"{driver}{chosen.backend.title} on the CPU"
        has_card = chosen.backend is device.EMULATED
        return Subject(provision(selection).variables, simulation, has_card=has_card)
    is_swapped = {
        "stack": suspects.runtime_from == CONTROL,
        "loader": suspects.loader_from == CONTROL,
        "adapter": selection.adapter in ("v1", "v2"),
        "driver": selection.driver,
        "library": selection.library,
    }
    swaps = [
        f"{name} {getattr(selection, name)}" for name, swapped in is_swapped.items() if swapped
    ]
    if suspects.takes_a_stack:
        return Subject(suspects.environment().variables, swaps=swaps)
    # The program is to meet the caller's own environment, with nothing but the swaps on top.
    folder = suspects.install_loader()
    variables = chosen.selecting(os.environ)
    if leading := [*filter(None, [folder]), *chosen.leading, *chosen.trailing]:
        path = [*map(str, leading), variables.get("LD_LIBRARY_PATH")]
        variables["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, path))
    if selection.adapter in ("v1", "v2"):
        variables["SYCL_UR_USE_LEVEL_ZERO_V2"] = str(int(selection.adapter == "v2"))
    if selection.fault:
        variables["ZELIT_FAULT"] = selection.fault
    return Subject(variables, swaps=swaps)
