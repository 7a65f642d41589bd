"""A native context of its own on one device, as dpctl sees it, with one queue."""

from contextlib import ExitStack
from typing import Any

import dpctl

from zelit.harness import bridge, faults, native
from zelit.harness.bridge import Argument
from zelit.harness.buffer import Buffer
from zelit.harness.event import Event
from zelit.harness.kernels import Kernel
from zelit.harness.layout import Layout, to_array
from zelit.harness.memory import Allocation
from zelit.harness.program import Program
from zelit.trace import markers
from zelit.ze.bindings import struct

Shape = tuple[int, ...] | None

_CONTEXT_CAPSULE, _QUEUE_CAPSULE = b"SyclContextRef", b"SyclQueueRef"


class Context:
    def __init__(
        self, name: str, device: Any, device_name: str, ownership: str, queue: str
    ) -> None:
        self.name = name
        self._is_ours = ownership == "keep"  # to destroy
        self._cleanup = ExitStack()
        self._buffers: list[Buffer] = []
        self._programs: dict[tuple[Kernel, str, int], Program] = {}
        self._device_handle = bridge.make("native_device", device.addressof_ref())
        markers.write(markers.NAME, f"{self._device_handle:#x} {device_name}")

        # dpctl's own contexts won't do: with one GPU, they can all be the driver's default one.
        driver = bridge.make("native_driver", device.addressof_ref())
        self._handle = native.create("zeContextCreate", name, driver, struct("ze_context_desc_t"))
        code = bridge.ownership(ownership)
        made = bridge.make("make_context", self._handle, device.addressof_ref(), code)
        self._sycl = dpctl.SyclContext(bridge.capsule(made, _CONTEXT_CAPSULE))
        bridge.call("release_context", made)
        self._queue = self._make_queue(queue, device)

    def alloc_host(
        self, name: str, values: Any, *, dtype: str = "int32", shape: Shape = None
    ) -> Allocation:
        return Allocation(self, name, "Host", None, to_array(values, dtype, shape))

    def alloc_shared(
        self,
        name: str,
        values: Any,
        *,
        dtype: str = "int32",
        shape: Shape = None,
        with_device: bool = True,
    ) -> Allocation:
        device = self._device_handle if with_device else None
        return Allocation(self, name, "Shared", device, to_array(values, dtype, shape))

    def alloc_device(
        self, name: str, values: Any, *, dtype: str = "int32", shape: Shape = None
    ) -> Allocation:
        return Allocation(self, name, "Device", self._device_handle, to_array(values, dtype, shape))

    def gate(self, name: str = "gate") -> Event:
        return Event(self, name)

    def make_buffer(
        self,
        memory: Allocation,
        *,
        ownership: str = "default",
        name: str = "buffer",
        available: Event | None = None,
    ) -> Buffer:
        layout = memory._layout
        native.say(f"wrap {memory.name} as={name} ownership={ownership}")
        pointer = bridge.make(
            "make_buffer",
            memory._pointer,
            self._sycl.addressof_ref(),
            bridge.ownership(faults.ownership_received(ownership)),
            available and available._sycl,
            layout.dtype.itemsize,
            len(layout.shape),
            bridge.sizes(layout.whole_shape),
        )
        memory._is_ours = ownership == "keep"
        return Buffer(name, pointer, layout, memory, ownership)

    def submit(self, kernel: Kernel, *arguments: Any, after: Event | None = None) -> None:
        """Launch `kernel` over the payload. Its buffers come first, and then its scalars."""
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
        bridge.call(
            "launch",
            self._queue.addressof_ref(),
            self._program(kernel, layout).kernel.addressof_ref(),
            len(flat),
            (Argument * len(flat))(*flat),
            len(layout.shape),
            bridge.sizes(layout.shape),
            after and after._sycl,
        )

    def wait(self) -> None:
        bridge.call("wait", self._queue.addressof_ref())

    def run(self, kernel: Kernel, *arguments: Any) -> None:
        self.submit(kernel, *arguments)
        self.wait()

    def call_kernel(self, kernel: Kernel, memory: Allocation, *scalars: Any) -> None:
        """Compile and run the kernel's source with numba-dpex, straight on an allocation."""
        from zelit.harness import live  # needs numba-dpex, which one stack alone has

        # numba-dpex keeps a handle to the context for good, so it is never safe to destroy.
        self._is_ours = False
        live.call_kernel(self._queue, kernel, memory, scalars)

    def _make_queue(self, kind: str, device: Any) -> Any:
        if kind == "sycl":
            return dpctl.SyclQueue(self._sycl, device)
        name, place = f"{self.name}.queue", (self._handle, self._device_handle)
        if kind == "immediate-list":
            handle = native.immediate_list(name, *place, synchronous=False)
            self._cleanup.callback(native.destroy, "zeCommandListDestroy", name, handle)
        elif kind == "command-queue":
            handle = native.command_queue(name, *place)
            self._cleanup.callback(native.destroy, "zeCommandQueueDestroy", name, handle)
        else:
            raise ValueError(f"queue is sycl, command-queue or immediate-list, not {kind!r}")
        owners = (self._sycl.addressof_ref(), device.addressof_ref(), bridge.ownership("keep"))
        made = bridge.make("make_queue", handle, int(kind == "immediate-list"), *owners)
        queue = dpctl.SyclQueue(bridge.capsule(made, _QUEUE_CAPSULE))
        bridge.call("release_queue", made)
        return queue

    def _program(self, kernel: Kernel, layout: Layout) -> Program:
        key = (kernel, layout.dtype.name, len(layout.shape))
        if key not in self._programs:
            self._programs[key] = Program(self._queue, kernel, layout)
            self._cleanup.callback(self._programs[key].destroy)
        return self._programs[key]

    def _release_buffers(self) -> None:
        while self._buffers:
            self._buffers[-1].release()

    def _release(self) -> None:
        """All that is in the context goes first: under transfer it may end with its last handle."""
        self.wait()
        del self._queue
        self._cleanup.close()
        native.say(f"release {self.name}")
        del self._sycl
        if self._is_ours:
            native.destroy("zeContextDestroy", self.name, self._handle)
