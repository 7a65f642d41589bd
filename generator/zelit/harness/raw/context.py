"""A native context as one of its devices works in it, through one immediate list."""

import ctypes
import functools
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from zelit.harness import native
from zelit.harness.kernels import Kernel
from zelit.harness.layout import to_array
from zelit.harness.raw import launching
from zelit.harness.raw.event import RawEvent
from zelit.harness.raw.memory import Block, Data, Region, request
from zelit.resources import SUITES
from zelit.ze.abi import ABI
from zelit.ze.bindings import struct

_TYPES = {
    number: name.removeprefix("ZE_MEMORY_TYPE_").lower()
    for name, number in ABI.enums["ze_memory_type_t"].items()
}
_ELEMENT = "int32"


class RawContext:
    def __init__(
        self, name: str, handle: int, gpu: Callable[[int], int], device: int, cleanup: ExitStack
    ) -> None:
        """`gpu` gives the handle of the device with a number."""
        self.name = name
        self._handle, self._gpu, self._cleanup = handle, gpu, cleanup
        self._device, self._device_handle = device, gpu(device)
        self._kernels: dict[Kernel, int] = {}

    def on(self, device: int) -> "RawContext":
        """The same native context, on another of its devices."""
        return RawContext(self.name, self._handle, self._gpu, device, self._cleanup)

    def alloc_host(self, name: str, values: Any) -> Data:
        return Data(self, name, "host", to_array(values, _ELEMENT))

    def alloc_shared(self, name: str, values: Any) -> Data:
        return Data(self, name, "shared", to_array(values, _ELEMENT))

    def alloc_device(self, name: str, values: Any) -> Data:
        return Data(self, name, "device", to_array(values, _ELEMENT))

    def ballast(self, name: str, *, mib: int) -> Block:
        """Device memory that nothing has touched."""
        return Block(self, name, "device", mib << 20)

    def try_alloc(self, name: str, kind: str, *, size: int, alignment: int) -> None:
        """Ask for memory that may be refused. Of what is granted, say if it is aligned."""
        call_name, arguments = request(self, kind, size, alignment)
        native.expect(call_name, name, "app")
        if pointer := native.refused(call_name, *arguments):
            native.say(
                f"granted {name} {'misaligned' if pointer % (alignment or 1) else 'aligned'}"
            )
            native.destroy("zeMemFree", name, self._handle, pointer)

    def make_resident(self, memory: Block) -> None:
        where = (self._handle, self._device_handle)
        native.call("zeContextMakeMemoryResident", *where, memory._pointer, memory._size)

    def print_type(self, memory: Region, *, at: int = 0) -> None:
        """Put in the ledger what zeMemGetAllocProperties makes of the byte `at`."""
        answer = struct("ze_memory_allocation_properties_t")
        device = native.call("zeMemGetAllocProperties", self._handle, memory._address(at), answer)
        kind = _TYPES.get(answer.type, hex(answer.type))
        if kind in ("device", "shared"):
            kind += f" on=device{self._device}" if device == self._device_handle else " elsewhere"
        native.say(f"type {memory.name} at={at} in={self.name} is {kind}")

    def print_range(self, memory: Region, *, at: int = 0) -> None:
        """Likewise for zeMemGetAddressRange. A driver may round the size up."""
        if answer := native.refused("zeMemGetAddressRange", self._handle, memory._address(at)):
            base, size = (each or 0 for each in answer)
            extent = "whole" if size >= memory._size else f"of {size} bytes only"
            native.say(f"range {memory.name} at={at} base={base - memory._pointer:+} {extent}")

    def gate(self, name: str = "gate") -> RawEvent:
        return RawEvent(self, name)

    def submit(self, kernel: Kernel, *arguments: Any, after: RawEvent | None = None) -> RawEvent:
        """Launch `kernel` over the payload, and give the event `done`. Arrays come first."""
        arrays, scalars = arguments[: len(kernel.buffers)], arguments[len(kernel.buffers) :]
        if len(arguments) != len(kernel.buffers) + len(kernel.scalars):
            raise TypeError(f"{kernel.name} takes {len(kernel.buffers)} arrays, {kernel.scalars}")
        _require_alike(*arrays)
        values = [value for array in arrays for value in array._as_arguments()]
        values += map(ctypes.c_int32, scalars)
        handle = self._kernel(kernel)
        groups = launching.prepare(handle, values, arrays[0]._layout.shape[0])
        return self._append("done", "zeCommandListAppendLaunchKernel", handle, groups, after=after)

    def run(self, kernel: Kernel, *arguments: Any) -> None:
        self.submit(kernel, *arguments).wait()

    def copy(self, source: Data, target: Data, *, after: RawEvent | None = None) -> RawEvent:
        """Have this device copy the payload, so that the target's guards show an overrun."""
        _require_alike(source, target)
        layout = source._layout
        start, size = (n * layout.dtype.itemsize for n in (layout.guard_rows, layout.shape[0]))
        return self._copy("done", target._address(start), source._address(start), size, after)

    def touch(self, memory: Block) -> None:
        """Have this device fill all of it: a driver may commit only the pages that are used."""
        zeros = (memory._pointer, bytes(1), 1, memory._size)
        self._append("done", "zeCommandListAppendMemoryFill", *zeros, after=None).wait()

    def _copy(
        self, name: str, target: int, source: int, size: int, after: RawEvent | None = None
    ) -> RawEvent:
        return self._append(
            name, "zeCommandListAppendMemoryCopy", target, source, size, after=after
        )

    def _append(self, name: str, append: str, *arguments: Any, after: RawEvent | None) -> RawEvent:
        commands, done = self._list, RawEvent(self, name)
        waits = [after._handle] if after else []
        native.call(append, commands, *arguments, done._handle, len(waits), waits)
        self._cleanup.callback(done.wait)  # before anything that it uses goes
        return done

    @functools.cached_property
    def _list(self) -> int:
        name = f"{self.name}.list{self._device}"
        commands = native.immediate_list(name, self._handle, self._device_handle, synchronous=False)
        self._cleanup.callback(native.destroy, "zeCommandListDestroy", name, commands)
        self._cleanup.callback(
            native.call, "zeCommandListHostSynchronize", commands, native.FOREVER
        )
        return commands

    def _kernel(self, kernel: Kernel) -> int:
        if kernel not in self._kernels:
            spirv = (SUITES / "kernels" / f"{kernel.name}-{_ELEMENT}-1d.spv").read_bytes()
            source = struct("ze_module_desc_t", inputSize=len(spirv), pInputModule=spirv)
            name = f"{kernel.name}.module"
            native.expect("zeModuleCreate", name, "app")
            module, log = native.call("zeModuleCreate", self._handle, self._device_handle, source)
            self._cleanup.callback(native.destroy, "zeModuleDestroy", name, module)
            native.call("zeModuleBuildLogDestroy", log)
            entry = struct("ze_kernel_desc_t", pKernelName=kernel.name)
            handle = self._kernels[kernel] = native.create(
                "zeKernelCreate", kernel.name, module, entry
            )
            self._cleanup.callback(native.destroy, "zeKernelDestroy", kernel.name, handle)
        return self._kernels[kernel]


def _require_alike(*arrays: Data) -> None:
    if len({array._layout for array in arrays}) > 1:
        raise ValueError(f"{' and '.join(array.name for array in arrays)} differ in length")
