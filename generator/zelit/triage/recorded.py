"""A run as triage reads it: its outcomes, its components and its ledgers."""

from functools import cached_property
from pathlib import Path
from typing import Any

from zelit.runner import record
from zelit.runner.record import Outcome
from zelit.trace.ledger import Ledger

# Variables that zelit sets to select a component, which is then reported by its own name.
_SELECTING = ("ZELIT_", "ZE_ENABLE_ALT_DRIVERS", "SYCL_UR_USE_LEVEL_ZERO_V2")
_RUNTIME_LIBRARIES = ("libsycl", "libur_", "libpi_", "libumf")
_LOADER_LIBRARIES = ("libze_loader", "libze_validation_layer", "libze_tracing_layer")


class Recorded:
    def __init__(self, run: Path) -> None:
        self.record = record.read(run)
        self.folder = record.locate(run).parent.resolve()
        self.name = str(run.parent if run.name == record.NAME and run.parent.name else run)
        self.outcomes: list[Outcome] = self.record["tests"]
        self.simulated = bool(self.record["simulated"])

    @property
    def adapters(self) -> list[str]:
        observed = self.record["stack"]["adapters"] if self.record["stack"] else []
        return sorted({*observed, *(outcome.adapter for outcome in self.outcomes)})

    @property
    def shortfall(self) -> str | None:
        """Why the run is not complete."""
        return None if self.record["complete"] else self.record["reason"] or "no reason is given"

    @cached_property
    def by_node(self) -> dict[str, "Recorded"]:
        """Each node's own run, if each was given every case. A run that was killed has none."""
        shards = [each for each in self.record.get("shards", []) if each["run"]]
        folders = {each["node"]: (self.folder / each["run"]).resolve() for each in shards}
        nodes = {
            node: Recorded(folder)
            for node, folder in folders.items()
            if self.folder in folder.parents and (folder / record.NAME).is_file()
        }
        for node, run in nodes.items():
            run.name = f"{self.name}: {node}"
        return nodes

    @property
    def components(self) -> dict[str, str]:
        """Each thing that can change by itself between two runs. Empty if the set-up failed."""
        stack, device = self.record["stack"], self.record["device"]
        if not stack or not device or not device["devices"]:
            return {}
        first, count = device["devices"][0], len(device["devices"])
        return {
            "runtime": f"{stack['name']} with dpctl {stack['dpctl']}",
            "adapter": " and ".join(self.adapters),
            "loader": stack["loader"],
            "driver": first["driver_version"],
            "device": f"{count} x {first['name']} [{first['pci_id']}]",
            "kernel": self.record["host"]["kernel"],
            "variables": _variables(stack),
            "fault": (self.record["selection"] or {}).get("fault", "none"),
            "zelit": self.record["zelit"],
        }

    def builds(self, component: str) -> dict[str, str]:
        """The digests of a component's libraries, which tell two builds of one version apart."""
        digests: dict[str, str] = self.record["stack"].get("digests", {})
        return {name: digest for name, digest in digests.items() if _owner(name) == component}

    def trace(self, outcome: Outcome) -> bytes | None:
        """None if it is gone. A record may come from anyone, so it can't point out of its run."""
        try:
            path = (self.folder / (outcome.trace or "")).resolve()
            is_ours = path.is_relative_to(self.folder) and path.is_file()
            return path.read_bytes() if is_ours else None
        except (OSError, ValueError):
            return None

    def ledger(self, outcome: Outcome) -> list[str] | None:
        trace = self.trace(outcome)
        return None if trace is None else ledger_of(trace)


def ledger_of(trace: bytes) -> list[str]:
    return list(Ledger().read(trace.split(b"\n")))


def changed_components(old: Recorded, new: Recorded) -> dict[str, tuple[str, str]]:
    before, after = old.components, new.components
    changed = {}
    for name in before if after else ():
        if before[name] != after[name]:
            changed[name] = (before[name], after[name])
            continue
        theirs, ours = old.builds(name), new.builds(name)
        for library in sorted(theirs.keys() & ours.keys()):
            if theirs[library] != ours[library]:
                changed[name] = (
                    f"{before[name]} (build {theirs[library]})",
                    f"{after[name]} (build {ours[library]})",
                )
    return changed


def _owner(library: str) -> str:
    if library.startswith(_RUNTIME_LIBRARIES):
        return "runtime"
    if library.startswith(_LOADER_LIBRARIES):
        return "loader"
    return "bridge" if library.startswith("libzelit_bridge") else "driver"


def _variables(stack: dict[str, Any]) -> str:
    settings = {
        f"{name}={value}"
        for adapter in stack["adapters"].values()
        for name, value in adapter["variables"].items()
        if not name.startswith(_SELECTING)
    }
    return " ".join(sorted(settings)) or "none"
