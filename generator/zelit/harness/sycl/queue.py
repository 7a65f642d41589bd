"""SYCL's queues, and the work that they take."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import dpctl

from zelit.harness import kernels, ledger
from zelit.harness.kernels import Kernel
from zelit.harness.launch import Launch, common_layout, split
from zelit.harness.sycl import bridge
from zelit.harness.sycl.buffer import Buffer, Rows
from zelit.harness.sycl.bundle import SyclKernel
from zelit.harness.sycl.context import SyclContext, as_dpctl_queue
from zelit.harness.sycl.device import Device
from zelit.harness.sycl.event import Awaitable, SyclEvent
from zelit.harness.sycl.handle import Handle, Made
from zelit.harness.sycl.spans import Spanned, require_on_host, span
from zelit.harness.sycl.usm import refusals

After = Awaitable | Sequence[Awaitable] | None

# The bits are shared with tools/bridge/handles.hpp.
_PROPERTIES = {"in-order": 1, "profiling": 2, "compute-index": 4}


def property_bits(properties: Sequence[str]) -> int:
    for name in set(properties) - _PROPERTIES.keys():
        raise ValueError(f"a queue's properties are {', '.join(_PROPERTIES)}, not {name!r}")
    if "compute-index" in properties and len(set(properties)) > 1:
        raise ValueError("compute-index is there to be refused, and goes with no other property")
    return sum(_PROPERTIES[name] for name in set(properties))


class Submitter(ABC):
    """What takes work: a queue, or a context through the queue of its own.

    Work waits for the events `after`, of any context. With a name for `event`, a submission gives
    a handle to the work's own.
    """

    context: SyclContext
    device: Device

    @property
    @abstractmethod
    def queue_pointer(self) -> int: ...

    def submit(
        self,
        kernel: Kernel | SyclKernel,
        *arguments: Any,
        after: After = None,
        event: str | None = None,
    ) -> SyclEvent | None:
        """Launch `kernel` over the payload. Its buffers come first, and then its scalars."""
        if isinstance(kernel, SyclKernel):
            layout, flat = Launch.of(kernel.signature, arguments)
            pointer = kernel.pointer_for(layout)
        else:
            layout, flat = Launch.of(kernel, arguments)
            pointer = self.context.dpctl_kernel(kernel, layout, self.device).addressof_ref()
        given = (len(flat), bridge.arguments(flat))
        extent = (len(layout.shape), bridge.sizes(layout.shape))
        return self.enqueue("launch", after, event, pointer, *given, *extent)

    def submit_fill(
        self, target: Buffer | Rows, value: int, *, after: After = None, event: str | None = None
    ) -> SyclEvent | None:
        """handler::fill of the payload."""
        if not isinstance(target, Buffer | Rows):
            raise TypeError(f"{target.name} is no buffer: fill it by submitting kernels.fill")
        return self.enqueue("fill", after, event, span(target), target.layout.scalar(value))

    def submit_copy(
        self, source: Spanned, target: Spanned, *, after: After = None, event: str | None = None
    ) -> SyclEvent | None:
        """handler::copy of the payload."""
        common_layout(source, target)
        if isinstance(source, Buffer | Rows) or isinstance(target, Buffer | Rows):
            require_on_host("a copy to or from a buffer", source, target)
        return self.enqueue("copy", after, event, span(source), span(target))

    def submit_host_task(
        self, kernel: Kernel, *arguments: Any, after: After = None, event: str | None = None
    ) -> SyclEvent | None:
        """Do in a host task what `submit` has the device do."""
        if kernel not in (kernels.affine, kernels.fill, kernels.copy):
            raise ValueError(f"a host task does affine, fill or copy, and not {kernel.name}")
        _, operands, scalars = split(kernel, arguments)
        require_on_host("a host task", *operands)
        return self.enqueue(f"host_{kernel.name}", after, event, *map(span, operands), *scalars)

    def wait(self) -> None:
        bridge.call("wait", self.queue_pointer)

    def run(self, kernel: Kernel | SyclKernel, *arguments: Any, after: After = None) -> None:
        self.submit(kernel, *arguments, after=after)
        self.wait()

    def submit_through_dpctl(
        self, kernel: Kernel, arguments: Sequence[Any], after: Any = None
    ) -> Any:
        """A launch on dpctl's memory. `after` is an event of dpctl's, and so is the result."""
        layout, flat = Launch.of(kernel, arguments)
        if len(layout.shape) != 1:
            raise ValueError(f"through dpctl, {kernel.name} takes memory of one dimension")
        built = self.context.dpctl_kernel(kernel, layout, self.device)
        with refusals(dpctl.SyclKernelSubmitError):
            return as_dpctl_queue(self.queue_pointer).submit_async(
                built, flat, list(layout.shape), dEvents=[after] if after else None
            )

    def enqueue(self, entry: str, after: After, event: str | None, *rest: Any) -> SyclEvent | None:
        """Call one of the bridge's entries that take a submission."""
        events = after if isinstance(after, Sequence) else [after] if after else []
        pointers, done = bridge.sizes([each.pointer for each in events]), ctypes.c_void_p()
        receiver = ctypes.pointer(done) if event else None
        bridge.call(
            entry, bridge.Submission(self.queue_pointer, pointers, len(events), receiver), *rest
        )
        return SyclEvent(Made(self.context, event, done.value or 0)) if event else None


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
