"""Finding the GPUs, and asking what they can do. The probe uses this too, so it needs no numpy."""

from typing import Any

from zelit.harness.native import call, loader
from zelit.ze.bindings import constant, struct

FREE_POLICIES = {
    "immediate": 0,
    "blocking": constant("ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE"),
    "deferred": constant("ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE"),
}


def query(call_name: str, handle: int, struct_name: str, **fields: Any) -> Any:
    answer = struct(struct_name, **fields)
    call(call_name, handle, answer)
    return answer


def properties(device: int) -> Any:
    return query("zeDeviceGetProperties", device, "ze_device_properties_t")


def reaches(device: int, peer: int) -> bool:
    return device != peer and bool(call("zeDeviceCanAccessPeer", device, peer))


def has_images(device: int) -> bool:
    limits = query("zeDeviceGetImageProperties", device, "ze_device_image_properties_t")
    return bool(limits.maxImageDims1D)  # 0 stands for no support


def free_policies(driver: int) -> list[str]:
    """Those that zeMemFreeExt takes: none without the extension, and else immediate at least."""
    extensions = loader().list("zeDriverGetExtensionProperties", driver)
    if not any(each.name == b"ZE_extension_memory_free_policies" for each in extensions):
        return []
    advertised = struct("ze_driver_memory_free_ext_properties_t")
    query("zeDriverGetProperties", driver, "ze_driver_properties_t", pNext=advertised)
    return [name for name, flag in FREE_POLICIES.items() if advertised.freePolicies & flag == flag]
