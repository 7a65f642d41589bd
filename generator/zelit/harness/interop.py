"""Asking SYCL what lies behind its objects, and putting the answers in the ledger."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, TypeVar

import dpctl

from zelit.harness import bridge, device, native, queue
from zelit.harness.buffer import Buffer
from zelit.harness.context import Context
from zelit.harness.custody import Native
from zelit.harness.device import Device
from zelit.harness.event import SyclEvent
from zelit.harness.handle import Handle
from zelit.harness.image import Image
from zelit.harness.module import Bundle, Module, SyclKernel
from zelit.harness.queue import Queue
from zelit.trace import markers
from zelit.ze.bindings import constant, struct

__all__ = [
    "get_native",
    "get_native_mem",
    "get_opencl_native",
    "make_device",
    "make_platform",
    "print_backend_version",
    "print_feature_macro",
    "print_native_types",
    "select",
]

_N = TypeVar("_N", bound=Native)

_SAY = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p)
_VISIT = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_DEVICE_CAPSULE, _PLATFORM_CAPSULE = b"SyclDeviceRef", b"SyclPlatformRef"


def get_native(source: Context | Queue | SyclEvent | Bundle | SyclKernel, name: str) -> Native:
    """The native object behind `source`. The ledger says which of the trace's objects that is."""
    if isinstance(source, Context):
        handle = bridge.make("native_context", source._pointer)
        return _identified(Native, name, handle, "context", "zeContextDestroy")
    if isinstance(source, Queue):
        immediate = ctypes.c_int()
        handle = bridge.make("native_queue", source._live, ctypes.byref(immediate))
        if immediate.value:
            return _identified(Native, name, handle, "list", queue.LIST_DESTROYER)
        return _identified(Native, name, handle, "queue", queue.QUEUE_DESTROYER)
    if isinstance(source, Bundle):
        handle = bridge.make("native_module", source._live)
        found = _identified(Module, name, handle, "module", "zeModuleDestroy")
        found._signature = source._signature
        return found
    if not isinstance(source, SyclEvent | SyclKernel):
        raise TypeError(f"get_native can't take {source.name}: use get_native_mem")
    handle = bridge.make(f"native_{source._KIND}", source._live)
    return _identified(Native, name, handle, source._KIND, f"ze{source._KIND.title()}Destroy")


def get_opencl_native(source: Context | Device | Handle, *, of_platform: bool = False) -> None:
    """Ask a Level Zero object for an OpenCL handle, which SYCL must refuse."""
    if isinstance(source, Handle):
        bridge.call(f"opencl_{source._KIND}", source._live)
    elif isinstance(source, Context):
        bridge.call("opencl_context", source._pointer)
    elif of_platform:
        bridge.call("opencl_platform", source._sycl.sycl_platform.addressof_ref())
    else:
        bridge.call("opencl_device", source._pointer)


def get_native_mem(context: Context, source: Buffer | Image, name: str) -> None:
    """From a host task: which object that is, and for a buffer its type and its data."""
    errors: list[Exception] = []

    def visit(handle: int | None) -> None:
        try:
            kind = "memory" if isinstance(source, Buffer) else "image"
            markers.write(markers.NATIVE, f"{kind} {handle or 0:#x} {name}")
            if isinstance(source, Buffer):
                _print_memory(context, source, handle or 0, name)
        except Exception as error:  # ctypes would print it, and go on
            errors.append(error)

    bridge.call("visit_native_mem", context._queue_pointer, source._live, _VISIT(visit))
    if errors:
        raise errors[0]


def make_platform(member: Device) -> None:
    """Take a device's platform to its native handle, and back."""
    before, driver = dpctl.get_platforms(), member._driver
    handle = bridge.make("native_platform", member._sycl.sycl_platform.addressof_ref())
    made = _adopted(dpctl.SyclPlatform, "platform", handle, _PLATFORM_CAPSULE)
    is_listed = handle == driver and member._handle in native.loader().list("zeDeviceGet", handle)
    _print_trip(
        "platform", is_listed, made, member._sycl.sycl_platform, before, dpctl.get_platforms
    )


def make_device(original: Device, *, handle_of: Native | None = None) -> Device:
    """Take a device or sub-device to its native handle, and back. `handle_of` gives a wrong one."""
    parent = original._sycl.parent_device
    if parent is None:
        siblings: Callable[[], list[Any]] = dpctl.get_devices
        listed = native.loader().list("zeDeviceGet", original._driver)
    else:
        siblings = functools.partial(device.sub_devices, parent)
        above = bridge.make("native_device", parent.addressof_ref())
        listed = native.loader().list("zeDeviceGetSubDevices", above)
    before = siblings()
    made = _adopted(dpctl.SyclDevice, "device", (handle_of or original)._handle, _DEVICE_CAPSULE)
    _print_trip(original.name, original._handle in listed, made, original._sycl, before, siblings)
    return Device(original.name, made)


def select(selector: str | None = None) -> Device:
    """The GPU that a filter selector chooses, or else the default selector for GPUs."""
    chosen = dpctl.SyclDevice(selector) if selector else dpctl.select_gpu_device()
    backends = f"backend={chosen.backend.name} platform={chosen.sycl_platform.backend.name}"
    native.say(f"select chosen {backends}")
    return Device("chosen", chosen)


def print_feature_macro() -> None:
    native.say(f"macro SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO value=[{bridge.make('feature_macro')}]")


def print_native_types() -> None:
    bridge.call("native_types", _saying("type {} is {}"))


def print_backend_version(of: Device) -> None:
    bridge.call("backend_version", of._pointer, _saying("info {} is [{}]"))


def _identified(made: type[_N], name: str, handle: int, kind: str, destroyer: str) -> _N:
    markers.write(markers.NATIVE, f"{kind} {handle:#x} {name}")
    return made(name, handle, destroyer, is_ours=False)


def _print_memory(context: Context, buffer: Buffer, pointer: int, name: str) -> None:
    properties = struct("ze_memory_allocation_properties_t")
    native.call("zeMemGetAllocProperties", context._handle, pointer, properties)
    types = {constant(f"ZE_MEMORY_TYPE_{t.upper()}"): t for t in ("host", "shared", "device")}
    native.say(f"type {name} is {types.get(properties.type, 'unknown')}")
    layout = buffer._layout
    whole = layout.empty()
    context._copy(name, whole.ctypes.data, pointer, layout.size, None)
    native.say(f"data {layout.spell_payload(whole)} {layout.spell_guards(whole)} of={name}")


def _adopted(dpctl_class: Any, kind: str, handle: int, capsule_name: bytes) -> Any:
    pointer = bridge.make(f"make_{kind}", handle)
    made = dpctl_class(bridge.capsule(pointer, capsule_name))
    bridge.call(f"release_{kind}", pointer)
    return made


def _print_trip(
    name: str,
    is_listed: bool,
    made: Any,
    original: Any,
    before: list[Any],
    enumerate_again: Callable[[], list[Any]],
) -> None:
    handle = "listed" if is_listed else "unlisted"
    copy = "equal" if made == original and made in before else "different"
    enumeration = "unchanged" if enumerate_again() == before else "changed"
    native.say(f"round-trip {name} handle={handle} copy={copy} enumeration={enumeration}")


def _saying(form: str) -> Any:
    return _SAY(
        lambda *words: native.say(form.format(*(w.decode(errors="replace") for w in words)))
    )
