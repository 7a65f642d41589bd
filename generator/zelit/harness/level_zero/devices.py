"""Finding the GPUs, and asking what they can do."""

import ctypes
import os
from typing import Any

from zelit.harness.level_zero.calls import call, loader, query
from zelit.ze.bindings import ZeError, constant, struct

CHOICE = "ZELIT_GPUS"  # the UUIDs of the GPUs that SYCL lists, in its order

_ZEL_HANDLE_DRIVER = 0

FREE_POLICIES = {
    "immediate": 0,
    "blocking": constant("ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE"),
    "deferred": constant("ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE"),
}


class NoDeviceError(IndexError):
    """Level Zero lists too few GPUs, as it may if its driver ran out of memory as it started."""


def properties(device: int) -> Any:
    return query("zeDeviceGetProperties", device, "ze_device_properties_t")


def uuid(device: int) -> str:
    return bytes(properties(device).uuid.id).hex()


def by_driver() -> dict[int, list[int]]:
    """Start Level Zero, and list the GPUs of each driver that has one."""
    call("zeInit", constant("ZE_INIT_FLAG_GPU_ONLY"))
    gpu = constant("ZE_DEVICE_TYPE_GPU")
    found = {
        driver: [d for d in loader().list("zeDeviceGet", driver) if properties(d).type == gpu]
        for driver in loader().list("zeDriverGet")
    }
    return {driver: gpus for driver, gpus in found.items() if gpus}


def chosen() -> tuple[int, list[int]]:
    """The driver and the GPUs of the SYCL cases: Level Zero ignores ONEAPI_DEVICE_SELECTOR."""
    wanted = os.environ.get(CHOICE, "").split()
    for driver, gpus in by_driver().items():
        if not wanted:
            return driver, gpus
        known = {uuid(gpu): gpu for gpu in gpus}
        if not known.keys() >= set(wanted):
            tiles = [tile for gpu in gpus for tile in loader().list("zeDeviceGetSubDevices", gpu)]
            known = {uuid(tile): tile for tile in tiles} | known
        if known.keys() >= set(wanted):
            return driver, [known[each] for each in wanted]
    raise NoDeviceError(f"Level Zero lists no GPU{f' for {CHOICE}' if wanted else ''}")


def driver_version(driver: int) -> str:
    """As SYCL gives it. Intel's `driverVersion` always starts 1.3, so its extension is asked."""
    try:
        address = call(
            "zeDriverGetExtensionFunctionAddress", driver, "zeIntelGetDriverVersionString"
        )
    except ZeError:
        packed = query("zeDriverGetProperties", driver, "ze_driver_properties_t").driverVersion
        return f"{packed >> 24}.{packed >> 16 & 0xFF}.{packed & 0xFFFF}"
    text = ctypes.create_string_buffer(64)
    size = ctypes.c_size_t(len(text) - 1)
    ctypes.CFUNCTYPE(ctypes.c_uint32, *[ctypes.c_void_p] * 3)(address)(
        own_handle(driver), text, ctypes.byref(size)
    )
    return text.value.decode(errors="replace")


def own_handle(driver: int) -> int:
    """For a function that is the driver's own, which can't take what the loader has wrapped."""
    own = ctypes.c_void_p()
    translate = ctypes.CDLL("libze_loader.so.1").zelLoaderTranslateHandle
    translate(_ZEL_HANDLE_DRIVER, ctypes.c_void_p(driver), ctypes.byref(own))
    return own.value or 0


def captures_graphs(driver: int, device: int) -> bool:
    """The driver, the device and the loader must all have the extension."""
    if not has_extension(driver, "ZE_extension_record_replay_graph"):
        return False
    graphs = struct("ze_record_replay_graph_ext_properties_t")
    query("zeDeviceGetProperties", device, "ze_device_properties_t", pNext=graphs)
    return bool(graphs.graphFlags) and hasattr(ctypes.CDLL("libze_loader.so.1"), "zeGraphCreateExt")


def reaches(device: int, peer: int) -> bool:
    return device != peer and bool(call("zeDeviceCanAccessPeer", device, peer))


def has_images(device: int) -> bool:
    limits = query("zeDeviceGetImageProperties", device, "ze_device_image_properties_t")
    return bool(limits.maxImageDims1D)  # 0 stands for no support


def has_ipc_memory(driver: int) -> bool:
    flags = query("zeDriverGetIpcProperties", driver, "ze_driver_ipc_properties_t").flags
    return bool(flags & constant("ZE_IPC_PROPERTY_FLAG_MEMORY"))


def has_virtual_memory(driver: int, device: int) -> bool:
    """No property tells, so it is asked for its page size."""
    context = call("zeContextCreate", driver, struct("ze_context_desc_t"))
    try:
        return bool(call("zeVirtualMemQueryPageSize", context, device, 1))
    finally:
        call("zeContextDestroy", context)


def memory_size(device: int) -> int:
    return sum(each.totalSize for each in loader().list("zeDeviceGetMemoryProperties", device))


def has_extension(driver: int, name: str) -> bool:
    extensions = loader().list("zeDriverGetExtensionProperties", driver)
    return any(each.name == name.encode() for each in extensions)


def free_policies(driver: int) -> list[str]:
    """Those that zeMemFreeExt takes: none without the extension, and else immediate at least."""
    if not has_extension(driver, "ZE_extension_memory_free_policies"):
        return []
    advertised = struct("ze_driver_memory_free_ext_properties_t")
    query("zeDriverGetProperties", driver, "ze_driver_properties_t", pNext=advertised)
    return [name for name, flag in FREE_POLICIES.items() if advertised.freePolicies & flag == flag]
