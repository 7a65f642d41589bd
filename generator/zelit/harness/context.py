"""A SYCL context with one queue on its first device, and the SYCL objects made in it."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import dpctl

from zelit.harness import bridge, module, native, queue
from zelit.harness.buffer import Buffer
from zelit.harness.device import Device
from zelit.harness.event import Awaitable, Event, SyclEvent
from zelit.harness.handle import Handle
from zelit.harness.image import Image, NativeImage
from zelit.harness.kernels import Kernel
from zelit.harness.layout import Layout
from zelit.harness.memory import Allocation
from zelit.harness.module import Bundle, Module
from zelit.harness.native_context import NativeContext
from zelit.harness.ownership import Custody, Native
from zelit.harness.program import Program
from zelit.harness.queue import Queue, Submitter
from zelit.trace import markers
from zelit.ze.bindings import struct

_CONTEXT_CAPSULE, _QUEUE_CAPSULE = b"SyclContextRef", b"SyclQueueRef"


class Context(NativeContext, Submitter):
    def __init__(
        self, name: str, devices: list[Device], ownership: str | None, queue: str, made_by: str
    ) -> None:
        super().__init__(name, devices)
        self._context = self
        self._handles: list[Handle] = []
        self._programs: dict[tuple[Kernel, str, int, str], Program] = {}
        self._custody: Custody | None = None
        if made_by == "app":
            self._sycl = self._wrap_new(ownership)
        elif made_by == "runtime":
            self._sycl = self._have_made()
            handle = bridge.make("native_context", self._pointer)
            markers.write(markers.NATIVE, f"context {handle:#x} {name}")
            self._native = Native(name, handle, "zeContextDestroy", is_ours=False)
        else:
            raise ValueError(f"a context is made by the app or the runtime, not by {made_by!r}")
        self._queue = self._own_queue(queue)

    def gate(self, name: str = "gate") -> Event:
        return Event(self, name)

    def make_buffer(
        self,
        memory: Allocation,
        *,
        ownership: str = "default",
        name: str = "buffer",
        available: Awaitable | None = None,
    ) -> Buffer:
        layout, after = memory._layout, available and available._live
        form = (layout.dtype.itemsize, len(layout.shape), bridge.sizes(layout.whole_shape))

        def make(code: int) -> int:
            return bridge.make("make_buffer", memory._pointer, self._pointer, code, after, *form)

        buffer = Buffer._wrapping(self, name, memory, ownership, make)
        buffer._layout = layout
        return buffer

    def make_image(
        self,
        pixels: NativeImage,
        *,
        ownership: str = "default",
        name: str = "image",
        available: Awaitable | None = None,
    ) -> Image:
        shape, after = pixels._shape, available and available._live
        form = (len(shape), bridge.sizes(shape[::-1]))

        def make(code: int) -> int:
            return bridge.make("make_image", pixels._handle, self._pointer, code, after, *form)

        image = Image._wrapping(self, name, pixels, ownership, make)
        image._layout = pixels._layout._replace(shape=shape)
        return image

    def make_queue(
        self,
        commands: Native,
        *,
        ownership: str = "default",
        name: str = "queue",
        device: Device | None = None,
        properties: Sequence[str] = (),
    ) -> Queue:
        target = device or self._device

        def make(code: int) -> int:
            return self._make_queue(commands, target, code, properties)

        made = Queue._wrapping(self, name, commands, ownership, make)
        made._device = target
        return made

    def make_event(
        self, signal: Native, *, ownership: str = "default", name: str = "event"
    ) -> SyclEvent:
        def make(code: int) -> int:
            return bridge.make("make_event", signal._handle, self._pointer, code)

        return SyclEvent._wrapping(self, name, signal, ownership, make)

    def make_bundle(
        self, code: Module, *, ownership: str = "default", name: str = "bundle"
    ) -> Bundle:
        def make(number: int) -> int:
            return bridge.make("make_bundle", code._handle, self._pointer, number)

        bundle = Bundle._wrapping(self, name, code, ownership, make)
        bundle._signature = code._signature
        return bundle

    def new_queue(
        self, name: str = "queue", *, device: Device | None = None, properties: Sequence[str] = ()
    ) -> Queue:
        device, bits = device or self._device, queue.property_bits(properties)
        made = Queue(self, name, bridge.make("new_queue", self._pointer, device._pointer, bits))
        made._device = device
        return made

    def new_bundle(self, kernel: Kernel, name: str = "bundle") -> Bundle:
        return module.build(self, name, kernel)

    def call_kernel(self, kernel: Kernel, memory: Allocation, *scalars: Any) -> None:
        """Compile and run the kernel's source with numba-dpex, straight on an allocation."""
        from zelit.harness import live  # needs numba-dpex, which one stack alone has

        # numba-dpex keeps a handle to the context for good, so it is never safe to destroy.
        self._native._is_ours = False
        live.call_kernel(self._queue, kernel, memory, scalars)

    def release(self) -> None:
        """Drop the handle to the SYCL context now. What was made in it keeps it alive."""
        if self._programs:
            raise RuntimeError(f"dpctl's kernels hold {self.name}: use make_bundle's instead")
        self._drop_queue()
        self._drop_handle()

    @property
    def _pointer(self) -> int:
        if self._sycl is None:
            raise RuntimeError(f"{self.name} was released already")
        return int(self._sycl.addressof_ref())

    @property
    def _queue_pointer(self) -> int:
        if self._queue is None:
            raise RuntimeError(f"{self.name} was released already")
        return int(self._queue.addressof_ref())

    def _wrap_new(self, ownership: str | None) -> Any:
        """dpctl's own contexts won't do: with one GPU, they can all be the driver's default one."""
        description = struct("ze_context_desc_t")
        handle = native.create("zeContextCreate", self.name, self._device._driver, description)
        self._native = Native(self.name, handle, "zeContextDestroy")
        devices = bridge.sizes([device._pointer for device in self._devices])
        # One whose ownership the case doesn't state is scaffolding, and takes no fault.
        self._custody = Custody(self._native, ownership, handles=1) if ownership else None
        keeping = nullcontext(bridge.ownership("keep"))
        with self._custody.wrapping(self.name) if self._custody else keeping as code:
            made = bridge.make("make_context", handle, len(devices), devices, code)
        context = dpctl.SyclContext(bridge.capsule(made, _CONTEXT_CAPSULE))
        bridge.call("release_context", made)
        return context

    def _have_made(self) -> Any:
        return dpctl.SyclContext([device._sycl for device in self._devices])

    def _own_queue(self, kind: str) -> Any:
        if kind == "sycl":
            return dpctl.SyclQueue(self._sycl, self._device._sycl)
        if kind not in ("immediate-list", "command-queue"):
            raise ValueError(f"queue is sycl, command-queue or immediate-list, not {kind!r}")
        create = self.immediate_list if kind == "immediate-list" else self.command_queue
        commands = create(f"{self.name}.queue")
        self._cleanup.callback(commands.destroy)
        made = self._make_queue(commands, self._device, bridge.ownership("keep"), ())
        own = dpctl.SyclQueue(bridge.capsule(made, _QUEUE_CAPSULE))
        bridge.call("release_queue", made)
        return own

    def _make_queue(
        self, commands: Native, device: Device, ownership: int, properties: Sequence[str]
    ) -> int:
        kind, bits = int(queue.is_immediate(commands)), queue.property_bits(properties)
        owners = (self._pointer, device._pointer, ownership)
        return bridge.make("make_queue", commands._handle, kind, *owners, bits)

    def _program(self, kernel: Kernel, layout: Layout, device: Device | None = None) -> Program:
        """A module is built for one device."""
        device = device or self._device
        key = (kernel, layout.dtype.name, len(layout.shape), device.name)
        if key not in self._programs:
            if self._queue is None:
                raise RuntimeError(f"{self.name} was released already")
            is_first = device.name == self._device.name
            builder = self._queue if is_first else dpctl.SyclQueue(self._sycl, device._sycl)
            self._programs[key] = Program(builder, kernel, layout)
            self._cleanup.callback(self._programs[key].destroy)
        return self._programs[key]

    def _release_handles(self) -> None:
        while self._handles:
            self._handles[-1].release()

    def _drop_queue(self) -> None:
        self.wait()
        self._queue = None

    def _drop_handle(self) -> None:
        native.say(f"release {self.name}")
        with self._custody.releasing() if self._custody else nullcontext():
            self._sycl = None

    def _release(self) -> None:
        """All that is in the context goes first: under transfer it may end with its last handle."""
        if self._queue is not None:
            self._drop_queue()
        self._cleanup.close()
        if self._sycl is not None:
            self._drop_handle()
        if self._native._is_ours:
            self._native.destroy()
