"""Raw Level Zero, with no SYCL in the process. The work keeps to the calls of API 1.0."""

import ctypes
from contextlib import ExitStack
from typing import Any

from zelit.harness import kernels
from zelit.harness.level_zero import sysman
from zelit.harness.level_zero.calls import call, loader
from zelit.harness.level_zero.commands import CommandList, CommandQueue
from zelit.harness.level_zero.devices import by_driver, driver_version, properties, reaches, uuid
from zelit.harness.level_zero.memory import Memory
from zelit.harness.level_zero.module import build_kernel
from zelit.harness.level_zero.objects import Context
from zelit.harness.probe import api
from zelit.harness.probe.plan import UnsupportedError
from zelit.ze.bindings import ZeError, constant, struct


class RawApi:
    def __init__(self) -> None:
        sysman.prepare()
        self._cleanup = ExitStack()
        found = by_driver()
        self._drivers = {device: driver for driver, gpus in found.items() for device in gpus}
        self.groups = list(found.values())

    def describe(self) -> dict[str, Any]:
        return {
            "gpus": [_describe(each, self._drivers[each], g) for g in self.groups for each in g]
        }

    def open(self, devices: list[int]) -> list["RawGpu"]:
        context = Context.create("context", self._drivers[devices[0]], self._cleanup)
        return [RawGpu(context, device, devices) for device in devices]

    def close(self) -> None:
        self._cleanup.close()


class RawGpu:
    def __init__(self, context: Context, device: int, group: list[int]) -> None:
        self.device, self._context, self._group = device, context, group
        self._queue = context.adopt(CommandQueue.create(context, "queue", device, mode="DEFAULT"))
        self._list = context.adopt(CommandList.regular(context, "list", device))

    def allocate(self, size: int) -> int:
        """As the adapters do it: resident on its own GPU, and on each that can reach it."""
        context = self._context
        memory = context.adopt(Memory(context, "memory", "device", size, self.device, alignment=0))
        peers = [each for each in self._group if reaches(each, self.device)]
        for device in (self.device, *peers):
            memory.make_resident(context, device)
        return memory.handle

    def write(self, memory: int, data: bytes) -> None:
        self.copy(memory, ctypes.create_string_buffer(data), len(data))

    def read(self, memory: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.copy(data, memory, size)
        return data.raw

    def copy(self, target: Any, source: Any, size: int) -> None:
        self._execute("zeCommandListAppendMemoryCopy", target, source, size)

    def affine(self, memory: int, count: int, scale: int, shift: int) -> None:
        kernel = build_kernel(self._context, self.device, kernels.affine)
        arguments = api.affine_arguments(ctypes.c_void_p(memory), count, scale, shift)
        groups = kernel.prepare(arguments, count)
        self._execute("zeCommandListAppendLaunchKernel", kernel.handle, groups)

    def reaches(self, peer: "RawGpu") -> bool:
        return reaches(self.device, peer.device)

    def free_memory(self) -> int:
        try:
            return sysman.free_memory(sysman.modules_of(uuid(self.device)))
        except sysman.LackError as lack:
            raise UnsupportedError(str(lack)) from lack

    def free_memory_cap(self) -> int | None:
        return None

    def _execute(self, call_name: str, *arguments: Any) -> None:
        self._list.append(call_name, *arguments)
        self._queue.run(self._list)


def _describe(device: int, driver: int, group: list[int]) -> dict[str, Any]:
    core = properties(device)
    modules = loader().list("zeDeviceGetMemoryProperties", device)
    return {
        "name": core.name.decode(errors="replace"),
        "uuid": uuid(device),
        "pci_id": f"{core.vendorId:04x}:{core.deviceId:04x}",
        "address": _address(device),
        "integrated": bool(core.flags & constant("ZE_DEVICE_PROPERTY_FLAG_INTEGRATED")),
        "memory": sum(module.totalSize for module in modules),
        "driver_version": driver_version(driver),
        "siblings": len(group) - 1,
        "peers": sum(reaches(device, each) for each in group),
    }


def _address(device: int) -> str | None:
    pci = struct("ze_pci_ext_properties_t")
    try:
        call("zeDevicePciGetPropertiesExt", device, pci)
    except ZeError:  # an extension
        return None
    at = pci.address
    return f"{at.domain:04x}:{at.bus:02x}:{at.device:02x}.{at.function:x}"
