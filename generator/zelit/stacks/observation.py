"""What an environment really loads and offers, as a process in it sees. Nothing is assumed."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zelit.devices import device, host
from zelit.devices.backend import Backend
from zelit.errors import ZelitError
from zelit.harness.raw.devices import CHOICE
from zelit.stacks import sysman
from zelit.stacks.environment import Environment
from zelit.stacks.features import ASYNC_SUBMIT, TRACE_VALUES, TWO_DEVICES
from zelit.stacks.selection import Selection
from zelit.trace import dialects
from zelit.trace.ledger import Ledger

_RECORDED = ("ZE_", "ZEL_", "ZES_", "ZET_", "UR_", "SYCL_", "ONEAPI_", "UMF_", "NEO", "ZELIT_")
_DEVICE_SAYS = re.compile("zelit-(refdev|card): ")
_SECONDS = 120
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
    try:
        done = subprocess.run(
            [environment.python, "-P", "-m", module, *arguments],
            env={**environment.variables, "UR_L0_DEBUG": "1", **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        raise _unusable(environment, f"hung for {_SECONDS} s", expired.stdout or b"") from None
    if done.returncode:
        raise _unusable(environment, f"ended with status {done.returncode}", done.stdout)
    return done.stdout


def observe(environment: Environment) -> Observation:
    """Run one kernel, and refuse if the libraries or the adapter aren't those asked for."""
    with tempfile.NamedTemporaryFile() as file:
        healthy = environment.with_options(fault=None)
        trace = run_traced(healthy, "zelit.harness.observe", file.name)
        report = json.load(file)
    if not report["devices"]:
        raise _unusable(environment, "found no Level Zero GPU", trace)
    ledger = list(Ledger().read(trace.splitlines()))
    observation = Observation(
        adapter="v2" if report["platform"].endswith("V2") else "v1",
        dialect="adapter" if b"ZE ---> zeDeviceGet" in trace else "loader",
        # Some loaders print values, but not the handles that a call gives back.
        has_values=any(line.startswith("alloc memory device in=home by=app") for line in ledger),
        variables={
            name: value
            for name, value in sorted(environment.variables.items())
            if name.startswith(_RECORDED)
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
        shares_memory="integrated" in observed.features and not observed.simulated,
    )
    present = [feature for feature in sysman.FEATURES if feature not in lacks]
    return replace(observed, abilities=[*observed.abilities, *present], lacks=lacks)


def _check(environment: Environment, observed: Observation) -> None:
    asked = environment.selection.adapter
    if asked in ("v1", "v2") and asked != observed.adapter:
        taken = f"adapter {asked} was asked for, but the runtime took {observed.adapter}"
        raise ZelitError("\n  ".join([taken, *callers_variables(environment)]))
    device.check_loaded(environment.device, observed.libraries)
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


def callers_variables(environment: Environment) -> list[str]:
    """A sentence on the exported variables that reach the stack, if there are any."""
    given = environment.variables
    names = [name for name in sorted(os.environ) if given.get(name) == os.environ[name]]
    theirs = [name for name in names if name.startswith(_RECORDED) and name != "ZELIT_CACHE"]
    spelt = ", ".join(f"{name}={os.environ[name]}" for name in theirs)
    return [f"Your environment sets {spelt}. Unset what you didn't mean to test."] if spelt else []


def _unusable(environment: Environment, what: str, trace: bytes) -> ZelitError:
    ledger = Ledger()
    list(ledger.read(trace.splitlines()))
    output = [line for line in map(dialects.plain, trace.splitlines()) if line.strip()]
    if ledger.stop and ledger.stop.text:
        details = [ledger.stop.text, *(line for line in output if _DEVICE_SAYS.search(line))][:3]
    else:
        details = [line for line in output if not dialects.is_trace(line)][-5:]
    details += map(str, ledger.findings[:3])
    if environment.selection.loader != Selection.loader:
        details.append(
            "The loader may be too old for this adapter: try the default, or adapter v1."
        )
    details += callers_variables(environment)
    if not environment.device.driver:
        details += host.hints()
    where = ", ".join(f"{name} {value}" for name, value in environment.selection.options().items())
    return ZelitError("\n  ".join([f"a first small program {what} ({where})", *details]))
