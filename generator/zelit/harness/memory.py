"""An allocation that the application makes with Level Zero itself."""

import copy
import ctypes
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from zelit.harness import native
from zelit.harness.device import Device
from zelit.harness.event import Event, NativeEvent
from zelit.harness.faults import planted
from zelit.harness.layout import Layout, to_array
from zelit.harness.ownership import Native
from zelit.ze.bindings import ZeError, struct

if TYPE_CHECKING:
    from zelit.harness.native_context import NativeContext

_ALIGNMENT = 64


class Allocation(Native):
    def __init__(
        self,
        context: "NativeContext",
        name: str,
        kind: str,
        device: Device | None,
        payload: NDArray[Any],
    ) -> None:
        self._context = context
        self._device = device
        self._layout = Layout.around(payload)
        self._on_host = kind != "Device"
        on_device, on_host = (
            struct("ze_device_mem_alloc_desc_t"),
            struct("ze_host_mem_alloc_desc_t"),
        )
        size, place = self._layout.size, device and device._handle
        arguments = {
            "Host": (on_host, size, _ALIGNMENT),
            "Shared": (on_device, on_host, size, _ALIGNMENT, place),
            "Device": (on_device, size, _ALIGNMENT, place),
        }[kind]
        self._pointer = native.create(f"zeMemAlloc{kind}", name, context._handle, *arguments)
        super().__init__(name, self._pointer, "zeMemFree")
        whole = self._layout.guarded(payload)
        self._contents = whole.tobytes()  # as the application last wrote them
        self._copy(self._pointer, whole.ctypes.data)

    def write_after(self, gate: NativeEvent, values: Any, name: str = "ready") -> Event:
        """Have the device write `values` once `gate` opens. The event returned says that it has."""
        layout = self._layout
        payload = to_array(values, layout.dtype, layout.shape)
        source, commands, ready = staged(self._context, name, payload)
        self._contents = source._contents
        arguments = (self._pointer, source._pointer, layout.size, ready._handle, 1, [gate._handle])
        native.call("zeCommandListAppendMemoryCopy", commands, *arguments)
        return ready

    def copy_from(self, source: "Allocation") -> None:
        """Take another allocation's contents through the host, which works between contexts too."""
        whole = source._read()
        if whole is None or source._layout != self._layout:
            raise ValueError(f"{source.name} is gone, or differs from {self.name} in type or shape")
        self._contents = whole.tobytes()
        self._copy(self._pointer, whole.ctypes.data)

    def inside(self, offset: int) -> "Allocation":
        """For make_buffer to refuse: a pointer `offset` bytes into the allocation."""
        return self._misplaced(self._pointer + offset)

    def on_heap(self) -> "Allocation":
        """For make_buffer to refuse: a pointer to a copy in the process's ordinary memory."""
        self._heap = ctypes.create_string_buffer(self._contents)
        return self._misplaced(ctypes.addressof(self._heap))

    def free(self) -> None:
        if not self._is_ours:
            raise RuntimeError(f"{self.name} was freed or transferred already")
        # If the runtime has wrongly freed it, a second free could take the evidence down with it.
        if self._exists():
            self.destroy()
        self._is_ours = False

    @property
    def _destroyer_arguments(self) -> tuple[int, ...]:
        return (self._context._handle, self._pointer)

    @property
    def _payload_address(self) -> int:
        return self._pointer + self._layout.guard_bytes

    def _faulty_ends(self) -> int | None:
        return 1 if planted("free-in-wrong-context") else super()._faulty_ends()

    def _end_unmarked(self) -> None:
        if not planted("free-in-wrong-context"):
            return super()._end_unmarked()
        driver = self._context._device._driver
        other = native.call("zeContextCreate", driver, struct("ze_context_desc_t"))
        with suppress(ZeError):
            native.call("zeMemFree", other, self._pointer)
        native.call("zeContextDestroy", other)
        return None

    def _misplaced(self, pointer: int) -> "Allocation":
        misplaced = copy.copy(self)
        misplaced._pointer = pointer
        return misplaced

    def _exists(self) -> bool:
        # Not zeMemGetAllocProperties: Intel's driver answers that for all of a pool of its own.
        try:
            base, _ = native.call("zeMemGetAddressRange", self._context._handle, self._pointer)
        except ZeError:
            return False
        return bool(base == self._pointer)

    def _read(self) -> NDArray[Any] | None:
        if not self._exists():
            return None
        whole = self._layout.empty()
        self._copy(whole.ctypes.data, self._pointer)
        return whole

    def _copy(self, target: int, source: int) -> None:
        if self._on_host:
            ctypes.memmove(target, source, self._layout.size)
        else:
            self._context._copy(self.name, target, source, self._layout.size, self._device)


def staged(
    context: "NativeContext", name: str, payload: NDArray[Any]
) -> tuple[Allocation, int, Event]:
    """For a copy that is to wait at a gate: its source, its list and the event for it to signal."""
    source = Allocation(context, f"{name}.source", "Host", None, payload)
    ready = Event(context, name)
    commands = context._list(f"{name}.list", context._cleanup, synchronous=False)
    context._cleanup.callback(source.free)
    context._cleanup.callback(native.call, "zeEventHostSynchronize", ready._handle, native.FOREVER)
    return source, commands, ready
