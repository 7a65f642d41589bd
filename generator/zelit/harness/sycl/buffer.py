"""A handle to a SYCL buffer that wraps an allocation."""

from typing import Any

from numpy.typing import NDArray

from zelit.harness import ledger
from zelit.harness.kernels import Access
from zelit.harness.layout import Layout
from zelit.harness.sycl import bridge
from zelit.harness.sycl.handle import Handle, Made


class Buffer(Handle):
    KIND = "memory"

    def __init__(self, made: Made, layout: Layout) -> None:
        super().__init__(made)
        self.layout = layout

    def sub_buffer(self, name: str, first: int, rows: int) -> "Buffer":
        """`rows` rows of the payload from `first` on. Its guards are the rest of this buffer."""
        layout = self.layout
        if not 0 <= first < first + rows <= layout.shape[0]:
            raise ValueError(f"{self.name} has no rows {first} to {first + rows - 1}")
        ledger.say(f"slice {self.name} as={name} first={first} rows={rows}")
        pointer = bridge.make("sub_buffer", self.pointer, layout.guard_rows + first, rows)
        part = Layout(layout.dtype, (rows, *layout.shape[1:]), 0)
        return Buffer(self._sharing(name, pointer), part)

    def read(self) -> NDArray[Any]:
        whole = self.layout.empty()
        bridge.call("read_buffer", self.pointer, whole.ctypes.data, whole.nbytes)
        return whole

    def as_arguments(self, access: Access) -> list[Any]:
        return self.layout.as_arguments(bridge.Argument(buffer=self.pointer, access=access))
