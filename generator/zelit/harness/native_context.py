"""The Level Zero half of a context: what the application creates in it with no help from SYCL."""

from contextlib import ExitStack
from typing import Any

from zelit.harness import module, native, queue
from zelit.harness.device import Device
from zelit.harness.event import NativeEvent
from zelit.harness.image import NativeImage
from zelit.harness.kernels import Kernel
from zelit.harness.layout import to_array
from zelit.harness.memory import Allocation
from zelit.harness.module import Module
from zelit.harness.ownership import Native

Shape = tuple[int, ...] | None


class NativeContext:
    _native: Native

    def __init__(self, name: str, devices: list[Device]) -> None:
        self.name = name
        self._devices = devices
        self._device = devices[0]
        self._cleanup = ExitStack()  # of what the harness made in it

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
        device: Device | None = None,
    ) -> Allocation:
        device = (device or self._device) if with_device else None
        return Allocation(self, name, "Shared", device, to_array(values, dtype, shape))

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
        return Allocation(self, name, "Device", device or self._device, payload)

    def command_queue(self, name: str, *, device: Device | None = None) -> Native:
        handle = native.command_queue(name, self._handle, (device or self._device)._handle)
        return Native(name, handle, queue.QUEUE_DESTROYER)

    def immediate_list(self, name: str, *, device: Device | None = None) -> Native:
        """An in-order one, as rule S16 wants."""
        place = (self._handle, (device or self._device)._handle)
        handle = native.immediate_list(name, *place, synchronous=False, in_order=True)
        return Native(name, handle, queue.LIST_DESTROYER)

    def event(self, name: str) -> NativeEvent:
        return NativeEvent(self, name)

    def module(self, name: str, kernel: Kernel) -> Module:
        return module.create(self, name, kernel)

    def image(self, name: str, values: Any, *, shape: tuple[int, ...]) -> NativeImage:
        return NativeImage(self, name, values, shape)

    @property
    def _pointer(self) -> int:
        """To the sycl::context, which a gate needs."""
        raise NotImplementedError

    @property
    def _handle(self) -> int:
        return self._native._handle

    def _list(
        self, name: str, cleanup: ExitStack, *, synchronous: bool, device: Device | None = None
    ) -> int:
        place = (self._handle, (device or self._device)._handle)
        commands = native.immediate_list(name, *place, synchronous=synchronous)
        cleanup.callback(native.destroy, queue.LIST_DESTROYER, name, commands)
        return commands

    def _copy(self, name: str, target: int, source: int, size: int, device: Device | None) -> None:
        with ExitStack() as cleanup:
            commands = self._list(f"{name}.list", cleanup, synchronous=True, device=device)
            copy = (target, source, size, None, 0, None)
            native.call("zeCommandListAppendMemoryCopy", commands, *copy)
