"""Unified shared memory, through dpctl. The functions in `__all__` are public, as is what a
`Memory` has without an underscore."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_int64
from types import SimpleNamespace
from typing import Any, cast

import dpctl
import dpctl.memory
import numpy as np
from numpy.typing import NDArray

from zelit.harness import bridge, faults, native
from zelit.harness.application import Application
from zelit.harness.bridge import SyclError
from zelit.harness.context import Context
from zelit.harness.default_context import DefaultContext
from zelit.harness.kernels import Kernel
from zelit.harness.layout import Layout, to_array
from zelit.harness.memory import Allocation
from zelit.harness.queue import Submitter
from zelit.trace import markers

__all__ = ["alloc", "copy", "default_context", "import_", "run"]

_QUEUE_CAPSULE = b"SyclQueueRef"
_TYPES = {
    "host": dpctl.memory.MemoryUSMHost,
    "shared": dpctl.memory.MemoryUSMShared,
    "device": dpctl.memory.MemoryUSMDevice,
}


class Memory:
    """A dpctl memory object. `t.print` reads it through SYCL."""

    def __init__(self, context: Context, name: str, usm: Any, layout: Layout) -> None:
        self.name = name
        self._context = context
        self._usm = usm
        self._layout = layout
        context._cleanup.callback(self._release_if_live)

    def share(self, name: str) -> "Memory":
        """Another dpctl object for the same memory."""
        markers.write(markers.USM, f"share {self.name} {name}")
        return Memory(self._context, name, type(self._live)(self._live), self._layout)

    def release(self) -> None:
        """Drop the object. Dropping the last one frees what dpctl allocated."""
        self._check_live()
        markers.write(markers.USM, f"release {self.name}")
        self._drop()
        markers.write(markers.USM, f"released {self.name}")

    @property
    def _live(self) -> Any:
        self._check_live()
        return self._usm

    def _check_live(self) -> None:
        if self._usm is None:
            raise RuntimeError(f"{self.name} was released already")

    def _drop(self) -> None:
        self._usm = None

    def _release_if_live(self) -> None:
        if self._usm is not None:
            self.release()

    def _read(self) -> NDArray[Any]:
        whole = self._layout.empty()
        self._live.copy_to_host(_bytes_of(whole))
        return whole

    def _as_arguments(self) -> list[Any]:
        """numba-dpex's form of an array, and then the element at which the payload starts."""
        count, item_size = math.prod(self._layout.whole_shape), self._layout.dtype.itemsize
        length, stride = c_int64(count), c_int64(item_size)
        return [length, stride, self._live, length, stride, c_int64(self._layout.guard_rows)]


class _Imported(Memory):
    def __init__(self, context: Context, name: str, usm: Any, allocation: Allocation) -> None:
        super().__init__(context, name, usm, allocation._layout)
        self._allocation = allocation

    def _drop(self) -> None:
        super()._drop()
        if faults.planted("keep-freed"):
            self._allocation._end_unmarked()


def default_context(
    t: Application, name: str, devices: Sequence[int] = (0,), *, cached: bool = False
) -> Context:
    """The platform's, for use on `devices`. `cached` takes it from dpctl's cache of contexts."""
    t._contexts.append(DefaultContext(name, [t.device(index) for index in devices], cached=cached))
    return t._contexts[-1]


def alloc(queue: Submitter, name: str, kind: str, values: Any) -> Memory:
    """Have dpctl allocate host, shared or device memory for int32 `values`, between guards."""
    if kind not in _TYPES:
        raise ValueError(f"memory is one of {', '.join(_TYPES)}, not {kind!r}")
    native.check_name(name)
    payload = to_array(values, "int32").ravel()
    layout = Layout.around(payload)
    with _refusals(dpctl.memory.USMAllocationError):
        usm = _TYPES[kind](layout.size, queue=_as_dpctl(queue))
    markers.write(markers.USM, f"given {name} {usm._pointer:#x} {layout.size}")
    usm.copy_from_host(_bytes_of(layout.guarded(payload)))
    return Memory(queue._context, name, usm, layout)


def import_(allocation: Allocation, name: str, *, through: str = "queue") -> Memory:
    """Show dpctl a native allocation, with its context's queue or with the context itself."""
    context, layout = cast(Context, allocation._context), allocation._layout
    owners = {"queue": context._queue, "context": context._sycl}
    if through not in owners:
        raise ValueError(f"through is queue or context, not {through!r}")
    interface = {
        "version": 1,
        "data": (allocation._pointer, True),
        "shape": layout.whole_shape,
        "typestr": layout.dtype.str,
        "syclobj": owners[through],
    }
    with _refusals(ValueError):
        usm = dpctl.memory.as_usm_memory(SimpleNamespace(__sycl_usm_array_interface__=interface))
    place = "same" if usm._pointer == allocation._pointer else "moved"
    native.say(f"import {name} {usm.get_usm_type()} bytes={usm.nbytes} pointer={place}")
    return _Imported(context, name, usm, allocation)


def run(queue: Submitter, kernel: Kernel, *arguments: Any) -> None:
    """Launch `kernel` over the payload, and wait. Its memory comes first, and then its scalars."""
    _submit(queue, kernel, arguments)
    queue.wait()


def copy(queue: Submitter, source: Memory, target: Memory) -> None:
    """Copy payload and guards on `queue`, and wait."""
    if source._layout != target._layout:
        raise ValueError(f"{source.name} and {target.name} differ in element type or shape")
    copier, operands = _as_dpctl(queue), (target._live, source._live, source._layout.size)
    with _refusals(RuntimeError):
        copier.memcpy(*operands)
    queue.wait()


def _submit(queue: Submitter, kernel: Kernel, arguments: tuple[Any, ...], after: Any = None) -> Any:
    """Give the launch's event, without waiting for it or for the event `after`."""
    arrays, scalars = arguments[: len(kernel.buffers)], arguments[len(kernel.buffers) :]
    if len(arguments) != len(kernel.buffers) + len(kernel.scalars):
        raise TypeError(f"{kernel.name} takes {len(kernel.buffers)} arrays, {kernel.scalars}")
    layout: Layout = arrays[0]._layout
    if len(layout.shape) != 1 or any(array._layout != layout for array in arrays):
        raise ValueError(f"the arrays of {kernel.name} have one dimension, type and length")
    scalar_type = np.ctypeslib.as_ctypes_type(layout.dtype)
    flat = [argument for array in arrays for argument in array._as_arguments()]
    flat += [scalar_type(to_array(scalar, layout.dtype).item()) for scalar in scalars]
    built = queue._context._program(kernel, layout, queue._device).kernel
    with _refusals(dpctl.SyclKernelSubmitError):
        return _as_dpctl(queue).submit_async(
            built, flat, list(layout.shape), dEvents=[after] if after else None
        )


def _as_dpctl(queue: Submitter) -> Any:
    return dpctl.SyclQueue(bridge.capsule(queue._queue_pointer, _QUEUE_CAPSULE))


def _bytes_of(whole: NDArray[Any]) -> NDArray[np.uint8]:
    return whole.reshape(-1).view(np.uint8)


@contextmanager
def _refusals(kind: type[Exception]) -> Iterator[None]:
    """dpctl reports some of the runtime's errors as Python's own, which would blame the case."""
    try:
        yield
    except kind as error:
        raise SyclError(f"dpctl: {error}") from error
