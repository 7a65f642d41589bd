"""Raw Level Zero, with no SYCL in the process. The work keeps to the calls of API 1.0."""

import ctypes
from contextlib import ExitStack
from typing import Any

from zelit.harness.arms import api
from zelit.harness.arms.plan import UnsupportedError
from zelit.harness.native import FOREVER, call, loader
from zelit.harness.raw import launching, sysman
from zelit.harness.raw.devices import by_driver, properties, reaches, uuid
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
        context = call("zeContextCreate", self._drivers[devices[0]], struct("ze_context_desc_t"))
        self._cleanup.callback(call, "zeContextDestroy", context)
        return [RawGpu(context, device, devices, self._cleanup) for device in devices]

    def close(self) -> None:
        self._cleanup.close()


class RawGpu:
    def __init__(self, context: int, device: int, group: list[int], cleanup: ExitStack) -> None:
        self._context, self._device, self._group, self._cleanup = context, device, group, cleanup
        engines = loader().list("zeDeviceGetCommandQueueGroupProperties", device)
        compute = constant("ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE")
        ordinal = [bool(engine.flags & compute) for engine in engines].index(True)
        queue = struct("ze_command_queue_desc_t", ordinal=ordinal)
        commands = struct("ze_command_list_desc_t", commandQueueGroupOrdinal=ordinal)
        self._queue = self._create("zeCommandQueue", context, device, queue)
        self._list = self._create("zeCommandList", context, device, commands)

    def allocate(self, size: int) -> int:
        """As the adapters do it: resident on its own GPU, and on each that can reach it."""
        description = struct("ze_device_mem_alloc_desc_t")
        memory: int = call("zeMemAllocDevice", self._context, description, size, 0, self._device)
        self._cleanup.callback(call, "zeMemFree", self._context, memory)
        peers = [each for each in self._group if reaches(each, self._device)]
        for device in (self._device, *peers):
            call("zeContextMakeMemoryResident", self._context, device, memory, size)
        return memory

    def write(self, memory: int, data: bytes) -> None:
        self.copy(memory, ctypes.create_string_buffer(data), len(data))

    def read(self, memory: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.copy(data, memory, size)
        return data.raw

    def copy(self, target: Any, source: Any, size: int) -> None:
        self._execute("zeCommandListAppendMemoryCopy", target, source, size)

    def affine(self, memory: int, count: int, scale: int, shift: int) -> None:
        binary = api.spirv()
        description = struct("ze_module_desc_t", inputSize=len(binary), pInputModule=binary)
        module, log = call("zeModuleCreate", self._context, self._device, description)
        self._cleanup.callback(call, "zeModuleDestroy", module)
        call("zeModuleBuildLogDestroy", log)
        name = struct("ze_kernel_desc_t", pKernelName=api.KERNEL_NAME)
        kernel = self._create("zeKernel", module, name)
        arguments = api.kernel_arguments(ctypes.c_void_p(memory), count, scale, shift)
        groups = launching.prepare(kernel, arguments, count)
        self._execute("zeCommandListAppendLaunchKernel", kernel, groups)

    def reaches(self, peer: "RawGpu") -> bool:
        return reaches(self._device, peer._device)

    def free_memory(self) -> int:
        try:
            return sysman.free_memory(sysman.modules_of(uuid(self._device)))
        except sysman.LackError as lack:
            raise UnsupportedError(str(lack)) from lack

    def _create(self, kind: str, *arguments: Any) -> int:
        handle: int = call(f"{kind}Create", *arguments)
        self._cleanup.callback(call, f"{kind}Destroy", handle)
        return handle

    def _execute(self, append: str, *arguments: Any) -> None:
        call(append, self._list, *arguments, None, 0, None)
        call("zeCommandListClose", self._list)
        call("zeCommandQueueExecuteCommandLists", self._queue, 1, [self._list], None)
        call("zeCommandQueueSynchronize", self._queue, FOREVER)
        call("zeCommandListReset", self._list)


def _describe(device: int, driver: int, group: list[int]) -> dict[str, Any]:
    core, of_driver = properties(device), struct("ze_driver_properties_t")
    call("zeDriverGetProperties", driver, of_driver)
    version = of_driver.driverVersion
    modules = loader().list("zeDeviceGetMemoryProperties", device)
    return {
        "name": core.name.decode(errors="replace"),
        "uuid": uuid(device),
        "pci_id": f"{core.vendorId:04x}:{core.deviceId:04x}",
        "address": _address(device),
        "integrated": bool(core.flags & constant("ZE_DEVICE_PROPERTY_FLAG_INTEGRATED")),
        "memory": sum(module.totalSize for module in modules),
        "driver_version": f"{version >> 24}.{version >> 16 & 0xFF}.{version & 0xFFFF}",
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
