"""The backends, and choosing among them by --device and --driver."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from zelit import progress
from zelit.devices import card, driver, host, refdev, relaunch
from zelit.devices.backend import ZELIT, Backend, Device
from zelit.devices.driver import Driver
from zelit.errors import ZelitError, unknown
from zelit.harness.faults import FAULTS

AUTO = "auto"
_OWN_DRIVER = "driver"  # the name of a device that --driver alone chose


def _hardware(backend: Backend, preset: str, named: Driver | None) -> Device:
    return Device(_OWN_DRIVER if named else backend.name, backend, named)


def _reference(backend: Backend, preset: str, named: Driver | None) -> Device:
    library = named or Driver(refdev.build())
    opencl = refdev.clear_of_spaces(refdev.install_opencl())
    variables = refdev.variables(opencl) | ({} if named else {"ZELIT_REFDEV_PRESET": preset})
    name = _OWN_DRIVER if named else f"{backend.name}:{preset}"
    return Device(name, backend, library, (opencl,), variables=variables)


def _emulated(backend: Backend, preset: str, named: Driver | None) -> Device:
    intels = named or driver.intels()
    if refdev.is_build(intels.library):
        raise ZelitError(f"--driver {intels.library} is the reference device, which needs no card")
    library = card.build()
    opencl = refdev.clear_of_spaces(refdev.install_opencl())
    variables = card.variables(preset, opencl, intels.library)
    folders = (opencl, library.parent)
    return Device(f"{backend.name}:{preset}", backend, intels, folders, (library,), variables)


HARDWARE = Backend("hardware", "a GPU", _hardware, is_physical=True)
REFERENCE = Backend(
    "reference",
    "the reference device",
    _reference,
    refdev.PRESETS,
    driver_maker=ZELIT,
    faults=frozenset(name for name, fault in FAULTS.items() if fault.in_device),
    is_private=True,
    brings_stack=True,
    counts_own_memory=True,
)
EMULATED = Backend(
    "emulated",
    "the emulated card",
    _emulated,
    card.PRESETS,
    faults=card.FAULTS,
    is_private=True,
    brings_stack=True,
)
BACKENDS = {backend.name: backend for backend in (HARDWARE, REFERENCE, EMULATED)}
NAMES = (
    AUTO,
    *BACKENDS,
    *(f"{each.name}:{preset}" for each in BACKENDS.values() for preset in each.presets),
)

# A build of the reference device that --driver names is handled with a GPU's care.
_REFERENCE_BUILD = replace(REFERENCE, is_private=False, brings_stack=False)


def check_name(name: str, driver_path: Path | None) -> None:
    if name not in NAMES:
        raise unknown("device", name, NAMES)
    if driver_path and name.startswith(REFERENCE.name):
        raise ZelitError(f"--driver and --device {name} each name a driver; give one of them")
    if driver_path:
        driver.check(driver_path)


def backend_of(name: str) -> Backend:
    """`auto` never falls back from a GPU that is there: a broken GPU must not look like a pass."""
    if name == AUTO:
        return HARDWARE if host.has_intel_gpu() else REFERENCE
    return BACKENDS[name.partition(":")[0]]


def backend_with(features: Collection[str]) -> Backend:
    """The one that a set-up with these features ran on."""
    return next((each for each in BACKENDS.values() if each.name in features), HARDWARE)


def prepare(name: str, driver_path: Path | None) -> Device:
    named = driver.named(driver_path) if driver_path else None
    backend = backend_of(name)
    if named and backend is not EMULATED:
        backend = _REFERENCE_BUILD if refdev.is_build(named.library) else HARDWARE
    elif name == AUTO and backend is REFERENCE and host.is_wsl():
        progress.say(
            "this is WSL2, and no sign of an Intel GPU was found, so the reference device is "
            "used. If Windows has an Intel GPU, choose the device `hardware`."
        )
    preset = name.partition(":")[2] or next(iter(backend.presets), "")
    return relaunch.arrange(backend.provision(backend, preset, named))


def answering(chosen: Device, gpu_names: Iterable[str]) -> Backend:
    """The backend that lists these GPUs. A caller's variables may lead to a simulated one."""
    if any(name.startswith(refdev.DEVICE_NAME) for name in gpu_names):
        found, cause = REFERENCE, "ZE_ENABLE_ALT_DRIVERS"
    elif "libzelit_card" in chosen.selecting(os.environ).get("LD_PRELOAD", ""):
        found, cause = EMULATED, "LD_PRELOAD"
    else:
        return HARDWARE
    if chosen.name == HARDWARE.name:
        raise ZelitError(
            f"hardware was asked for, but the loader found {found.title}: unset {cause}"
        )
    return found


def check_loaded(chosen: Device, libraries: Collection[str]) -> None:
    if chosen.driver and str(chosen.driver.resolve()) not in libraries:
        raise ZelitError(
            f"the driver {chosen.driver} was asked for, but it is not what the loader took"
        )


def can_plant(backend: Backend, fault: str) -> bool:
    return fault in backend.faults or not FAULTS[fault].in_device


def planters(fault: str) -> str:
    """The devices that can plant it, in words."""
    return " or ".join(each.title for each in BACKENDS.values() if can_plant(each, fault))


def check_fault(backend: Backend, fault: str | None) -> None:
    if fault and not can_plant(backend, fault):
        raise ZelitError(f"the fault {fault} can be planted on {planters(fault)} only")
