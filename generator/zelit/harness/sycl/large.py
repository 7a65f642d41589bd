"""Large memory, and sizes at the device's limit, through SYCL."""

import ctypes
from abc import abstractmethod
from typing import Any

import dpctl.memory
from numpy.typing import NDArray

from zelit.harness import large
from zelit.harness.kernels import Access
from zelit.harness.layout import Layout
from zelit.harness.level_zero.memory import Memory
from zelit.harness.sycl import bridge
from zelit.harness.sycl.buffer import Buffer
from zelit.harness.sycl.context import as_dpctl_queue
from zelit.harness.sycl.handle import wrap
from zelit.harness.sycl.queue import Submitter
from zelit.harness.sycl.usm import UsmMemory, allocate, memory_type
from zelit.trace import markers

_WHOLE = Layout(large.WINDOW.dtype, (large.COUNT,), guard_rows=0)
(_COUNT,) = large.WINDOW.shape


class _SyclLarge(large.Large):
    """It is read with handler::copy, since a host accessor may bring over all of a buffer."""

    def __init__(self, queue: Submitter, name: str) -> None:
        self.name, self._queue = name, queue
        queue.context.native.build_flags = large.BUILD_FLAGS

    def _copy_in(self, first: int, values: NDArray[Any]) -> None:
        self._run("copy", _on_heap(values), self._span(first))

    def _copy_out(self, first: int, values: NDArray[Any]) -> None:
        self._run("copy", self._span(first), _on_heap(values))

    def _run(self, entry: str, *arguments: Any) -> None:
        bridge.call(entry, bridge.Submission(self._queue.queue_pointer), *arguments)
        self._queue.wait()

    @abstractmethod
    def _span(self, first: int) -> bridge.Span: ...


class LargeUsm(_SyclLarge):
    def __init__(self, queue: Submitter, name: str, kind: str) -> None:
        super().__init__(queue, name)
        given = allocate(queue.queue_pointer, name, kind, large.SIZE)
        self._usm = UsmMemory(queue.context, name, given, _WHOLE)

    def free(self) -> None:
        self._usm.release()

    def _fill(self, first: int, value: int) -> None:
        raise TypeError(f"{self.name} is no buffer: fill it by submitting kernels.fill")

    def _start(self, access: Access) -> object:
        return ctypes.c_void_p(self._usm.payload_address)

    def _span(self, first: int) -> bridge.Span:
        return bridge.Span(address=self._usm.payload_address + first * large.ITEM, count=_COUNT)


class LargeBuffer(_SyclLarge):
    """A native allocation, which is transferred to a buffer."""

    def __init__(self, queue: Submitter, name: str, kind: str) -> None:
        super().__init__(queue, name)
        context = queue.context
        memory = Memory(context.native, name, kind, large.SIZE, queue.device.handle, relaxed=True)

        def make(ownership: int) -> int:
            form = (large.ITEM, 1, bridge.sizes(_WHOLE.shape))
            return bridge.make(
                "make_buffer", memory.handle, context.pointer, ownership, None, *form
            )

        self._buffer = Buffer(wrap(context, f"{name}.buffer", memory, "transfer", make), _WHOLE)

    def free(self) -> None:
        self._buffer.release()

    def _fill(self, first: int, value: int) -> None:
        self._run("fill", self._span(first), large.WINDOW.scalar(value))

    def _start(self, access: Access) -> object:
        return bridge.Argument(buffer=self._buffer.pointer, access=access)

    def _span(self, first: int) -> bridge.Span:
        return self._buffer.rows(first, _COUNT).span()


def try_size(queue: Submitter, kind: str, word: str) -> str:
    """Give the runtime's answer in a word, and free what it granted."""
    size = large.size_named(word, queue.device.dpctl.max_mem_alloc_size)
    make = memory_type(kind)
    markers.write(markers.TRY, f"zeMemAlloc{kind.title()}")
    try:
        make(size, queue=as_dpctl_queue(queue.queue_pointer))
    except dpctl.memory.USMAllocationError:
        return "null"
    return "granted"


def _on_heap(values: NDArray[Any]) -> bridge.Span:
    return bridge.Span(address=values.ctypes.data, count=values.size)
