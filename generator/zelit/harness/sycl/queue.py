"""SYCL's queues, and the work that they take."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from zelit.harness import ledger
from zelit.harness.kernels import Kernel
from zelit.harness.launch import Launch
from zelit.harness.sycl import bridge
from zelit.harness.sycl.bundle import SyclKernel
from zelit.harness.sycl.context import SyclContext
from zelit.harness.sycl.device import Device
from zelit.harness.sycl.event import Awaitable, SyclEvent
from zelit.harness.sycl.handle import Handle, Made

# The bits are shared with tools/bridge/handles.hpp.
_PROPERTIES = {"in-order": 1, "profiling": 2, "compute-index": 4}


def property_bits(properties: Sequence[str]) -> int:
    for name in set(properties) - _PROPERTIES.keys():
        raise ValueError(f"a queue's properties are {', '.join(_PROPERTIES)}, not {name!r}")
    if "compute-index" in properties and len(set(properties)) > 1:
        raise ValueError("compute-index is there to be refused, and goes with no other property")
    return sum(_PROPERTIES[name] for name in set(properties))


class Submitter(ABC):
    """What takes work: a queue, or a context through the queue of its own."""

    context: SyclContext
    device: Device

    @property
    @abstractmethod
    def queue_pointer(self) -> int: ...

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
        if isinstance(kernel, SyclKernel):
            layout, flat = Launch.of(kernel.signature, arguments)
            pointer = kernel.pointer_for(layout)
        else:
            layout, flat = Launch.of(kernel, arguments)
            pointer = self.context.dpctl_kernel(kernel, layout, self.device).addressof_ref()
        done = ctypes.c_void_p()
        bridge.call(
            "launch",
            self.queue_pointer,
            pointer,
            len(flat),
            bridge.arguments(flat),
            len(layout.shape),
            bridge.sizes(layout.shape),
            after and after.pointer,
            ctypes.byref(done) if event else None,
        )
        return SyclEvent(Made(self.context, event, done.value or 0)) if event else None

    def wait(self) -> None:
        bridge.call("wait", self.queue_pointer)

    def run(
        self, kernel: Kernel | SyclKernel, *arguments: Any, after: Awaitable | None = None
    ) -> None:
        self.submit(kernel, *arguments, after=after)
        self.wait()


class Queue(Handle, Submitter):
    KIND = "queue"

    def __init__(self, made: Made, device: Device) -> None:
        super().__init__(made)
        self.device = device

    @property
    def queue_pointer(self) -> int:
        return self.pointer

    def describe(self) -> None:
        """Put in the ledger the device and the properties that SYCL says it has."""
        handle, bits = ctypes.c_void_p(), ctypes.c_int()
        bridge.call("describe_queue", self.pointer, ctypes.byref(handle), ctypes.byref(bits))
        devices = {device.handle: device.name for device in self.context.devices}
        device = devices.get(handle.value or 0, "another")
        properties = "+".join(name for name, bit in _PROPERTIES.items() if bits.value & bit)
        ledger.say(f"queue {self.name} properties=[{properties}] on={device}")
