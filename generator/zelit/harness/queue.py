"""Queues: native ones, SYCL's handles to them, and launching a kernel on one."""

import ctypes
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from zelit.harness import bridge, native
from zelit.harness.bridge import Argument
from zelit.harness.device import Device
from zelit.harness.event import Awaitable, SyclEvent
from zelit.harness.handle import Handle
from zelit.harness.kernels import Kernel
from zelit.harness.layout import Layout, to_array
from zelit.harness.module import SyclKernel
from zelit.harness.ownership import Native

if TYPE_CHECKING:
    from zelit.harness.context import Context

# The bits are shared with tools/bridge/handles.hpp.
_PROPERTIES = {"in-order": 1, "profiling": 2, "compute-index": 4}

LIST_DESTROYER, QUEUE_DESTROYER = "zeCommandListDestroy", "zeCommandQueueDestroy"


def is_immediate(commands: Native) -> bool:
    return commands._destroyer == LIST_DESTROYER


def property_bits(properties: Sequence[str]) -> int:
    for name in set(properties) - _PROPERTIES.keys():
        raise ValueError(f"a queue's properties are {', '.join(_PROPERTIES)}, not {name!r}")
    if "compute-index" in properties and len(set(properties)) > 1:
        raise ValueError("compute-index is there to be refused, and goes with no other property")
    return sum(_PROPERTIES[name] for name in set(properties))


class Submitter:
    """What takes kernels: a queue, or a context through the queue of its own."""

    _context: "Context"
    _device: Device

    def submit(
        self,
        kernel: Kernel | SyclKernel,
        *arguments: Any,
        after: Awaitable | None = None,
        event: str | None = None,
    ) -> SyclEvent | None:
        """Launch `kernel` over the payload. Its buffers come first, and then its scalars.

        With a name for `event`, give a handle to the launch's own.
        """
        signature = kernel._signature if isinstance(kernel, SyclKernel) else kernel
        layout, flat = _flatten(signature, arguments)
        if isinstance(kernel, SyclKernel):
            pointer = kernel._for(layout)
        else:
            pointer = self._context._program(kernel, layout, self._device).kernel.addressof_ref()
        done = ctypes.c_void_p()
        bridge.call(
            "launch",
            self._queue_pointer,
            pointer,
            len(flat),
            (Argument * len(flat))(*flat),
            len(layout.shape),
            bridge.sizes(layout.shape),
            after and after._live,
            ctypes.byref(done) if event else None,
        )
        return SyclEvent(self._context, event, done.value or 0) if event else None

    def wait(self) -> None:
        bridge.call("wait", self._queue_pointer)

    def run(
        self, kernel: Kernel | SyclKernel, *arguments: Any, after: Awaitable | None = None
    ) -> None:
        self.submit(kernel, *arguments, after=after)
        self.wait()

    @property
    def _queue_pointer(self) -> int:
        raise NotImplementedError


class Queue(Handle, Submitter):
    _KIND = "queue"

    def describe(self) -> None:
        """Put in the ledger the device and the properties that SYCL says it has."""
        handle, bits = ctypes.c_void_p(), ctypes.c_int()
        bridge.call("describe_queue", self._live, ctypes.byref(handle), ctypes.byref(bits))
        devices = {device._handle: device.name for device in self._context._devices}
        device = devices.get(handle.value or 0, "another")
        properties = "+".join(name for name, bit in _PROPERTIES.items() if bits.value & bit)
        native.say(f"queue {self.name} properties=[{properties}] on={device}")

    @property
    def _queue_pointer(self) -> int:
        return self._live


def _flatten(kernel: Kernel, arguments: Sequence[Any]) -> tuple[Layout, list[Argument]]:
    buffers, scalars = arguments[: len(kernel.buffers)], arguments[len(kernel.buffers) :]
    if len(arguments) != len(kernel.buffers) + len(kernel.scalars):
        raise TypeError(f"{kernel.name} takes {len(kernel.buffers)} buffers, {kernel.scalars}")
    layout: Layout = buffers[0]._layout
    if any(buffer._layout[:2] != layout[:2] for buffer in buffers):
        raise ValueError(f"the buffers of {kernel.name} differ in element type or shape")
    flat = []
    for buffer, access in zip(buffers, kernel.buffers, strict=True):
        flat += buffer._as_arguments(access)
    for scalar in scalars:
        bits = to_array(scalar, layout.dtype).tobytes()
        flat.append(Argument(size=len(bits), bits=int.from_bytes(bits, "little")))
    return layout, flat
