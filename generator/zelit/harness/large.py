"""Memory of more than 4 GiB, of which a case touches only a few windows, and sizes at the limit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zelit.errors import unknown
from zelit.harness import kernels, ledger
from zelit.harness.kernels import Access
from zelit.harness.layout import Layout, spell, to_array

SIZE = (4 << 30) + (2 << 20)
VAST = (1 << 60) + 4096  # no machine has it, and its low 32 bits are a size that any has
WINDOW = Layout(np.dtype("int32"), (8,), guard_rows=0)
ITEM = WINDOW.dtype.itemsize
COUNT = SIZE // ITEM
BUILD_FLAGS = "-ze-opt-greater-than-4GB-buffer-required"  # rule Z32


def size_named(word: str, limit: int) -> int:
    sizes = {"largest": limit, "one-more": limit + 1, "vast": VAST, "size-max": (1 << 64) - 1}
    if word not in sizes:
        raise unknown("size", word, sizes)
    return sizes[word]


def element_at(at: int) -> int:
    """The index of a window's first element. A negative `at` counts from the end."""
    if at % ITEM or not -SIZE <= at < SIZE or at % SIZE + WINDOW.size > SIZE:
        raise ValueError(
            f"a window has {WINDOW.size} bytes, starts at a multiple of {ITEM} and lies within "
            f"{SIZE:#x} bytes, so none is at {at:#x}"
        )
    return at % SIZE // ITEM


def window_name(memory: str, at: int) -> str:
    return f"{memory}+{at % SIZE:#x}"


class Window(NamedTuple):
    """A kernel's operand. The kernel gets the memory's start, and works out the offset itself."""

    name: str
    first: int
    start: Callable[[Access], object]
    layout: Layout = WINDOW

    def as_arguments(self, access: Access) -> list[Any]:
        return kernels.array_arguments(self.start(access), (COUNT,), ITEM, self.first)


class Large(ABC):
    """Each call takes the offset of a window in bytes, and waits for its work."""

    name: str

    def write(self, at: int, values: Any) -> None:
        self._copy_in(element_at(at), to_array(values, WINDOW.dtype, WINDOW.shape))

    def fill(self, at: int, value: int) -> None:
        self._fill(element_at(at), value)

    def print(self, at: int) -> None:
        values = WINDOW.empty()
        self._copy_out(element_at(at), values)
        ledger.say(f"data {spell(values)} of={window_name(self.name, at)}")

    def window(self, at: int) -> Window:
        return Window(window_name(self.name, at), element_at(at), self._start)

    @abstractmethod
    def _copy_in(self, first: int, values: NDArray[Any]) -> None: ...

    @abstractmethod
    def _copy_out(self, first: int, values: NDArray[Any]) -> None: ...

    @abstractmethod
    def _fill(self, first: int, value: int) -> None: ...

    @abstractmethod
    def _start(self, access: Access) -> object:
        """The kernel argument that stands for the whole memory."""
