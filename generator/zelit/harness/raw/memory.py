"""The memory of a case that has no SYCL."""

import ctypes
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from zelit.errors import unknown
from zelit.harness import native
from zelit.harness.layout import Layout
from zelit.harness.raw.devices import FREE_POLICIES
from zelit.ze.bindings import struct

if TYPE_CHECKING:
    from zelit.harness.raw.context import RawContext

_ALIGNMENT = 64


def request(context: "RawContext", kind: str, size: int, alignment: int) -> tuple[str, list[Any]]:
    """The call that allocates memory of this kind, and its arguments."""
    on_device, on_host = struct("ze_device_mem_alloc_desc_t"), struct("ze_host_mem_alloc_desc_t")
    arguments = {
        "host": [on_host, size, alignment],
        "shared": [on_device, on_host, size, alignment, context._device_handle],
        "device": [on_device, size, alignment, context._device_handle],
    }
    if kind not in arguments:
        raise unknown("kind of memory", kind, arguments)
    return f"zeMemAlloc{kind.title()}", [context._handle, *arguments[kind]]


class Region:
    """Bytes that a context can be asked about."""

    name: str
    _pointer: int
    _size: int

    def _address(self, at: int) -> int:
        """A negative `at` counts from the end."""
        if not -self._size <= at < self._size:
            raise IndexError(f"{self.name} has {self._size} bytes, so none at {at}")
        return self._pointer + at % self._size


class Heap(Region):
    """Ordinary host memory, of which Level Zero knows nothing."""

    def __init__(self, name: str) -> None:
        self._bytes = ctypes.create_string_buffer(_ALIGNMENT)
        self.name, self._pointer, self._size = name, ctypes.addressof(self._bytes), _ALIGNMENT


class Block(Region):
    """An allocation, whatever it holds."""

    def __init__(self, context: "RawContext", name: str, kind: str, size: int) -> None:
        self.name, self._context, self._size = name, context, size
        call_name, arguments = request(context, kind, size, _ALIGNMENT)
        self._pointer = native.create(call_name, name, *arguments)
        self._is_live = True
        context._cleanup.callback(self._free_if_live)

    def free(self, policy: str | None = None) -> None:
        """With zeMemFree, or with zeMemFreeExt if there is a policy."""
        if not self._is_live:
            raise RuntimeError(f"{self.name} was freed already")
        if policy is None:
            native.destroy("zeMemFree", self.name, self._context._handle, self._pointer)
        elif policy in FREE_POLICIES:
            native.say(f"freeing {self.name} policy={policy}")
            how = struct("ze_memory_free_ext_desc_t", freePolicy=FREE_POLICIES[policy])
            native.destroy("zeMemFreeExt", self.name, self._context._handle, how, self._pointer)
        else:
            raise unknown("free policy", policy, FREE_POLICIES)
        self._is_live = False

    def _free_if_live(self) -> None:
        if self._is_live:
            self.free()


class Data(Block):
    """An allocation that holds values between guards."""

    def __init__(self, context: "RawContext", name: str, kind: str, payload: NDArray[Any]) -> None:
        if payload.ndim != 1:
            raise ValueError(f"without SYCL data has one dimension, not shape {payload.shape}")
        self._layout = Layout.around(payload)
        self._on_host = kind != "device"
        super().__init__(context, name, kind, self._layout.size)
        whole = self._layout.guarded(payload)
        self._copy(self._pointer, whole.ctypes.data)

    def _read(self) -> NDArray[Any]:
        if not self._is_live:
            raise RuntimeError(f"{self.name} was freed already")
        whole = self._layout.empty()
        self._copy(whole.ctypes.data, self._pointer)
        return whole

    def _copy(self, target: int, source: int) -> None:
        if self._on_host:
            ctypes.memmove(target, source, self._size)
        else:
            self._context._copy(f"{self.name}.copied", target, source, self._size).wait()

    def _as_arguments(self) -> list[Any]:
        """The array and its first row, as docs/kernels.md lays them out."""
        layout = self._layout
        count, item = map(ctypes.c_int64, (layout.whole_shape[0], layout.dtype.itemsize))
        array = [count, item, ctypes.c_void_p(self._pointer), count, item]
        return [*array, ctypes.c_int64(layout.guard_rows)]
