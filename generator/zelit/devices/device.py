"""The device: hardware, the reference device, or a driver that the user names."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from zelit.devices import host, refdev
from zelit.errors import ZelitError, unknown
from zelit.files import expand
from zelit.harness.faults import FAULTS

AUTO, HARDWARE, REFERENCE = "auto", "hardware", "reference"
NAMES = (AUTO, HARDWARE, REFERENCE, *(f"{REFERENCE}:{preset}" for preset in refdev.PRESETS))

# These export a driver's entry points too.
_NOT_DRIVERS = ("libze_loader", "libze_validation_layer", "libze_tracing_layer")


@dataclass(frozen=True)
class Device:
    name: str  # as --device would spell it, or "driver"
    driver: Path | None = None  # None leaves the choice to the loader
    leading: tuple[Path, ...] = ()  # library folders that go before the stack's
    trailing: tuple[Path, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)
    simulated: bool = False

    @property
    def is_reference(self) -> bool:
        """Whether it was chosen as such. Anything else is handled with a GPU's care."""
        return self.name.startswith(REFERENCE)

    def check_fault(self, fault: str | None) -> None:
        if fault and FAULTS[fault].in_device and not self.simulated:
            raise ZelitError(f"the fault {fault} can be planted on the reference device only")


def check_name(name: str, driver: Path | None) -> None:
    if name not in NAMES:
        raise unknown("device", name, NAMES)
    if driver and name.startswith(REFERENCE):
        raise ZelitError(f"--driver and --device {name} each name a driver; give one of them")
    if driver:
        _find_driver(driver)


def resolve(name: str) -> str:
    """`auto` never falls back from a GPU that is there: a broken GPU must not look like a pass."""
    if name == AUTO:
        name = HARDWARE if host.intel_gpus() else REFERENCE
    return f"{REFERENCE}:{refdev.PRESETS[0]}" if name == REFERENCE else name


def prepare(name: str, driver: Path | None) -> Device:
    if driver:
        library, folders = _find_driver(driver)
        if refdev.is_build(library):
            return _on_opencl("driver", library, folders, {})
        return Device("driver", library, folders)
    name = resolve(name)
    if name == HARDWARE:
        return Device(name)
    return _on_opencl(name, refdev.build(), (), {"ZELIT_REFDEV_PRESET": name.partition(":")[2]})


def _on_opencl(
    name: str, library: Path, leading: tuple[Path, ...], variables: dict[str, str]
) -> Device:
    opencl = refdev.clear_of_spaces(refdev.install_opencl())
    variables = refdev.variables(opencl) | variables
    return Device(name, library, leading, (opencl,), variables, simulated=True)


def _find_driver(path: Path) -> tuple[Path, tuple[Path, ...]]:
    """The driver's library, and the folders of an unpacked package that hold libraries."""
    path = Path(os.path.realpath(expand(path)))
    if set(str(path)) & set(":,;"):
        raise ZelitError(f"--driver {path}: the loader can't take a path that holds : , or ;")
    if not path.exists():
        raise ZelitError(f"--driver {path}: no such file or folder")
    if path.is_file():
        if not _is_driver(path):
            raise ZelitError(f"--driver {path}: not a Level Zero driver library")
        return path, ()
    libraries = sorted({file.resolve() for file in path.rglob("lib*.so*") if file.is_file()})
    # Intel's package holds a second driver for older GPUs, and the NPU's may lie beside it.
    drivers = [file for file in libraries if file.name.startswith("libze_intel_gpu.so")]
    drivers = drivers or [file for file in libraries if _is_driver(file)]
    if not drivers:
        raise ZelitError(f"--driver {path}: the folder holds no Level Zero driver library")
    if len(drivers) > 1:
        found = ", ".join(map(str, drivers))
        raise ZelitError(f"--driver {path}: the folder holds several drivers: {found}")
    return drivers[0], tuple(sorted({file.parent for file in libraries if path in file.parents}))


def _is_driver(library: Path) -> bool:
    if library.name.startswith(_NOT_DRIVERS):
        return False
    try:
        content = library.read_bytes()
    except OSError as error:
        raise ZelitError(f"--driver {library}: {error.strerror}") from error
    return content.startswith(b"\x7fELF") and b"zeGetGlobalProcAddrTable" in content
