"""`zelit trace`: any program, run on its own stack or on ours, and its trace explained."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from zelit import progress
from zelit.devices import device
from zelit.errors import ZelitError
from zelit.explain.explanation import BlindSpot, Explanation
from zelit.explain.reading import explain
from zelit.stacks.environment import provision
from zelit.stacks.suspects import CONTROL, Suspects
from zelit.tracing import child, interpreter
from zelit.tracing.relay import Relay

# Each sends the loader's log or UR's somewhere else.
_DIVERTING = ("UR_L0_DEBUG", "ZE_DEBUG", "SYCL_UR_TRACE", "ZEL_LOADER_LOG_FILE")


@dataclass(frozen=True)
class Subject:
    """What a program is run on."""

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


def subject(options: Mapping[str, str]) -> Subject:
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


def trace(
    arguments: Sequence[str], on: Subject, log: Path, with_ur: bool = True
) -> tuple[int, Explanation]:
    """Run the program with its trace going to `log`. The status is negative for a signal."""
    variables = {name: value for name, value in on.variables.items() if name not in _DIVERTING}
    # UR's setting for its log can't spell a path with these in it.
    parent = "/tmp" if re.search("[:;,]", tempfile.gettempdir()) else None
    try:
        with (
            tempfile.TemporaryDirectory(prefix="zelit-", dir=parent) as folder,
            log.open("wb", buffering=0) as file,
        ):
            relay = Relay(Path(folder), file, with_ur, needs_stderr=on.has_card)
            status = child.run(
                arguments, relay.variables(variables), relay.redirections, relay.start
            )
            relay.finish(status)
        with log.open("rb") as written, progress.if_slow("reading the trace"):
            explanation = _explained(written, str(log))
    except OSError as error:
        raise ZelitError(f"{error.filename or log}: {error.strerror}") from error
    explanation.simulated |= bool(on.simulation)
    explanation.notes += interpreter.notes(arguments[0], variables)
    if relay.error:
        explanation.notes.append(f"The trace is incomplete: {relay.error.strerror}.")
    if unset := [name for name in _DIVERTING if name in on.variables]:
        explanation.notes.append(
            f"These would divert the trace, and were unset for this run: {', '.join(unset)}."
        )
    if not any(version.part == "loader" for version in explanation.versions):
        explanation.notes.append(
            "No Level Zero loader logged anything. Either the program never started one, or the "
            "loader is too old to log: see `zelit probe`."
        )
    return status, explanation


def _explained(log: BinaryIO, name: str) -> Explanation:
    """The program has run by now, so a limit must not cost it its exit status."""
    try:
        return explain(log, name)
    except ZelitError as refusal:
        what = f"Anything: the trace could not be read ({refusal})."
        return Explanation(blind_spots=[BlindSpot(what, "Keep it with --log, and explain a part.")])
