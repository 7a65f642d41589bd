"""Asking SYCL what lies behind its objects, and putting the answers in the ledger."""

import ctypes
from typing import Any, TypeVar

import dpctl

from zelit.harness import bridge, native, queue
from zelit.harness.buffer import Buffer
from zelit.harness.context import Context
from zelit.harness.device import Device
from zelit.harness.event import SyclEvent
from zelit.harness.handle import Handle
from zelit.harness.image import Image
from zelit.harness.module import Bundle, Module, SyclKernel
from zelit.harness.ownership import Native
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
    "print_selected",
]

_N = TypeVar("_N", bound=Native)

_SAY = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p)
_VISIT = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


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
    else:
        bridge.call("opencl_platform" if of_platform else "opencl_device", source._pointer)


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


def make_platform(member: Device) -> Device:
    """Take a device's platform to its native handle and back, and give the copy's own device."""
    listed = native.loader().list("zeDeviceGet", member._driver)
    return _round_trip("platform", "platform", member, member._driver, listed)


def make_device(original: Device, *, handle_of: Native | None = None) -> Device:
    """Take a device or sub-device to its native handle, and back. `handle_of` gives a wrong one."""
    if parent := original._sycl.parent_device:
        above = bridge.make("native_device", parent.addressof_ref())
        listed = native.loader().list("zeDeviceGetSubDevices", above)
    else:
        listed = native.loader().list("zeDeviceGet", original._driver)
    return _round_trip("device", original.name, original, (handle_of or original)._handle, listed)


def print_selected(selector: str | None = None) -> None:
    """The backend of the GPU that a filter selector chooses, or else the default one."""
    chosen = dpctl.SyclDevice(selector) if selector else dpctl.select_gpu_device()
    backends = f"backend={chosen.backend.name} platform={chosen.sycl_platform.backend.name}"
    native.say(f"selected {backends}")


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


def _round_trip(kind: str, name: str, device: Device, handle: int, listed: list[int]) -> Device:
    """`listed` are the devices that Level Zero has where `device` should be."""
    is_equal, is_unchanged = ctypes.c_int(), ctypes.c_int()
    answers = ctypes.byref(is_equal), ctypes.byref(is_unchanged)
    made = bridge.make(f"make_{kind}", handle, device._pointer, *answers)
    native.say(
        f"round-trip {name} handle={'listed' if device._handle in listed else 'unlisted'} "
        f"copy={'equal' if is_equal else 'different'} "
        f"enumeration={'unchanged' if is_unchanged else 'changed'}"
    )
    # All that follows would fail for the sake of a copy that differs.
    return Device(device.name, device._sycl, made) if is_equal else device


def _saying(form: str) -> Any:
    return _SAY(
        lambda *words: native.say(form.format(*(w.decode(errors="replace") for w in words)))
    )
