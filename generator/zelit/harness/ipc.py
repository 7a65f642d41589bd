"""IPC memory: through SYCL in a case that has it, and through Level Zero in one that doesn't."""

import ctypes
import resource
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from zelit.harness import ledger, processes
from zelit.harness.layout import Layout
from zelit.harness.level_zero import calls
from zelit.harness.mapped import AnyContext, Mapped
from zelit.harness.raw.context import RawContext
from zelit.harness.sycl import bridge
from zelit.trace import markers
from zelit.ze.bindings import struct

__all__ = ["get", "open_", "out_of_descriptors"]

_GET, _OPEN = "zeMemGetIpcHandle", "zeMemOpenIpcHandle"

_open_addresses: set[int] = set()


class Handle:
    def __init__(self, put: Callable[[], None]) -> None:
        self.put = put


class Mapping(Mapped):
    def __init__(self, context: AnyContext, name: str, start: int, layout: Layout) -> None:
        super().__init__(context, name, start, layout)
        ledger.say(f"opened {name} pointer={'repeated' if start in _open_addresses else 'new'}")
        _open_addresses.add(start)

    def close(self) -> None:
        self.require_ours()
        self.is_mapped = False
        _open_addresses.discard(self._start)
        context = self.context
        if isinstance(context, RawContext):
            calls.destroy("zeMemCloseIpcHandle", self.name, context.native.handle, self._start)
        else:
            bridge.call("ipc_close", self._start, context.context.pointer)


def get(context: AnyContext, memory: Any, name: str) -> Handle:
    """Of an allocation, or with SYCL of dpctl's memory. Either process can open it by `name`."""
    start = memory.payload_address - memory.layout.guard_bytes
    if isinstance(context, RawContext):
        native, handle = context.native.handle, struct("ze_ipc_mem_handle_t")
        calls.create(_GET, name, native, start, handle)
        processes.posted[name] = (bytes(handle), memory.layout)
        return Handle(lambda: calls.create("zeMemPutIpcHandle", name, native, handle))
    pointer = bridge.make("ipc_get", start, context.context.pointer)
    data = ctypes.create_string_buffer(bridge.make("ipc_data", pointer, None, 0))
    bridge.make("ipc_data", pointer, data, len(data))
    processes.posted[name] = (data.raw, memory.layout)
    return Handle(lambda: bridge.call("ipc_put", pointer, context.context.pointer))


def open_(context: AnyContext, handle: str, name: str, *, cut: bool = False) -> Mapping:
    """On the context's device. With `cut`, SYCL is given the handle without its last byte."""
    if handle not in processes.posted:
        raise ValueError(f"no process has got a handle named {handle!r}")
    data, layout = processes.posted[handle]
    if isinstance(context, RawContext):
        copy = type(struct("ze_ipc_mem_handle_t")).from_buffer_copy(data)
        start = calls.create(_OPEN, name, context.native.handle, context.device, copy, 0)
    else:
        place = (context.context.pointer, context.device.pointer)
        start = bridge.make("ipc_open", data, len(data) - cut, *place)
    return Mapping(context, name, start, layout)


@contextmanager
def out_of_descriptors() -> Iterator[None]:
    """In the block the process can get no file descriptor, so a get or an open has to fail."""
    markers.write(markers.TRY, _GET)
    markers.write(markers.TRY, _OPEN)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
