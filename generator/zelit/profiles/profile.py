"""A profile: the capabilities, log dialect and housekeeping frees measured on one set-up."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import tomli_w
from packaging.version import Version

from zelit import stored
from zelit.devices import device
from zelit.devices.backend import INTEL, ZELIT, Backend
from zelit.errors import ZelitError, unknown
from zelit.files import write_atomically
from zelit.install import cache
from zelit.resources import SUITES
from zelit.stacks import catalogue
from zelit.stacks.observation import Observation
from zelit.stacks.stack import Stack
from zelit.trace.dialects import CALL_PREFIXES

PREFIX_START = "RAW-"

# The kinds of free. The others are scratch, by memory and use: "host-at-home", "shared-visiting".
PROBES, KEPT, TRANSFERRED = "probes", "kept", "transferred"

_FORMAT = 1
_PRESETS = {"8086:e20b": "battlemage"}  # of the reference device, where its kind is not its name
_HEADER = "# Measured by `zelit generate --stack`; don't edit.\n"


@dataclass(frozen=True)
class Key:
    """All that the counts vary with. The loader isn't here: each logs a call's entry once."""

    stack: str
    release: str
    adapter: str
    simulated: bool
    driver_version: str
    devices: list[str]  # PCI ids
    # Whose it is. It stays out of the repr, from which the names of stored profiles were made.
    driver: str = field(default="", repr=False)

    @property
    def backend(self) -> Backend:
        if not self.simulated:
            return device.HARDWARE
        return device.REFERENCE if self.driver == ZELIT else device.EMULATED

    @classmethod
    def of(cls, stack: Stack, observed: Observation) -> "Key":
        return cls(
            stack.name,
            stack.release,
            observed.adapter,
            observed.simulated,
            observed.driver_version,
            [each["pci_id"] for each in observed.devices],
            observed.backend.driver_maker,
        )


@dataclass(frozen=True)
class Frees:
    count: int  # for one context if they are probes, and else for one buffer
    lines: int  # that UR_L0_DEBUG prints for them
    calls: list[str]


@dataclass(frozen=True)
class Profile:
    key: Key
    features: list[str]
    dialect: str
    frees: dict[str, Frees]

    @property
    def name(self) -> str:
        key = self.key
        if key.backend is device.REFERENCE:
            kind = "integrated" if "integrated" in self.features else "discrete"
            where = _PRESETS.get(key.devices[0], kind)
        else:
            where = f"{'emulated ' if key.simulated else ''}{key.devices[0]} {key.driver_version}"
        return f"{key.stack} {key.adapter} {where}"

    @property
    def prefix(self) -> str:
        """Of its checks in a case. Profiles that print the same lines share their checks."""
        lines = sorted(f"{kind} {frees.lines}" for kind, frees in self.frees.items())
        return PREFIX_START + cache.digest([self.dialect, *lines])[:6].upper()

    def store(self, suites: Path) -> Path:
        key = self.key
        devices = f"{len(key.devices)}x{key.devices[0].partition(':')[2]}"
        unique = cache.digest([repr(key)])[:6]
        kind = "simulated" if key.backend is device.REFERENCE else key.backend.name
        path = suites / "profiles" / key.stack / f"{key.adapter}-{kind}-{devices}-{unique}.toml"
        write_atomically(path, _HEADER + tomli_w.dumps({"format": _FORMAT, **asdict(self)}))
        return path


def load_all(suites: Path) -> list[Profile]:
    """Ours and the suite's own, oldest release first. The suite's replace ours."""
    paths = [
        path for folder in (SUITES, suites) for path in sorted(folder.glob("profiles/*/*.toml"))
    ]
    profiles = {(repr(profile.key), profile.key.driver): profile for profile in map(_load, paths)}
    return sorted(profiles.values(), key=lambda p: (Version(p.key.release), p.name, repr(p.key)))


def find(profiles: Iterable[Profile], key: Key) -> Profile | None:
    return next((profile for profile in profiles if profile.key == key), None)


def _load(path: Path) -> Profile:
    profile = stored.from_toml(path, Profile, version=_FORMAT)
    key = profile.key
    if not catalogue.is_number(key.release) or not key.devices:
        raise ZelitError(f"{path}: the key needs a release number and a device")
    if profile.dialect not in CALL_PREFIXES:
        raise ZelitError(f"{path}: {unknown('dialect', profile.dialect, CALL_PREFIXES)}")
    for kind in sorted({PROBES, KEPT, TRANSFERRED} - profile.frees.keys()):
        raise ZelitError(f"{path}: `frees.{kind}` is missing")
    # An earlier zelit didn't say whose driver it was, and simulated with its own alone.
    return replace(
        profile, key=replace(key, driver=key.driver or (ZELIT if key.simulated else INTEL))
    )
