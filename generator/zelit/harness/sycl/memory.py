"""An allocation that the application makes with Level Zero, for SYCL to wrap."""

import copy
import ctypes
from typing import Any

from numpy.typing import NDArray

from zelit.harness.guarded import GuardedMemory
from zelit.harness.launch import common_layout
from zelit.harness.layout import Layout, to_array
from zelit.harness.level_zero.commands import CommandList, synchronous_list
from zelit.harness.level_zero.event import Event
from zelit.harness.level_zero.gates import gated_list
from zelit.harness.sycl.context import SyclContext
from zelit.harness.sycl.device import Device
from zelit.harness.sycl.event import KeptEvent

_COPY = "zeCommandListAppendMemoryCopy"


class Allocation(GuardedMemory):
    def __init__(
        self,
        context: SyclContext,
        name: str,
        kind: str,
        device: Device | None,
        payload: NDArray[Any],
    ) -> None:
        place = device.handle if device else None
        super().__init__(context.native, name, kind, Layout.around(payload), place)
        self.sycl_context = context
        self.write(self.layout.guarded(payload))

    def write(self, whole: NDArray[Any]) -> None:
        self.contents = whole.tobytes()  # as the application last wrote them
        super().write(whole)

    def write_after(self, gate: Event, values: Any, name: str = "ready") -> KeptEvent:
        """Have the device write `values` once `gate` opens. The event returned says that it has."""
        payload = to_array(values, self.layout.dtype, self.layout.shape)
        source, commands, ready = stage(self.sycl_context, name, payload)
        self.contents = source.contents
        commands.append(_COPY, self.handle, source.handle, self.size, signal=ready, after=gate)
        return ready

    def copy_from(self, source: "Allocation") -> None:
        """Take another allocation's contents through the host, which works between contexts too."""
        common_layout(source, self)
        if not source.exists():
            raise ValueError(f"{source.name} has been freed, so it can't be copied to {self.name}")
        self.write(source.read())

    def inside(self, offset: int) -> "Allocation":
        """For make_buffer to refuse: a pointer `offset` bytes into the allocation."""
        return self._at(self.handle + offset)

    def on_heap(self) -> "Allocation":
        """For make_buffer to refuse: a pointer to a copy in the process's ordinary memory."""
        self._heap = ctypes.create_string_buffer(self.contents)
        return self._at(ctypes.addressof(self._heap))

    def free(self, policy: str | None = None) -> None:
        self.require_ours()
        # If the runtime has wrongly freed it, a second free could take the evidence down with it.
        if self.exists():
            super().free(policy)
        self.is_ours = False

    def _at(self, address: int) -> "Allocation":
        misplaced = copy.copy(self)
        misplaced.handle = address
        return misplaced

    def _copy_on_device(self, target: int, source: int) -> None:
        copy_bytes(self.sycl_context, self.name, target, source, self.size, self.device)


def copy_bytes(
    context: SyclContext, name: str, target: int, source: int, size: int, device: int | None = None
) -> None:
    """With Level Zero alone, on a list that is named after the memory `name`."""
    device = device or context.device.handle
    with synchronous_list(context.native, f"{name}.list", device) as commands:
        commands.append(_COPY, target, source, size)


def stage(
    context: SyclContext, name: str, payload: NDArray[Any]
) -> tuple[Allocation, CommandList, KeptEvent]:
    """For a copy that is to wait at a gate: its source, its list and the event for it to signal."""
    source = Allocation(context, f"{name}.source", "host", None, payload)
    ready = KeptEvent(context, name)
    commands = gated_list(context.native, f"{name}.list", context.device.handle)
    context.native.cleanup.callback(source.free)
    context.native.cleanup.callback(ready.wait)
    return source, commands, ready
