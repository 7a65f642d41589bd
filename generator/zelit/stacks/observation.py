"""What an environment really loads and offers, as a process in it sees. Nothing is assumed."""

import json
import re
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packaging.version import Version

from zelit.devices import device
from zelit.devices.backend import Backend
from zelit.errors import ZelitError
from zelit.harness.level_zero.devices import CHOICE
from zelit.stacks import libraries, sysman
from zelit.stacks.environment import Environment
from zelit.stacks.features import ASYNC_SUBMIT, GRAPHS, NATIVE_RECORDING, TRACE_VALUES, TWO_DEVICES
from zelit.stacks.first_program import RECORDED, Program, callers_variables
from zelit.trace.calls import GRAPH
from zelit.trace.ledger import Ledger
from zelit.trace.records import Alloc, Create

_OBSERVER = "zelit.harness.observe"
_SOUND_GRAPHS = Version("2025.2")  # before it, whether a replay hangs is a race
_SERIALIZE_BLOCK = 2  # the bit of UR_L0_SERIALIZE that makes a submission wait for its work


@dataclass(frozen=True)
class Observation:
    adapter: str
    platform: str
    dpctl: str
    libraries: list[str]
    devices: list[dict[str, Any]]  # name, pci_id, driver_version, features
    dialect: str  # what UR_L0_DEBUG prints: a key of dialects.CALL_PREFIXES
    has_values: bool
    variables: dict[str, str]
    abilities: list[str] = field(default_factory=list)  # features that no profile records
    lacks: dict[str, str] = field(default_factory=dict)  # why each of sysman's features is missing
    uuids: list[str] = field(default_factory=list)  # of the devices
    backend: Backend = device.HARDWARE  # the one that answered, whatever was asked for
    driver_release: str | None = None

    @property
    def choice(self) -> dict[str, str]:
        """The variables that lead a process with no SYCL to these same devices."""
        return {CHOICE: " ".join(self.uuids)}

    @property
    def simulated(self) -> bool:
        return not self.backend.is_physical

    @property
    def driver_version(self) -> str:
        return str(self.devices[0]["driver_version"])

    @property
    def loader(self) -> str:
        path = next((path for path in self.libraries if "/libze_loader.so" in path), "")
        return path.rpartition(".so.")[2] or "unknown"

    @property
    def features(self) -> set[str]:
        """For REQUIRES. Cases use two devices at most, and need a capability on both."""
        first, last = self.devices[0], self.devices[:2][-1]
        features = set(first["features"]) & {*last["features"], "integrated", "discrete"}
        features |= {*self.abilities, self.adapter, f"pci-{first['pci_id'].partition(':')[2]}"}
        features.add(self.backend.name)
        if len(self.devices) > 1:
            features.add(TWO_DEVICES)
        if self.has_values:
            features.add(TRACE_VALUES)
        modes = [self.variables.get(name, "") for name in ("UR_L0_SERIALIZE", "ZE_SERIALIZE")]
        if not any(mode.isdecimal() and int(mode) & _SERIALIZE_BLOCK for mode in modes):
            features.add(ASYNC_SUBMIT)
        return features

    def summary(self, stack: str) -> str:
        first = self.devices[0]
        count = f"{len(self.devices)} x " if len(self.devices) > 1 else ""
        name, driver = first["name"], f"driver {self.driver_version}"
        if self.driver_release:
            name, driver = f"emulated {name}", f"Intel's {driver} ({self.driver_release})"
        return (
            f"{'SIMULATED: ' if self.simulated else ''}runtime {stack}, dpctl {self.dpctl}, "
            f"adapter {self.adapter}, loader {self.loader}, "
            f"{count}{name} with {driver}"
        )


def run_traced(environment: Environment, module: str, *arguments: str, **variables: str) -> bytes:
    """Run a program of the harness to a clean exit, and return its trace."""
    return Program(environment, [module, *arguments], variables).run()


def observe(environment: Environment, logs: Path | None = None) -> Observation:
    """Run one kernel, and refuse if the libraries or the adapter aren't those asked for."""
    program = Program(
        environment.with_options(fault=None), [_OBSERVER], {}, logs, writes_report=True
    )
    with tempfile.NamedTemporaryFile() as file:
        trace = program.run(file.name)
        report = json.load(file)
    if not report["devices"]:
        raise program.failure("found no Level Zero GPU", trace)
    ledger = Ledger.of(trace).history
    if any(isinstance(record, Create) and record.kind == GRAPH for record in ledger):
        report["abilities"].append(NATIVE_RECORDING)
    if Version(environment.stack.release) < _SOUND_GRAPHS:
        report["abilities"] = [each for each in report["abilities"] if each != GRAPHS]
    observation = Observation(
        adapter="v2" if report["platform"].endswith("V2") else "v1",
        dialect="adapter" if b"ZE ---> zeDeviceGet" in trace else "loader",
        # Some loaders print values, but not the handles that a call gives back.
        has_values=any(isinstance(record, Alloc) and record.by == "app" for record in ledger),
        variables={
            name: value
            for name, value in sorted(environment.variables.items())
            if name.startswith(RECORDED)
        },
        backend=device.answering(environment.device, [each["name"] for each in report["devices"]]),
        driver_release=environment.device.driver_release,
        **report,
    )
    _check(environment, observation)
    return _with_sysman(environment, observation)


def _with_sysman(environment: Environment, observed: Observation) -> Observation:
    """With the fault planted, since one of them takes a feature away."""
    lacks = sysman.lacks(
        environment.python,
        environment.variables | observed.choice,
        privileged=observed.simulated or sysman.may_read_free_memory(),
        shares_memory="integrated" in observed.features and not observed.backend.counts_own_memory,
    )
    present = [feature for feature in sysman.FEATURES if feature not in lacks]
    return replace(observed, abilities=[*observed.abilities, *present], lacks=lacks)


def _check(environment: Environment, observed: Observation) -> None:
    asked = environment.selection.adapter
    if asked in ("v1", "v2") and asked != observed.adapter:
        taken = f"adapter {asked} was asked for, but the runtime took {observed.adapter}"
        raise ZelitError("\n  ".join([taken, *callers_variables(environment)]))
    device.check_loaded(environment.device, observed.libraries)
    libraries.check_loaded(environment.stack, observed.adapter, observed.libraries)
    # A library must come from the first of our folders that has one of its name.
    folders = environment.library_folders
    for mapped in map(Path, observed.libraries):
        stem = re.sub(r"\.so.*", ".so", mapped.name)
        ours = next((folder for folder in folders if any(folder.glob(f"{stem}*"))), None)
        is_opencl = stem == "libintelocl.so"  # the reference device opens its own, by path
        if (
            ours
            and not is_opencl
            and mapped not in {path.resolve() for path in ours.glob(f"{stem}*")}
        ):
            raise ZelitError(
                f"{stem} was to come from {ours}, but {mapped} was loaded. "
                "Is LD_PRELOAD set, or has a library a run path of its own?"
            )
