"""Virtual memory, through SYCL or Level Zero.

Sizes and places are in chunks of 2 MiB, or of the device's page size if that is larger. A chunk of
physical memory has twelve values in its middle.
"""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from zelit.errors import unknown
from zelit.harness import ledger
from zelit.harness.layout import Layout, to_array
from zelit.harness.level_zero import calls, memory, objects
from zelit.harness.mapped import AnyContext, Mapped
from zelit.harness.raw.context import RawContext
from zelit.harness.sycl import bridge
from zelit.trace.records import RUNTIME
from zelit.ze.bindings import struct

if TYPE_CHECKING:
    from zelit.harness.context import Context

__all__ = ["physical", "reserve", "span"]

# In the order of ze_memory_access_attribute_t, which tools/bridge/virtual.hpp shares.
ACCESSES = ("none", "read-write", "read-only")
COUNT = 12

_CHUNK = 2 << 20
_LAYOUT = Layout.around(to_array(range(COUNT), "int32"))


class _LevelZero:
    def __init__(self, context: objects.Context, device: int) -> None:
        self._native, self._context, self._device = context, context.handle, device
        self._maps: dict[int, str] = {}  # by address
        page = calls.call("zeVirtualMemQueryPageSize", context.handle, device, _CHUNK)
        self.chunk = math.lcm(_CHUNK, page)

    def reserve(self, name: str, size: int) -> int:
        return int(calls.create("zeVirtualMemReserve", name, self._context, None, size))

    def free(self, name: str, start: int, size: int) -> None:
        calls.destroy("zeVirtualMemFree", name, self._context, start, size, handle=start)
        for address, left in self._maps.items():  # which that must have unmapped
            ledger.say(f"type {left} is {memory.locate(self._native, address)[0]}")

    def create(self, name: str, size: int) -> int:
        description = struct("ze_physical_mem_desc_t", size=size)
        place = (self._context, self._device)
        return int(calls.create("zePhysicalMemCreate", name, *place, description))

    def destroy(self, name: str, handle: int) -> None:
        calls.destroy("zePhysicalMemDestroy", name, self._context, handle)

    def map(self, name: str, start: int, handle: int, offset: int, access: int) -> None:
        place = (self._context, start, self.chunk)
        calls.create("zeVirtualMemMap", name, *place, handle, offset, access)
        self._maps[start] = name

    def unmap(self, name: str, start: int) -> None:
        del self._maps[start]
        calls.destroy("zeVirtualMemUnmap", name, self._context, start, self.chunk, handle=start)

    def set_access(self, start: int, access: int) -> None:
        calls.call("zeVirtualMemSetAccessAttribute", self._context, start, self.chunk, access)

    def access(self, start: int) -> int:
        return int(
            calls.call("zeVirtualMemGetAccessAttribute", self._context, start, self.chunk)[0]
        )


class _Sycl:
    """The runtime makes its Level Zero call on the caller's thread, so the ledger can name it."""

    def __init__(self, context: "Context") -> None:
        self._context, self._device = context.context, context.device.pointer
        self.chunk = math.lcm(_CHUNK, bridge.make("granularity", self._context.pointer))

    def reserve(self, name: str, size: int) -> int:
        ledger.expect("zeVirtualMemReserve", name, RUNTIME)
        return bridge.make("reserve", self._context.pointer, size)

    def free(self, name: str, start: int, size: int) -> None:
        bridge.call("free_range", self._context.pointer, start, size)

    def create(self, name: str, size: int) -> int:
        ledger.expect("zePhysicalMemCreate", name, RUNTIME)
        return bridge.make("new_physical", self._context.pointer, self._device, size)

    def destroy(self, name: str, handle: int) -> None:
        bridge.call("release_physical", handle)

    def map(self, name: str, start: int, handle: int, offset: int, access: int) -> None:
        ledger.expect("zeVirtualMemMap", name, RUNTIME)
        bridge.call("map", handle, start, self.chunk, offset, access)

    def unmap(self, name: str, start: int) -> None:
        bridge.call("unmap", self._context.pointer, start, self.chunk)

    def set_access(self, start: int, access: int) -> None:
        bridge.call("set_access", self._context.pointer, start, self.chunk, access)

    def access(self, start: int) -> int:
        return bridge.make("get_access", self._context.pointer, start, self.chunk)


class Physical(NamedTuple):
    api: _LevelZero | _Sycl
    name: str
    handle: int

    def destroy(self) -> None:
        self.api.destroy(self.name, self.handle)


class Range(NamedTuple):
    api: _LevelZero | _Sycl
    context: AnyContext
    name: str
    start: int
    size: int

    def map(
        self,
        name: str,
        pages: Physical,
        *,
        at: int = 0,
        offset: int = 0,
        access: str = ACCESSES[1],
    ) -> "Map":
        """Map the chunk `at` to the physical memory's chunk `offset`."""
        if type(pages.api) is not type(self.api):
            raise ValueError(f"only one of {self.name} and {pages.name} was made through SYCL")
        chunk = self.api.chunk
        start = self.start + at * chunk
        self.api.map(name, start, pages.handle, offset * chunk, _number(access))
        return Map(self, name, start)

    def print_access(self, at: int = 0) -> None:
        number = self.api.access(self.start + at * self.api.chunk)
        access = dict(enumerate(ACCESSES)).get(number, number)
        ledger.say(f"access {self.name} at={at} is {access}")

    def free(self) -> None:
        self.api.free(self.name, self.start, self.size)


class Map(Mapped):
    def __init__(self, within: Range, name: str, start: int) -> None:
        super().__init__(within.context, name, start + within.api.chunk // 2, _LAYOUT)
        self.begin, self.end, self._api = start, start + within.api.chunk, within.api

    def set_access(self, access: str) -> None:
        self._api.set_access(self.begin, _number(access))

    def unmap(self) -> None:
        self.require_ours()
        self.is_mapped = False
        self._api.unmap(self.name, self.begin)


def reserve(context: AnyContext, name: str, chunks: int = 1, *, native: bool = False) -> Range:
    """Through SYCL, unless it is `native` or the case has no SYCL."""
    api = _api(context, native)
    size = chunks * api.chunk
    return Range(api, context, name, api.reserve(name, size), size)


def physical(context: AnyContext, name: str, chunks: int = 1, *, native: bool = False) -> Physical:
    """On the context's device, with `native` as for a range."""
    api = _api(context, native)
    return Physical(api, name, api.create(name, chunks * api.chunk))


def span(name: str, first: Map, second: Map, values: Any) -> Mapped:
    """Write `values` across the seam of two maps, half in each."""
    if first.end != second.begin:
        raise ValueError(f"{second.name} doesn't begin where {first.name} ends")
    layout = Layout.around(to_array(values, "int32"))
    across = Mapped(first.context, name, first.end - layout.size // 8 * 4, layout)
    across.write(values)
    return across


def _api(context: AnyContext, native: bool) -> _LevelZero | _Sycl:
    if isinstance(context, RawContext):
        return _LevelZero(context.native, context.device)
    if native:
        return _LevelZero(context.context.native, context.device.handle)
    return _Sycl(context)


def _number(access: str) -> int:
    if access not in ACCESSES:
        raise unknown("access", access, ACCESSES)
    return ACCESSES.index(access)
