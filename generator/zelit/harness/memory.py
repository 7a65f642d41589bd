"""An allocation that the application makes with Level Zero itself."""

import ctypes
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from zelit.harness import native
from zelit.harness.event import Event
from zelit.harness.layout import Layout, to_array
from zelit.ze.bindings import ZeError, struct

if TYPE_CHECKING:
    from zelit.harness.context import Context

_ALIGNMENT = 64


class Allocation:
    def __init__(
        self, context: "Context", name: str, kind: str, device: int | None, payload: NDArray[Any]
    ) -> None:
        self.name = name
        self._context = context
        self._layout = Layout.around(payload)
        self._on_host = kind != "Device"
        self._is_ours = True  # until it is freed or transferred
        on_device, on_host = (
            struct("ze_device_mem_alloc_desc_t"),
            struct("ze_host_mem_alloc_desc_t"),
        )
        arguments = {
            "Host": (on_host, self._layout.size, _ALIGNMENT),
            "Shared": (on_device, on_host, self._layout.size, _ALIGNMENT, device),
            "Device": (on_device, self._layout.size, _ALIGNMENT, device),
        }[kind]
        self._pointer = native.create(f"zeMemAlloc{kind}", name, context._handle, *arguments)
        whole = self._layout.guarded(payload)
        self._contents = whole.tobytes()  # as the application last wrote them
        self._copy(self._pointer, whole.ctypes.data)

    def write_after(self, gate: Event, values: Any, name: str = "ready") -> Event:
        """Have the device write `values` once `gate` opens. The event returned says that it has."""
        context, layout = self._context, self._layout
        payload = to_array(values, layout.dtype, layout.shape)
        source = Allocation(context, f"{name}.source", "Host", None, payload)
        self._contents = source._contents
        ready = Event(context, name)
        commands = self._list(f"{name}.list", context._cleanup, synchronous=False)
        copy = (self._pointer, source._pointer, layout.size, ready._handle, 1, [gate._handle])
        native.call("zeCommandListAppendMemoryCopy", commands, *copy)
        context._cleanup.callback(source.free)
        context._cleanup.callback(
            native.call, "zeEventHostSynchronize", ready._handle, native.FOREVER
        )
        return ready

    def copy_from(self, source: "Allocation") -> None:
        """Take another allocation's contents through the host, which works between contexts too."""
        whole = source._read()
        if whole is None or source._layout != self._layout:
            raise ValueError(f"{source.name} is gone, or differs from {self.name} in type or shape")
        self._contents = whole.tobytes()
        self._copy(self._pointer, whole.ctypes.data)

    def free(self) -> None:
        if not self._is_ours:
            raise RuntimeError(f"{self.name} was freed or transferred already")
        self._is_ours = False
        # If the runtime has wrongly freed it, a second free could take the evidence down with it.
        if self._exists():
            native.destroy("zeMemFree", self.name, self._context._handle, self._pointer)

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
            return
        with ExitStack() as cleanup:
            commands = self._list(f"{self.name}.list", cleanup, synchronous=True)
            copy = (target, source, self._layout.size, None, 0, None)
            native.call("zeCommandListAppendMemoryCopy", commands, *copy)

    def _list(self, name: str, cleanup: ExitStack, *, synchronous: bool) -> int:
        context = self._context
        commands = native.immediate_list(
            name, context._handle, context._device_handle, synchronous=synchronous
        )
        cleanup.callback(native.destroy, "zeCommandListDestroy", name, commands)
        return commands
