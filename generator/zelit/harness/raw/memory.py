"""The memory of a case that has no SYCL."""

import ctypes
from typing import Any

from numpy.typing import NDArray

from zelit.harness.guarded import GuardedMemory
from zelit.harness.layout import Layout
from zelit.harness.level_zero.memory import Memory
from zelit.harness.raw.stream import Stream


class Heap:
    """Ordinary host memory, of which Level Zero knows nothing."""

    def __init__(self, name: str) -> None:
        self.name, self.size = name, 64
        self._bytes = ctypes.create_string_buffer(self.size)
        self.handle = ctypes.addressof(self._bytes)


class Data(GuardedMemory):
    def __init__(self, stream: Stream, name: str, kind: str, payload: NDArray[Any]) -> None:
        if payload.ndim != 1:
            raise ValueError(f"without SYCL data has one dimension, not shape {payload.shape}")
        super().__init__(stream.context, name, kind, Layout.around(payload), stream.device)
        self._stream = stream
        free_at_cleanup(self)
        self.write(self.layout.guarded(payload))

    def _copy_on_device(self, target: int, source: int) -> None:
        copy = ("zeCommandListAppendMemoryCopy", target, source, self.size)
        self._stream.append(*copy, name=f"{self.name}.copied").wait()


def free_at_cleanup(memory: Memory) -> None:
    """Unless the case has freed it by then."""
    memory.context.cleanup.callback(lambda: memory.free() if memory.is_ours else None)


def address(memory: Memory | Heap, at: int) -> int:
    """Of the byte `at`. A negative one counts from the end."""
    if not -memory.size <= at < memory.size:
        raise IndexError(f"{memory.name} has {memory.size} bytes, so none at {at}")
    return memory.handle + at % memory.size
