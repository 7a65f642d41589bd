"""A selection made real: everything installed and built, and the variables that select it."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from zelit.devices import device, refdev
from zelit.devices.backend import Device
from zelit.errors import ZelitError
from zelit.install import bundled, cache, native, parallel
from zelit.resources import PACKAGE
from zelit.stacks import bridge, libraries, loader, stack
from zelit.stacks.selection import Selection
from zelit.stacks.stack import Stack

_ADAPTER_VARIABLE = "SYCL_UR_USE_LEVEL_ZERO_V2"

# SYCL_PI_TRACE makes current runtimes exit. Python's variables are meant for another interpreter.
_DROPPED = (
    "SYCL_PI_TRACE",
    "ZELIT_FAULT",
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONDONTWRITEBYTECODE",
    "VIRTUAL_ENV",
)


@dataclass(frozen=True)
class Environment:
    selection: Selection
    stack: Stack
    loader: Path | None
    device: Device
    bridge: Path | None

    @property
    def python(self) -> Path:
        return self.stack.python

    @property
    def library_folders(self) -> list[Path]:
        loader = [self.loader] if self.loader else []
        return [*loader, *self.device.leading, *self.stack.libraries, *self.device.trailing]

    @property
    def variables(self) -> dict[str, str]:
        """The whole environment of a process: the caller's, with ours on top."""
        variables = {name: value for name, value in os.environ.items() if name not in _DROPPED}
        _prepend(variables, "LD_LIBRARY_PATH", self.library_folders)
        _prepend(variables, "PATH", [self.python.parent])
        variables["PYTHONPATH"] = str(_import_folder())
        variables["PYTHONUNBUFFERED"] = "1"  # keeps stdout and stderr in order, C's too
        if self.device.backend.is_private or "ONEAPI_DEVICE_SELECTOR" not in variables:
            variables["ONEAPI_DEVICE_SELECTOR"] = "level_zero:*"
        if self.bridge:
            variables["ZELIT_BRIDGE"] = str(self.bridge)
        if self.selection.adapter in ("v1", "v2"):
            variables[_ADAPTER_VARIABLE] = str(int(self.selection.adapter == "v2"))
        if self.selection.fault:
            variables["ZELIT_FAULT"] = self.selection.fault
        return self.device.selecting(libraries.selecting(self.stack, variables))

    def numba_dpex_command(self) -> list[str]:
        """What runs a Python that has numba-dpex, within `variables`, if this is its stack."""
        installed = stack.install_with_numba_dpex()
        search_path = f"{self.variables['LD_LIBRARY_PATH']}:{installed.libraries[0]}"
        # dpnp would load an older TBB than the OpenCL CPU runtime can work with.
        preloaded = ":".join(filter(None, [self.variables.get("LD_PRELOAD"), "libtbb.so.12"]))
        preload = [] if self.device.backend.is_physical else [f"LD_PRELOAD={preloaded}"]
        return ["env", f"LD_LIBRARY_PATH={search_path}", *preload, str(installed.python)]

    def with_options(self, **options: str | None) -> "Environment":
        """The same installation under another adapter or fault."""
        return replace(self, selection=replace(self.selection, **options))  # type: ignore[arg-type]

    def each_adapter(self) -> list["Environment"]:
        """The adapter asked for. Else each that the stack has, or on hardware its default."""
        if self.selection.adapter:
            return [self]
        adapters = self.stack.adapters if self.device.backend.is_private else ["default"]
        return [self.with_options(adapter=adapter) for adapter in adapters]


def provision(selection: Selection) -> Environment:
    if not (bundled.manifest() or cache.entries(f"bridges/{selection.stack}")):
        native.compiler()  # before the downloads, not after them
    folder = loader.install(selection.loader)  # alone: it soon shows whether there is a network
    with parallel.Steps() as steps:
        prepared = steps.start(device.prepare, selection.device, selection.driver_path)
        if not selection.driver and not device.backend_of(selection.device).is_physical:
            steps.start(refdev.install_opencl)  # which `prepare` comes to only after its build
        installed = stack.install(selection.stack)
        if selection.adapter == "v2" and "v2" not in installed.adapters:
            raise ZelitError(f"stack {installed.name} has no adapter v2, which came with 2025.2")
        library = bridge.build(installed)
    chosen = prepared.result()
    device.check_fault(chosen.backend, selection.fault)
    if chosen.name in device.NAMES:
        selection = replace(selection, device=chosen.name)
    selection = replace(
        selection, library=libraries.join(libraries.split(selection.library)) or None
    )
    installed = libraries.swap_in(installed, selection.library)
    environment = Environment(selection, installed, folder, chosen, library)
    libraries.warn_of_shadowed(installed)
    if installed.replaced:
        libraries.check_loadable(installed, environment.variables)
    return environment


def numba_dpex_environment() -> Environment:
    """Where numba-dpex compiles: it wants a device for that, and its own OpenCL one will do."""
    installed = stack.install_with_numba_dpex()
    variables = {
        "OCL_ICD_FILENAMES": str(installed.libraries[0] / "libintelocl.so"),
        "ONEAPI_DEVICE_SELECTOR": "opencl:cpu",
    }
    selection = Selection(stack=installed.name)
    opencl = Device("opencl", device.HARDWARE, variables=variables)
    return Environment(selection, installed, None, opencl, None)


def _prepend(variables: dict[str, str], name: str, folders: list[Path]) -> None:
    variables[name] = os.pathsep.join(filter(None, [*map(str, folders), variables.get(name)]))


def _import_folder() -> Path:
    """A folder that holds zelit alone: our site-packages would shadow the stack's."""

    def make(folder: Path) -> None:
        (folder / "zelit").symlink_to(PACKAGE)

    return cache.ensure("imports/zelit", [str(PACKAGE)], make, None)
