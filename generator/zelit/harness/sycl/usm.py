"""dpctl's objects for unified shared memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import dpctl.memory
import numpy as np
from numpy.typing import NDArray

from zelit.harness import ledger
from zelit.harness.kernels import Access
from zelit.harness.layout import Layout
from zelit.harness.planting import FaultyOwner
from zelit.harness.sycl.bridge import SyclError, usm_address
from zelit.harness.sycl.context import SyclContext, as_dpctl_queue
from zelit.trace import markers

_TYPES = {
    "host": dpctl.memory.MemoryUSMHost,
    "shared": dpctl.memory.MemoryUSMShared,
    "device": dpctl.memory.MemoryUSMDevice,
}


class UsmMemory:
    """A dpctl memory object. `t.print` reads it through SYCL."""

    def __init__(
        self,
        context: SyclContext,
        name: str,
        dpctl_memory: Any,
        layout: Layout,
        fault: FaultyOwner | None = None,
    ) -> None:
        self.name, self.layout = name, layout
        self._context, self._dpctl, self._fault = context, dpctl_memory, fault
        context.native.cleanup.callback(self._release_if_live)

    @property
    def dpctl(self) -> Any:
        self._require_live()
        return self._dpctl

    @property
    def kind(self) -> str:
        return str(self.dpctl.get_usm_type())

    @property
    def payload_address(self) -> int:
        return usm_address(self.dpctl) + self.layout.guard_bytes

    def share(self, name: str) -> "UsmMemory":
        """Another dpctl object for the same memory."""
        markers.write(markers.USM, f"share {self.name} {name}")
        return UsmMemory(self._context, name, type(self.dpctl)(self.dpctl), self.layout)

    def release(self) -> None:
        """Drop the object. Dropping the last one frees what dpctl allocated."""
        self._require_live()
        markers.write(markers.USM, f"release {self.name}")
        self._dpctl = None
        if self._fault:
            self._fault.after_last_release()
        markers.write(markers.USM, f"released {self.name}")

    def read(self) -> NDArray[Any]:
        whole = self.layout.empty()
        self.dpctl.copy_to_host(bytes_of(whole))
        return whole

    def as_arguments(self, access: Access) -> list[Any]:
        return self.layout.as_arguments(self.dpctl)

    def _require_live(self) -> None:
        if self._dpctl is None:
            raise RuntimeError(f"{self.name} was released already")

    def _release_if_live(self) -> None:
        if self._dpctl is not None:
            self.release()


def memory_type(kind: str) -> Any:
    if kind not in _TYPES:
        raise ValueError(f"memory is one of {', '.join(_TYPES)}, not {kind!r}")
    return _TYPES[kind]


def allocate(queue_pointer: int, name: str, kind: str, size: int) -> Any:
    """A dpctl memory object, which the ledger knows by `name`."""
    make = memory_type(kind)
    ledger.check_name(name)
    with refusals(dpctl.memory.USMAllocationError):
        memory = make(size, queue=as_dpctl_queue(queue_pointer))
    markers.write(markers.USM, f"given {name} {usm_address(memory):#x} {size}")
    return memory


def as_dpctl_memory(address: int, layout: Layout, owner: Any) -> Any:
    """dpctl's object for USM that it doesn't own. `owner` is dpctl's queue or context."""
    interface = {
        "version": 1,
        "data": (address, True),
        "shape": layout.whole_shape,
        "typestr": layout.dtype.str,
        "syclobj": owner,
    }
    with refusals(ValueError):
        return dpctl.memory.as_usm_memory(SimpleNamespace(__sycl_usm_array_interface__=interface))


def bytes_of(whole: NDArray[Any]) -> NDArray[np.uint8]:
    return whole.reshape(-1).view(np.uint8)


@contextmanager
def refusals(kind: type[Exception]) -> Iterator[None]:
    """dpctl reports some of the runtime's errors as Python's own, which would blame the case."""
    try:
        yield
    except kind as error:
        raise SyclError(f"dpctl: {error}") from error
