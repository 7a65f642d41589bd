"""Data at an address that no allocation gave: an opened IPC handle's, or a virtual map's."""

import ctypes
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray

from zelit.harness.kernels import Access
from zelit.harness.layout import Layout, to_array
from zelit.harness.raw.context import RawContext

if TYPE_CHECKING:  # it needs dpctl, which a case without SYCL must not load
    from zelit.harness.context import Context

AnyContext: TypeAlias = "Context | RawContext"


class Mapped:
    """The device reads and writes it, since the host may not reach it."""

    def __init__(self, context: AnyContext, name: str, start: int, layout: Layout) -> None:
        """`start` is the address of the first guard."""
        self.context, self.name, self.layout = context, name, layout
        self.payload_address = start + layout.guard_bytes
        self.is_mapped = True
        self._start = start

    def require_ours(self) -> None:
        if not self.is_mapped:
            raise RuntimeError(f"{self.name} was closed or unmapped already")

    def read(self) -> NDArray[Any]:
        self.require_ours()
        whole = self.layout.empty()
        self.context.copy_bytes(whole.ctypes.data, self._start, whole.nbytes)
        return whole

    def write(self, values: Any) -> None:
        """Set the values, and the guards around them."""
        self.require_ours()
        whole = self.layout.guarded(to_array(values, self.layout.dtype))
        self.context.copy_bytes(self._start, whole.ctypes.data, whole.nbytes)

    def as_arguments(self, access: Access) -> list[Any]:
        self.require_ours()
        return self.layout.as_arguments(ctypes.c_void_p(self._start))
