"""A handle to a SYCL buffer that wraps an allocation."""

import math
from typing import Any

from numpy.typing import NDArray

from zelit.harness import bridge, native
from zelit.harness.bridge import Argument
from zelit.harness.handle import Handle
from zelit.harness.kernels import Access
from zelit.harness.layout import Layout


class Buffer(Handle):
    _KIND = "memory"
    _layout: Layout

    def sub_buffer(self, name: str, first: int, rows: int) -> "Buffer":
        """`rows` rows of the payload from `first` on. Its guards are the rest of this buffer."""
        layout = self._layout
        if not 0 <= first < first + rows <= layout.shape[0]:
            raise ValueError(f"{self.name} has no rows {first} to {first + rows - 1}")
        native.say(f"slice {self.name} as={name} first={first} rows={rows}")
        pointer = bridge.make("sub_buffer", self._live, layout.guard_rows + first, rows)
        part = self._relative(name, pointer)
        part._layout = Layout(layout.dtype, (rows, *layout.shape[1:]), 0)
        return part

    def _read(self) -> NDArray[Any]:
        whole = self._layout.empty()
        bridge.call("read_buffer", self._live, whole.ctypes.data, whole.nbytes)
        return whole

    def _as_arguments(self, access: Access) -> list[Argument]:
        return array_arguments(self._layout, Argument(buffer=self._live, access=access))


def array_arguments(layout: Layout, data: Argument) -> list[Argument]:
    """numba-dpex's form of an array, and then the row at which the payload starts."""
    shape, item_size = layout.whole_shape, layout.dtype.itemsize
    strides = [item_size * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    before, after = [math.prod(shape), item_size], [*shape, *strides, layout.guard_rows]
    return [
        *(Argument(size=8, bits=value) for value in before),
        data,
        *(Argument(size=8, bits=value) for value in after),
    ]
