"""A case's context: it creates native objects, wraps them with SYCL, and takes work."""

from collections.abc import Sequence
from typing import Any

from zelit.errors import unknown
from zelit.harness import ledger
from zelit.harness.host_array import HostArray, Preparer
from zelit.harness.kernels import Kernel
from zelit.harness.layout import to_array
from zelit.harness.level_zero.commands import CommandList, CommandQueue
from zelit.harness.level_zero.module import Module
from zelit.harness.level_zero.objects import Object
from zelit.harness.sycl import bridge, large
from zelit.harness.sycl.buffer import Buffer
from zelit.harness.sycl.bundle import Bundle
from zelit.harness.sycl.context import SyclContext
from zelit.harness.sycl.device import Device
from zelit.harness.sycl.event import Awaitable, KeptEvent, NativeEvent, SyclEvent
from zelit.harness.sycl.handle import Made, wrap
from zelit.harness.sycl.image import NativeImage, SyclImage
from zelit.harness.sycl.memory import Allocation
from zelit.harness.sycl.queue import Queue, Submitter, property_bits

Shape = tuple[int, ...] | None


class Context(Submitter):
    def __init__(self, context: SyclContext) -> None:
        self.name, self.context, self.device = context.name, context, context.device

    @property
    def queue_pointer(self) -> int:
        return self.context.queue_pointer

    def release(self) -> None:
        """Drop the handle to the SYCL context now. What was made in it keeps it alive."""
        self.context.release()

    def copy_bytes(self, target: int, source: int, size: int) -> None:
        bridge.call("copy_bytes", self.queue_pointer, target, source, size)

    def host_array(self, name: str, values: Any) -> HostArray:
        context = self.context
        preparer = Preparer(
            lambda address, size: bridge.call("prepare_for_copy", address, size, context.pointer),
            lambda address: bridge.call("release_from_copy", address, context.pointer),
        )
        return HostArray(context.native, name, values, preparer)

    # Created with Level Zero.

    def alloc_host(
        self, name: str, values: Any, *, dtype: str = "int32", shape: Shape = None
    ) -> Allocation:
        return Allocation(self.context, name, "host", None, to_array(values, dtype, shape))

    def alloc_shared(
        self,
        name: str,
        values: Any,
        *,
        dtype: str = "int32",
        shape: Shape = None,
        with_device: bool = True,
        device: Device | None = None,
    ) -> Allocation:
        device = (device or self.device) if with_device else None
        return Allocation(self.context, name, "shared", device, to_array(values, dtype, shape))

    def alloc_device(
        self,
        name: str,
        values: Any,
        *,
        dtype: str = "int32",
        shape: Shape = None,
        device: Device | None = None,
    ) -> Allocation:
        payload = to_array(values, dtype, shape)
        return Allocation(self.context, name, "device", device or self.device, payload)

    def command_queue(self, name: str, *, device: Device | None = None) -> CommandQueue:
        return self.context.command_queue(name, device)

    def immediate_list(self, name: str, *, device: Device | None = None) -> CommandList:
        return self.context.immediate_list(name, device)

    def event(self, name: str) -> NativeEvent:
        return NativeEvent(self.context, name)

    def gate(self, name: str = "gate") -> KeptEvent:
        return KeptEvent(self.context, name).as_gate()

    def module(self, name: str, kernel: Kernel) -> Module:
        return Module.create(self.context.native, name, self.device.handle, kernel)

    def image(self, name: str, values: Any, *, shape: tuple[int, ...]) -> NativeImage:
        return NativeImage(self.context, name, values, shape)

    # Wrapped with SYCL.

    def make_buffer(
        self,
        memory: Allocation,
        *,
        ownership: str = "default",
        name: str = "buffer",
        available: Awaitable | None = None,
    ) -> Buffer:
        layout, after = memory.layout, available and available.pointer
        form = (layout.dtype.itemsize, len(layout.shape), bridge.sizes(layout.whole_shape))
        return Buffer(self._wrap("make_buffer", name, memory, ownership, after, *form), layout)

    def make_image(
        self,
        pixels: NativeImage,
        *,
        ownership: str = "default",
        name: str = "image",
        available: Awaitable | None = None,
    ) -> SyclImage:
        after = available and available.pointer
        form = (len(pixels.shape), bridge.sizes(pixels.shape[::-1]))
        return SyclImage(self._wrap("make_image", name, pixels, ownership, after, *form), pixels)

    def make_queue(
        self,
        commands: CommandList | CommandQueue,
        *,
        ownership: str = "default",
        name: str = "queue",
        device: Device | None = None,
        properties: Sequence[str] = (),
    ) -> Queue:
        target, bits = device or self.device, property_bits(properties)

        def make(code: int) -> int:
            return self.context.wrap_queue(commands, target, code, bits)

        return Queue(wrap(self.context, name, commands, ownership, make), target)

    def make_event(
        self, signal: Object, *, ownership: str = "default", name: str = "event"
    ) -> SyclEvent:
        return SyclEvent(self._wrap("make_event", name, signal, ownership))

    def make_bundle(
        self, code: Module, *, ownership: str = "default", name: str = "bundle"
    ) -> Bundle:
        return Bundle(self._wrap("make_bundle", name, code, ownership), code.signature)

    def _wrap(self, entry: str, name: str, native: Object, ownership: str, *rest: Any) -> Made:
        def make(code: int) -> int:
            return bridge.make(entry, native.handle, self.context.pointer, code, *rest)

        return wrap(self.context, name, native, ownership, make)

    # Created by the runtime.

    def new_queue(
        self, name: str = "queue", *, device: Device | None = None, properties: Sequence[str] = ()
    ) -> Queue:
        device, bits = device or self.device, property_bits(properties)
        pointer = bridge.make("new_queue", self.context.pointer, device.pointer, bits)
        return Queue(Made(self.context, name, pointer), device)

    def new_bundle(self, kernel: Kernel, name: str = "bundle") -> Bundle:
        binary = kernel.spirv()
        pointer = bridge.make("new_bundle", self.context.pointer, binary, len(binary))
        return Bundle(Made(self.context, name, pointer), kernel)

    def alloc_large(
        self, name: str, kind: str, *, through: str
    ) -> large.LargeUsm | large.LargeBuffer:
        if through == "usm":
            return large.LargeUsm(self, name, kind)
        if through == "buffer":
            return large.LargeBuffer(self, name, kind)
        raise unknown("way to large memory", through, ["usm", "buffer"])

    def try_size(self, name: str, kind: str, size: str) -> None:
        """Ask for USM. `size` is a word of `large.size_named`. The ledger has the answer."""
        ledger.say(f"answer {large.try_size(self, kind, size)} of={name}")

    def call_kernel(self, kernel: Kernel, memory: Allocation, *scalars: Any) -> None:
        """Compile and run the kernel's source with numba-dpex, straight on an allocation."""
        from zelit.harness.sycl import live  # needs numba-dpex, which one stack alone has

        # numba-dpex keeps a handle to the context for good, so it is never safe to destroy.
        self.context.native.is_ours = False
        live.call_kernel(self.context.dpctl_queue, kernel, memory, scalars)
