"""An allocation that holds a case's values between guards."""

import ctypes
from abc import ABC, abstractmethod
from typing import Any

from numpy.typing import NDArray

from zelit.harness.kernels import Access
from zelit.harness.layout import Layout
from zelit.harness.level_zero.memory import Memory
from zelit.harness.level_zero.objects import Context


class GuardedMemory(Memory, ABC):
    def __init__(
        self, context: Context, name: str, kind: str, layout: Layout, device: int | None
    ) -> None:
        super().__init__(context, name, kind, layout.size, device)
        self.layout = layout

    @property
    def payload_address(self) -> int:
        return self.handle + self.layout.guard_bytes

    def read(self) -> NDArray[Any]:
        """The payload with its guards."""
        whole = self.layout.empty()
        self._copy(whole.ctypes.data, self.handle)
        return whole

    def write(self, whole: NDArray[Any]) -> None:
        self._copy(self.handle, whole.ctypes.data)

    def as_arguments(self, access: Access) -> list[Any]:
        return self.layout.as_arguments(ctypes.c_void_p(self.handle))

    def _copy(self, target: int, source: int) -> None:
        if self.kind == "device":
            self._copy_on_device(target, source)
        else:
            ctypes.memmove(target, source, self.size)

    @abstractmethod
    def _copy_on_device(self, target: int, source: int) -> None:
        """Have the device copy `size` bytes, and wait for it."""
