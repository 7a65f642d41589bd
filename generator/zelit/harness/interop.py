"""Asking SYCL what lies behind its objects, and putting the answers in the ledger."""

import ctypes
from typing import Any

import dpctl

from zelit.harness import ledger
from zelit.harness.context import Context
from zelit.harness.level_zero.calls import loader
from zelit.harness.level_zero.commands import CommandList, CommandQueue
from zelit.harness.level_zero.event import RuntimeEvent
from zelit.harness.level_zero.memory import locate
from zelit.harness.level_zero.module import Kernel, Module
from zelit.harness.level_zero.objects import Object
from zelit.harness.sycl import bridge
from zelit.harness.sycl.buffer import Buffer
from zelit.harness.sycl.bundle import Bundle, SyclKernel
from zelit.harness.sycl.context import SyclContext
from zelit.harness.sycl.device import Device
from zelit.harness.sycl.event import SyclEvent
from zelit.harness.sycl.handle import Handle
from zelit.harness.sycl.image import SyclImage
from zelit.harness.sycl.memory import copy_bytes
from zelit.harness.sycl.queue import Queue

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

_SAY = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p)
_VISIT = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


def get_native(source: Context | Queue | SyclEvent | Bundle | SyclKernel, name: str) -> Object:
    """The native object behind `source`. The ledger says which of the trace's objects that is."""
    found: Object
    if isinstance(source, Context):
        kind, handle = "context", bridge.make("native_context", source.context.pointer)
        found = Object(name, handle)
    elif isinstance(source, Queue):
        immediate = ctypes.c_int()
        handle = bridge.make("native_queue", source.pointer, ctypes.byref(immediate))
        kind = "list" if immediate else "queue"
        found = CommandList(name, handle) if immediate else CommandQueue(name, handle)
    elif isinstance(source, Bundle):
        kind, handle = "module", bridge.make("native_module", source.pointer)
        found = Module(name, handle, source.signature)
    elif isinstance(source, SyclEvent | SyclKernel):
        kind, handle = source.KIND, bridge.make(f"native_{source.KIND}", source.pointer)
        found = (RuntimeEvent if isinstance(source, SyclEvent) else Kernel)(name, handle)
    else:
        raise TypeError(f"get_native can't take {source.name}: use get_native_mem")
    ledger.identify(kind, handle, name)
    found.is_ours = False
    return found


def get_opencl_native(source: Context | Device | Handle, *, of_platform: bool = False) -> None:
    """Ask a Level Zero object for an OpenCL handle, which SYCL must refuse."""
    if isinstance(source, Handle):
        bridge.call(f"opencl_{source.KIND}", source.pointer)
    elif isinstance(source, Context):
        bridge.call("opencl_context", source.context.pointer)
    else:
        bridge.call("opencl_platform" if of_platform else "opencl_device", source.pointer)


def get_native_mem(context: Context, source: Buffer | SyclImage, name: str) -> None:
    """From a host task: which object that is, and for a buffer its type and its data."""

    def visit(handle: int | None) -> None:
        ledger.identify("memory" if isinstance(source, Buffer) else "image", handle or 0, name)
        if isinstance(source, Buffer):
            _print_memory(context.context, source, handle or 0, name)

    bridge.call("visit_native_mem", context.queue_pointer, source.pointer, _VISIT(visit))


def make_platform(member: Device) -> Device:
    """Take a device's platform to its native handle and back, and give the copy's own device."""
    listed = loader().list("zeDeviceGet", member.driver)
    return _round_trip("platform", "platform", member, member.driver, listed)


def make_device(original: Device, *, handle_of: Object | None = None) -> Device:
    """Take a device or sub-device to its native handle, and back. `handle_of` gives a wrong one."""
    if parent := original.dpctl.parent_device:
        above = bridge.make("native_device", parent.addressof_ref())
        listed = loader().list("zeDeviceGetSubDevices", above)
    else:
        listed = loader().list("zeDeviceGet", original.driver)
    return _round_trip("device", original.name, original, (handle_of or original).handle, listed)


def print_selected(selector: str | None = None) -> None:
    """The backend of the GPU that a filter selector chooses, or else the default one."""
    chosen = dpctl.SyclDevice(selector) if selector else dpctl.select_gpu_device()
    backends = f"backend={chosen.backend.name} platform={chosen.sycl_platform.backend.name}"
    ledger.say(f"selected {backends}")


def print_feature_macro() -> None:
    ledger.say(f"macro SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO value=[{bridge.make('feature_macro')}]")


def print_native_types() -> None:
    bridge.call("native_types", _saying("type {} is {}"))


def print_backend_version(of: Device) -> None:
    bridge.call("backend_version", of.pointer, _saying("info {} is [{}]"))


def _print_memory(context: SyclContext, buffer: Buffer, pointer: int, name: str) -> None:
    kind, _ = locate(context.native, pointer)
    ledger.say(f"type {name} is {kind}")
    layout = buffer.layout
    whole = layout.empty()
    copy_bytes(context, name, whole.ctypes.data, pointer, layout.size)
    ledger.say(f"data {layout.spell_payload(whole)} {layout.spell_guards(whole)} of={name}")


def _round_trip(kind: str, name: str, device: Device, handle: int, listed: list[int]) -> Device:
    """`listed` are the devices that Level Zero has where `device` should be."""
    is_equal, is_unchanged = ctypes.c_int(), ctypes.c_int()
    answers = ctypes.byref(is_equal), ctypes.byref(is_unchanged)
    made = bridge.make(f"make_{kind}", handle, device.pointer, *answers)
    ledger.say(
        f"round-trip {name} handle={'listed' if device.handle in listed else 'unlisted'} "
        f"copy={'equal' if is_equal else 'different'} "
        f"enumeration={'unchanged' if is_unchanged else 'changed'}"
    )
    # All that follows would fail for the sake of a copy that differs.
    return Device(device.name, device.dpctl, made) if is_equal else device


def _saying(form: str) -> Any:
    return _SAY(
        lambda *words: ledger.say(form.format(*(w.decode(errors="replace") for w in words)))
    )
