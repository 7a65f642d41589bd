"""A handle to a SYCL buffer that wraps an allocation."""

import math
from contextlib import suppress
from typing import Any

from numpy.typing import NDArray

from zelit.harness import bridge, faults, native
from zelit.harness.bridge import Argument
from zelit.harness.kernels import Access
from zelit.harness.layout import Layout
from zelit.harness.memory import Allocation
from zelit.ze.bindings import ZeError


class Buffer:
    def __init__(
        self, name: str, pointer: int, layout: Layout, memory: Allocation, ownership: str
    ) -> None:
        self.name = name
        self._pointer = pointer
        self._layout = layout
        self._memory = memory
        self._ownership = ownership
        self._handles = memory._context._buffers
        self._handles.append(self)

    def copy(self, name: str) -> "Buffer":
        """Another handle to the same buffer."""
        native.say(f"share {self.name} as={name}")
        return self._relative(name, bridge.make("copy_buffer", self._live), self._layout)

    def sub_buffer(self, name: str, first: int, rows: int) -> "Buffer":
        """`rows` rows of the payload from `first` on. Its guards are the rest of this buffer."""
        layout = self._layout
        if not 0 <= first < first + rows <= layout.shape[0]:
            raise ValueError(f"{self.name} has no rows {first} to {first + rows - 1}")
        native.say(f"slice {self.name} as={name} first={first} rows={rows}")
        pointer = bridge.make("sub_buffer", self._live, layout.guard_rows + first, rows)
        return self._relative(name, pointer, Layout(layout.dtype, (rows, *layout.shape[1:]), 0))

    def release(self) -> None:
        """Drop this handle. Dropping the last one runs the buffer's destructor."""
        pointer = self._live
        self._handles.remove(self)
        native.say(f"release {self.name}")
        bridge.call("release_buffer", pointer)
        was_last = all(other._memory is not self._memory for other in self._handles)
        if faults.planted("double-free") and was_last and self._ownership != "keep":
            self._free_twice()
        native.say(f"released {self.name}")

    @property
    def _live(self) -> int:
        if self not in self._handles:
            raise RuntimeError(f"{self.name} was released already")
        return self._pointer

    def _relative(self, name: str, pointer: int, layout: Layout) -> "Buffer":
        return Buffer(name, pointer, layout, self._memory, self._ownership)

    def _read(self) -> NDArray[Any]:
        whole = self._layout.empty()
        bridge.call("read_buffer", self._live, whole.ctypes.data, whole.nbytes)
        return whole

    def _as_arguments(self, access: Access) -> list[Argument]:
        """numba-dpex's form of an array, and then the row at which the payload starts."""
        shape, item_size = self._layout.whole_shape, self._layout.dtype.itemsize
        strides = [item_size * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        before, after = [math.prod(shape), item_size], [*shape, *strides, self._layout.guard_rows]
        return [
            *(Argument(size=8, bits=value) for value in before),
            Argument(buffer=self._live, access=access),
            *(Argument(size=8, bits=value) for value in after),
        ]

    def _free_twice(self) -> None:
        """The fault. The calls have no marker, so the ledger takes them for the runtime's."""
        memory = self._memory
        for _ in range(2 if memory._exists() else 1):
            with suppress(ZeError):
                native.call("zeMemFree", memory._context._handle, memory._pointer)
