"""Platforms, devices, and what the backend says of itself."""

from dataclasses import dataclass

from zelit.program.model import Model
from zelit.program.objects import Device, Object
from zelit.program.step import Step
from zelit.trace.records import Said, wildcard

_NATIVE_TYPES = {
    "platform": "_ze_driver_handle_t*",
    "device": "_ze_device_handle_t*",
    "context": "_ze_context_handle_t*",
    "queue": "std::variant<_ze_command_queue_handle_t*, _ze_command_list_handle_t*>",
    "event": "_ze_event_handle_t*",
    "kernel_bundle": "std::vector<_ze_module_handle_t*,",
    "kernel": "_ze_kernel_handle_t*",
    "buffer": "void*",
    "image": "_ze_image_handle_t*",
}


class MadeDevice(Object):
    noun = "device"

    def __init__(self, name: str, device: Device) -> None:
        super().__init__(name)
        self.device = device


@dataclass(frozen=True)
class MakePlatform(Step):
    """Takes a device's platform to its native handle and back. `name` is the copy's device."""

    name: str
    device: int = 0

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.check_device(self.device)

    def apply(self, model: Model) -> None:
        model.add(MadeDevice(self.name, model.use_device(self.device)))
        model.expect.now(_round_trip("platform"), "S11")


@dataclass(frozen=True)
class MakeDevice(Step):
    """Takes a device, or one of its sub-devices, to its native handle and back."""

    name: str
    device: int = 0
    sub_device: int | None = None

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.check_device(self.device)

    def apply(self, model: Model) -> None:
        made = model.add(MadeDevice(self.name, model.use_device(self.device, self.sub_device)))
        if self.sub_device is not None:
            model.features.add("sub-devices")
        model.expect.now(_round_trip(made.device.name), "S12")


@dataclass(frozen=True)
class PrintFeatureMacro(Step):
    """Shows the extension's feature macro."""

    def apply(self, model: Model) -> None:
        value = wildcard("[5-9]")
        model.expect.now(Said(f"macro SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO value=[{value}]"), "S01")


@dataclass(frozen=True)
class PrintNativeTypes(Step):
    """Shows the native type of each SYCL class."""

    def apply(self, model: Model) -> None:
        for name, native in _NATIVE_TYPES.items():
            model.expect.now(Said(f"type {name} is {native}"), "S04")


@dataclass(frozen=True)
class PrintBackendVersion(Step):
    """Shows the first device's `backend_version`."""

    def apply(self, model: Model) -> None:
        model.expect.now(Said("info backend_version is ["), "S39")


@dataclass(frozen=True)
class PrintSelected(Step):
    """Shows the backend of the GPU that a filter selector chooses, or else the default one."""

    selector: str | None = None

    def apply(self, model: Model) -> None:
        model.expect.now(Said("selected backend=level_zero platform=level_zero"), "S02")


def _round_trip(name: str) -> Said:
    return Said(f"round-trip {name} handle=listed copy=equal enumeration=unchanged")
