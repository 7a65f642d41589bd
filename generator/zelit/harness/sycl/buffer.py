"""A handle to a SYCL buffer that wraps an allocation, and ranges of its rows."""

from typing import Any

from numpy.typing import NDArray

from zelit.harness import kernels, ledger
from zelit.harness.kernels import Access
from zelit.harness.layout import Layout, to_array
from zelit.harness.sycl import bridge
from zelit.harness.sycl.handle import Handle, Made


class Buffer(Handle):
    KIND = "memory"

    def __init__(self, made: Made, layout: Layout) -> None:
        super().__init__(made)
        self.layout = layout

    def sub_buffer(self, name: str, first: int, rows: int) -> "Buffer":
        """`rows` rows of the payload from `first` on. Its guards are the rest of this buffer."""
        part = self._part(first, rows)
        ledger.say(f"slice {self.name} as={name} first={first} rows={rows}")
        pointer = bridge.make("sub_buffer", self.pointer, self.layout.guard_rows + first, rows)
        return Buffer(self._sharing(name, pointer), part)

    def rows(self, first: int, rows: int) -> "Rows":
        """The same part for a ranged accessor. That is no handle, and keeps nothing alive."""
        name = f"{self.name}[{first}:{first + rows}]"
        return Rows(self, name, self.layout.guard_rows + first, self._part(first, rows))

    def write(self, values: Any) -> None:
        """Set the payload through a host accessor."""
        self.rows(0, self.layout.shape[0]).write(values)

    def read(self) -> NDArray[Any]:
        whole = self.layout.empty()
        bridge.call("read_buffer", self.pointer, whole.ctypes.data, whole.nbytes)
        return whole

    def as_arguments(self, access: Access) -> list[Any]:
        return self.layout.as_arguments(bridge.Argument(buffer=self.pointer, access=access))

    def span(self) -> bridge.Span:
        return self.rows(0, self.layout.shape[0]).span()

    def _part(self, first: int, rows: int) -> Layout:
        if not 0 <= first < first + rows <= self.layout.shape[0]:
            raise ValueError(f"{self.name} has no rows {first} to {first + rows - 1}")
        return Layout(self.layout.dtype, (rows, *self.layout.shape[1:]), 0)


class Rows:
    def __init__(self, buffer: Buffer, name: str, first: int, layout: Layout) -> None:
        """`first` counts the buffer's guard rows too."""
        self.name, self.layout = name, layout
        self._buffer, self._first = buffer, first

    def read(self) -> NDArray[Any]:
        values = self.layout.empty()
        bridge.call("read_span", self.span(), values.ctypes.data)
        return values

    def write(self, values: Any) -> None:
        """Set them through a host accessor."""
        array = to_array(values, self.layout.dtype, self.layout.shape)
        bridge.call("write_span", self.span(), array.ctypes.data)

    def as_arguments(self, access: Access) -> list[Any]:
        """A kernel from SPIR-V gets the buffer's start, whatever the accessor's offset."""
        whole, rows = self._buffer.layout, self.layout.shape[0]
        accessor = bridge.Argument(self._buffer.pointer, self._first, rows, access=access)
        return kernels.array_arguments(
            accessor, whole.whole_shape, whole.dtype.itemsize, self._first
        )

    def span(self) -> bridge.Span:
        self.layout.require_flat_int32(self.name)
        return bridge.Span(self._buffer.pointer, first=self._first, count=self.layout.shape[0])
