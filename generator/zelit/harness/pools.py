"""Device memory that a queue allocates and frees in the order of its work, and its pools."""

import ctypes
from collections import defaultdict
from typing import Any

import numpy as np

from zelit.harness import kernels, ledger, planting
from zelit.harness.context import Context
from zelit.harness.layout import Layout, spell, to_array
from zelit.harness.sycl import bridge
from zelit.harness.sycl.context import as_dpctl_queue
from zelit.harness.sycl.event import SyclEvent
from zelit.harness.sycl.handle import Handle, Made
from zelit.harness.sycl.memory import Allocation
from zelit.harness.sycl.queue import After, Submitter
from zelit.harness.sycl.usm import UsmMemory, as_dpctl_memory
from zelit.trace import markers

__all__ = ["alloc", "default", "new", "print_fresh"]

Sizes = dict[str, int]  # of a pool's live allocations, by name

_default_sizes: defaultdict[tuple[str, str], Sizes] = defaultdict(dict)  # by context and device


class Pool(Handle):
    KIND = "pool"

    def __init__(self, made: Made, sizes: Sizes) -> None:
        super().__init__(made)
        self.sizes = sizes

    def print_use(self) -> None:
        """Put in the ledger how its sizes compare with what the case has allocated from it."""
        allocated = sum(self.sizes.values())
        used, reserved = ctypes.c_size_t(), ctypes.c_size_t()
        bridge.call("pool_sizes", self.pointer, ctypes.byref(used), ctypes.byref(reserved))
        use = "none" if not used.value else "enough" if used.value >= allocated > 0 else "wrong"
        reserve = "enough" if reserved.value >= used.value else "short"
        ledger.say(f"pool {self.name} used={use} reserved={reserve}")


class _Bare:
    """A kernel's operand of int32 with no guards."""

    def __init__(self, name: str, address: int, count: int) -> None:
        self.name, self.layout = name, Layout(np.dtype(np.int32), (count,), 0)
        self._address = address

    def as_arguments(self, access: kernels.Access) -> list[Any]:
        return self.layout.as_arguments(ctypes.c_void_p(self._address))


class _OwnQueue(Submitter):
    """A copy of a queue that has no name, and lasts as long as this object."""

    def __init__(self, queue: Submitter) -> None:
        self.context, self.device = queue.context, queue.device
        self.dpctl = as_dpctl_queue(queue.queue_pointer)

    @property
    def queue_pointer(self) -> int:
        return int(self.dpctl.addressof_ref())


class AsyncMemory(UsmMemory):
    ready: SyclEvent | None = None  # says that it has its values

    def __init__(
        self, queue: Submitter, name: str, address: int, layout: Layout, sizes: Sizes
    ) -> None:
        self._queue = _OwnQueue(queue)  # only the queue that allocated it may free it
        self._address, self._sizes = address, sizes
        sizes[name] = layout.size
        view = as_dpctl_memory(address, layout, self._queue.dpctl)
        super().__init__(queue.context, name, view, layout)

    def free(self, *, after: After = None, shortcut: bool = False) -> None:
        """async_free, which doesn't wait. The `shortcut` takes the queue, and no handler."""
        if shortcut and after:
            raise ValueError("the shortcut can't wait for an event")
        super().release()
        queue = self._queue
        del self._queue, self._sizes[self.name]
        if planting.loses_async_free():
            return
        if shortcut:
            bridge.call("queue_free", queue.queue_pointer, self._address)
        else:
            queue.enqueue("async_free", after, None, self._address)

    def release(self) -> None:
        """Free it, and wait for its queue."""
        self._require_live()
        queue = self._queue
        self.free()
        queue.wait()


def new(context: Context, name: str = "pool", *, zeroed: bool = False) -> Pool:
    place = (context.context.pointer, context.device.pointer)
    return Pool(Made(context.context, name, bridge.make("new_pool", *place, int(zeroed))), {})


def default(context: Context, name: str = "pool") -> Pool:
    place = (context.context.pointer, context.device.pointer)
    made = Made(context.context, name, bridge.make("default_pool", *place))
    return Pool(made, _default_sizes[context.name, context.device.name])


def alloc(
    queue: Submitter,
    name: str,
    values: Any,
    *,
    pool: Pool | None = None,
    event: str | None = None,
    shortcut: bool = False,
) -> AsyncMemory:
    """async_malloc, and a launch that writes int32 `values` and their guards. Neither waits.

    A copy wouldn't do: Intel's driver makes a small one on the host, after waiting for the queue.
    """
    ledger.check_name(name)
    source = _staging(queue, f"{name}.source", to_array(values, "int32").ravel())
    if shortcut:  # it gives no event, so the queue must be in order
        request = (queue.queue_pointer, pool and pool.pointer, source.size)
        address, allocated = bridge.make("queue_malloc", *request), None
    else:
        address, allocated = _malloc(queue, name, source.size, pool)
    markers.write(markers.USM, f"given {name} {address:#x} {source.size}")
    sizes = pool.sizes if pool else _default_sizes[queue.context.name, queue.device.name]
    memory = AsyncMemory(queue, name, address, source.layout, sizes)
    count = source.layout.whole_shape[0]
    ends = (_Bare(name, each, count) for each in (source.handle, address))
    memory.ready = queue.submit(kernels.copy, *ends, after=allocated, event=event)
    if allocated:
        allocated.release()
    return memory


def print_fresh(queue: Submitter, pool: Pool, *, count: int) -> None:
    """Put in the ledger what `count` of int32 from the pool hold before anything writes them."""
    seen, size = _staging(queue, f"{pool.name}.seen", np.ones(count, np.int32)), 4 * count
    address, allocated = _malloc(queue, pool.name, size, pool)
    queue.submit(kernels.copy, _Bare(pool.name, address, count), seen, after=allocated)
    allocated.release()
    queue.wait()
    if not planting.loses_async_free():
        queue.enqueue("async_free", None, None, address)
    queue.wait()
    ledger.say(f"data {spell(seen.layout.payload(seen.read()))} of={pool.name}")


def _malloc(queue: Submitter, name: str, size: int, pool: Pool | None) -> tuple[int, SyclEvent]:
    out = ctypes.c_void_p()
    request = (pool and pool.pointer, size, ctypes.byref(out))
    allocated = queue.enqueue("async_malloc", None, f"{name}.allocated", *request)
    assert allocated
    return out.value or 0, allocated


def _staging(queue: Submitter, name: str, payload: Any) -> Allocation:
    memory = Allocation(queue.context, name, "host", None, payload)
    queue.context.native.cleanup.callback(memory.free)
    return memory
