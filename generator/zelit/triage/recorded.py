"""A run as triage reads it: its outcomes, its components and its ledgers."""

from functools import cached_property
from pathlib import Path

from zelit.devices import backend
from zelit.runner import record
from zelit.runner.record import Outcome
from zelit.stacks.libraries import ADAPTER_PATH, plain_name
from zelit.trace.ledger import Ledger
from zelit.trace.records import Record

# Variables that zelit sets to select a component, which is then reported by its own name.
_SELECTING = ("ZELIT_", "ZE_ENABLE_ALT_DRIVERS", "SYCL_UR_USE_LEVEL_ZERO_V2")
_RUNTIME_LIBRARIES = ("libsycl", "libur_", "libpi_", "libumf")
_LOADER_LIBRARIES = ("libze_loader", "libze_validation_layer", "libze_tracing_layer")


class Recorded:
    def __init__(self, run: Path) -> None:
        self.record = record.read(run)
        self.folder = record.locate(run).parent.resolve()
        self.name = str(run.parent if run.name == record.NAME and run.parent.name else run)
        self.outcomes = self.record.tests
        self.simulated = bool(self.record.simulated)
        self.node: str | None = None  # set in one node's own run

    @cached_property
    def adapters(self) -> list[str]:
        observed = self.record.stack.adapters if self.record.stack else []
        return sorted({*observed, *(outcome.adapter for outcome in self.outcomes)})

    @property
    def shortfall(self) -> str | None:
        """Why the run is not complete."""
        return None if self.record.complete else self.record.reason or "no reason is given"

    @property
    def started(self) -> str:
        return self.record.started

    @property
    def no_hardware_pass(self) -> str | None:
        """Why the run is no hardware pass."""
        return self.record.no_hardware_pass

    @property
    def simulation(self) -> str | None:
        """The line that says what stood in for a GPU."""
        return backend.simulation(self.driver_release) if self.simulated else None

    @property
    def driver_release(self) -> str | None:
        """Of Intel's driver, in a run on the emulated card."""
        return self.record.driver_release

    @property
    def replaced(self) -> dict[str, str]:
        """The files that --library gave, by the name of the library."""
        return self.record.stack.replaced if self.record.stack else {}

    @property
    def runtime(self) -> str:
        return self.record.stack.name if self.record.stack and self.components else "no set-up"

    @property
    def device(self) -> str | None:
        """What the cases ran on, in a few words."""
        device = self.record.device
        if not (device and self.components):
            return None
        return device.name if self.simulated else device.devices[0].name

    @property
    def simulated_mark(self) -> str | None:
        """The short form of `simulation`, to stand beside the device's name."""
        if self.driver_release:
            return f"SIMULATED, with Intel's driver {self.driver_release}"
        return "SIMULATED" if self.simulated else None

    @property
    def alterations(self) -> list[str]:
        """What makes it more than a run of the release as it ships, and the node if it is one's."""
        fault = self.components.get("fault", "none")
        return [
            *(f"{name} build {self.digests.get(name)}" for name in self.replaced),
            *([f"{fault} planted"] if fault != "none" else []),
            *([f"node {self.node}"] if self.node else []),
        ]

    @cached_property
    def by_node(self) -> dict[str, "Recorded"]:
        """Each node's own run, if each was given every case. A run that was killed has none."""
        shards = self.record.shards or ()
        folders = {str(s.node): (self.folder / s.run).resolve() for s in shards if s.run}
        nodes = {
            node: Recorded(folder)
            for node, folder in folders.items()
            if self.folder in folder.parents and (folder / record.NAME).is_file()
        }
        for node, run in nodes.items():
            run.name, run.node = f"{self.name}: {node}", node
        return nodes

    @cached_property
    def components(self) -> dict[str, str]:
        """Each thing that can change by itself between two runs. Empty if the set-up failed."""
        stack, device = self.record.stack, self.record.device
        if not stack or not device or not device.devices:
            return {}
        first, count = device.devices[0], len(device.devices)
        name, driver = first.name, first.driver_version
        if self.driver_release:
            name, driver = f"emulated {name}", f"Intel's {self.driver_release} ({driver})"
        return {
            "runtime": f"{stack.name} with dpctl {stack.dpctl}",
            "adapter": " and ".join(self.adapters),
            "loader": stack.loader,
            "driver": driver,
            "device": f"{count} x {name} [{first.pci_id}]",
            "kernel": self.record.host.kernel,
            "variables": _variables(stack),
            "fault": self.record.fault or "none",
            "zelit": self.record.zelit,
        }

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of the libraries, by name less version. They tell two builds of one version apart."""
        digests = self.record.stack.digests if self.record.stack else {}
        return {plain_name(name): digest for name, digest in digests.items()}

    def library(self, name: str) -> str:
        """Which build of a library of the runtime it had."""
        origin = self.replaced.get(name, "the stack's own")
        return f"{origin} (build {self.digests.get(name, 'unknown')})"

    def trace(self, outcome: Outcome) -> bytes | None:
        """None if it is gone. A record may come from anyone, so it can't point out of its run."""
        try:
            path = (self.folder / (outcome.trace or "")).resolve()
            is_ours = path.is_relative_to(self.folder) and path.is_file()
            return path.read_bytes() if is_ours else None
        except (OSError, ValueError):
            return None

    def ledger(self, outcome: Outcome) -> list[Record] | None:
        trace = self.trace(outcome)
        return None if trace is None else Ledger.of(trace).history


def changed_components(old: Recorded, new: Recorded) -> dict[str, tuple[str, str]]:
    """A library that --library replaced in either run is a component by itself."""
    before, after = old.components, new.components
    if not (before and after):
        return {}
    changed = {name: (before[name], after[name]) for name in before if before[name] != after[name]}
    replaced = sorted(old.replaced | new.replaced)
    for library in sorted(old.digests.keys() & new.digests.keys() - {*replaced}):
        name, builds = _owner(library), (old.digests[library], new.digests[library])
        if name in before and name not in changed and builds[0] != builds[1]:
            changed[name] = (
                f"{before[name]} (build {builds[0]} of {library})",
                f"{after[name]} (build {builds[1]} of {library})",
            )
    for library in replaced:
        if old.digests.get(library) != new.digests.get(library):
            changed[library] = (old.library(library), new.library(library))
    return changed


def _owner(library: str) -> str:
    if library.startswith(_RUNTIME_LIBRARIES):
        return "runtime"
    if library.startswith(_LOADER_LIBRARIES):
        return "loader"
    return "ours" if library.startswith(("libzelit_bridge", "libzelit_card")) else "driver"


def _variables(stack: record.Stack) -> str:
    settings = {
        f"{name}={value}"
        for adapter in stack.adapters.values()
        for name, value in adapter.variables.items()
        if not name.startswith(_SELECTING) and not (name == ADAPTER_PATH and stack.replaced)
    }
    return " ".join(sorted(settings)) or "none"
