"""A sycl::context with a queue on its first device, and the order in which all in it ends."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, ClassVar, Protocol

import dpctl

from zelit.harness import ledger
from zelit.harness.kernels import Kernel
from zelit.harness.layout import Layout
from zelit.harness.level_zero.commands import CommandList, CommandQueue
from zelit.harness.level_zero.objects import Context
from zelit.harness.sycl import bridge
from zelit.harness.sycl.device import Device
from zelit.harness.sycl.ownership import Ownership
from zelit.harness.sycl.program import Program

_CONTEXT_CAPSULE, _QUEUE_CAPSULE = b"SyclContextRef", b"SyclQueueRef"


class Held(Protocol):
    """A handle to a SYCL object in the context."""

    KIND: ClassVar[str]

    @property
    def pointer(self) -> int: ...
    def release(self) -> None: ...


class SyclContext:
    def __init__(
        self,
        native: Context,
        devices: list[Device],
        dpctl_context: Any,
        ownership: Ownership | None = None,
    ) -> None:
        self.name, self.native = native.name, native
        self.devices, self.device = devices, devices[0]
        self.handles: list[Held] = []
        self._dpctl, self._ownership = dpctl_context, ownership
        self._queue: Any = None
        self._programs: dict[tuple[Kernel, str, int, str, str], Program] = {}
        self._building = threading.Lock()

    @classmethod
    def wrap_new(cls, name: str, devices: list[Device], stated: str | None) -> "SyclContext":
        """dpctl's own contexts won't do: with one GPU, they can all be the driver's default one."""
        native = Context.create(name, devices[0].driver)
        members = bridge.sizes([device.pointer for device in devices])
        # One whose ownership the case doesn't state is scaffolding, and takes no fault.
        ownership = Ownership(native, stated) if stated else None
        with ownership.wrapping(name) if ownership else nullcontext(bridge.KEEP) as code:
            made = bridge.make("make_context", native.handle, len(members), members, code)
        wrapper = dpctl.SyclContext(bridge.capsule(made, _CONTEXT_CAPSULE))
        bridge.call("release_context", made)
        return cls(native, devices, wrapper, ownership)

    @classmethod
    def of_runtime(cls, name: str, devices: list[Device], dpctl_context: Any) -> "SyclContext":
        handle = bridge.make("native_context", dpctl_context.addressof_ref())
        ledger.identify("context", handle, name)
        return cls(Context(name, handle, devices[0].driver, is_ours=False), devices, dpctl_context)

    def open_queue(self, kind: str) -> None:
        """Make its own queue: dpctl's, or one that wraps a native queue or list."""
        creators: dict[str, Callable[[str], CommandList | CommandQueue]] = {
            "command-queue": self.command_queue,
            "immediate-list": self.immediate_list,
        }
        if kind == "sycl":
            self._queue = dpctl.SyclQueue(self.dpctl, self.device.dpctl)
        elif kind in creators:
            commands = self.native.adopt(creators[kind](f"{self.name}.queue"))
            made = self.wrap_queue(commands, self.device, bridge.KEEP, 0)
            self._queue = as_dpctl_queue(made)
            bridge.call("release_queue", made)
        else:
            raise ValueError(f"queue is sycl, command-queue or immediate-list, not {kind!r}")

    @property
    def dpctl(self) -> Any:
        return self._unless_released(self._dpctl)

    @property
    def dpctl_queue(self) -> Any:
        return self._unless_released(self._queue)

    @property
    def pointer(self) -> int:
        return int(self.dpctl.addressof_ref())

    @property
    def queue_pointer(self) -> int:
        return int(self.dpctl_queue.addressof_ref())

    def command_queue(self, name: str, device: Device | None = None) -> CommandQueue:
        return CommandQueue.create(self.native, name, (device or self.device).handle)

    def immediate_list(self, name: str, device: Device | None = None) -> CommandList:
        """An in-order one, as rule S16 wants."""
        handle = (device or self.device).handle
        return CommandList.immediate(self.native, name, handle, in_order=True)

    def wrap_queue(
        self, commands: CommandList | CommandQueue, device: Device, ownership: int, properties: int
    ) -> int:
        """A pointer to the sycl::queue that make_queue gives."""
        native = (commands.handle, int(isinstance(commands, CommandList)))
        owners = (self.pointer, device.pointer, ownership)
        return bridge.make("make_queue", *native, *owners, properties)

    def dpctl_kernel(self, kernel: Kernel, layout: Layout, device: Device) -> Any:
        """Built on first use, for one element type, number of dimensions and device."""
        flags = self.native.build_flags
        key = (kernel, layout.dtype.name, len(layout.shape), device.name, flags)
        with self._building:
            if key not in self._programs:
                is_first = device.name == self.device.name
                queue = self.dpctl_queue if is_first else dpctl.SyclQueue(self.dpctl, device.dpctl)
                self._programs[key] = Program(queue, kernel, layout, flags)
                self.native.cleanup.callback(self._programs[key].destroy)
        return self._programs[key].kernel

    def release(self) -> None:
        """Drop the handle to the SYCL context now. What was made in it keeps it alive."""
        if self._programs:
            raise RuntimeError(f"dpctl's kernels hold {self.name}: use make_bundle's instead")
        self.drop_queue()
        self._drop_handle()

    def release_handles(self) -> None:
        while self.handles:
            self.handles[-1].release()

    def drop_queue(self) -> None:
        if self._queue is not None:
            bridge.call("wait", self.queue_pointer)
            self._queue = None

    def release_at_exit(self) -> None:
        """Leave it, its queue and its handles to C++'s static destructors."""
        own = {"queue": self.queue_pointer, "context": self.pointer}
        held = [(handle.KIND, handle.pointer) for handle in reversed(self.handles)]
        held += [(kind, bridge.make(f"copy_{kind}", pointer)) for kind, pointer in own.items()]
        for kind, pointer in held:
            bridge.call("release_at_exit", bridge.entry(f"release_{kind}"), pointer)

    def close(self) -> None:
        """All that is in the context goes first: under transfer it may end with its last handle."""
        self.drop_queue()
        self.native.cleanup.close()
        if self._dpctl is not None:
            self._drop_handle()
        if self.native.is_ours:
            self.native.destroy()

    def _unless_released(self, dpctl_object: Any) -> Any:
        if dpctl_object is None:
            raise RuntimeError(f"{self.name} was released already")
        return dpctl_object

    def _drop_handle(self) -> None:
        ledger.say(f"release {self.name}")
        with self._ownership.releasing() if self._ownership else nullcontext():
            self._dpctl = None


def as_dpctl_queue(pointer: int) -> Any:
    """dpctl's copy of a sycl::queue."""
    return dpctl.SyclQueue(bridge.capsule(pointer, _QUEUE_CAPSULE))
