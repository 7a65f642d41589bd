"""Write to the file named what is really loaded, and what Level Zero says the devices can do."""

import json
import mmap
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from zelit.harness import case, extensions, kernels
from zelit.harness.level_zero import devices, gates
from zelit.harness.level_zero.calls import loader, query
from zelit.harness.sycl import bridge
from zelit.ze.bindings import ZeError, constant

_LIBRARIES = re.compile(
    r"/lib(sycl|ur_loader|ur_adapter_level_zero|pi_level_zero|umf|ze|igc|igdfcl|igdgmm|intelocl)"
    r"[^/]*\.so[^/]*$"
)


def _handle(device: Any) -> int:
    return bridge.make("native_device", device.addressof_ref())


def _describe(device: Any) -> dict[str, Any]:
    handle = _handle(device)
    core = devices.properties(handle)
    module = query("zeDeviceGetModuleProperties", handle, "ze_device_module_properties_t")
    access = query(
        "zeDeviceGetMemoryAccessProperties", handle, "ze_device_memory_access_properties_t"
    )
    read_write = constant("ZE_MEMORY_ACCESS_CAP_FLAG_RW")
    integrated = core.flags & constant("ZE_DEVICE_PROPERTY_FLAG_INTEGRATED")
    features = {
        "integrated": integrated,
        "discrete": not integrated,
        "host-usm": access.hostAllocCapabilities & read_write,
        "device-usm": access.deviceAllocCapabilities & read_write,
        "shared-usm": access.sharedSingleDeviceAllocCapabilities & read_write,
        "fp64": module.flags & constant("ZE_DEVICE_MODULE_FLAG_FP64"),
    }
    return {
        "name": core.name.decode(errors="replace"),
        "pci_id": f"{core.vendorId:04x}:{core.deviceId:04x}",
        "driver_version": device.driver_version.rstrip("\0"),
        "features": [feature for feature, present in features.items() if present],
    }


def _abilities(used: list[Any]) -> list[str]:
    """What a few cases need of the devices that they use. No profile varies with these."""
    handles = list(map(_handle, used))
    first, last = handles[0], handles[-1]
    driver = bridge.make("native_driver", used[0].addressof_ref())
    questions: dict[str, Callable[[], object]] = {
        "images": lambda: all(map(devices.has_images, handles)),
        "sub-devices": lambda: loader().list("zeDeviceGetSubDevices", first),
        "peer-access": lambda: devices.reaches(first, last) and devices.reaches(last, first),
        "independent-gates": lambda: gates.are_independent(driver, first),
        "immediate-free": lambda: "immediate" in devices.free_policies(driver),
        "blocking-free": lambda: "blocking" in devices.free_policies(driver),
        "deferred-free": lambda: "deferred" in devices.free_policies(driver),
        "relaxed-limits": lambda: devices.has_extension(
            driver, "ZE_experimental_relaxed_allocation_limits"
        ),
        "large-memory": lambda: devices.memory_size(first) >= 6 << 30,
        "limit-4gib": lambda: devices.properties(first).maxMemAllocSize <= 4 << 30,
        "limit-past-host": lambda: not _can_map(devices.properties(first).maxMemAllocSize),
        **extensions.questions(first, used[0].addressof_ref(), driver),
    }
    return [ability for ability, question in questions.items() if _says_yes(question)]


def _says_yes(question: Callable[[], object]) -> bool:
    try:
        return bool(question())
    except ZeError:  # a driver that lacks the call lacks what it asks about
        return False


def _can_map(size: int) -> bool:
    """Whether the kernel grants that much shared memory. None of it is touched."""
    try:
        mmap.mmap(-1, size, prot=0).close()
    except OSError:
        return False
    return True


def _mapped_files() -> set[str]:
    lines = os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()
    return {"/" + line.partition("/")[2] for line in lines}


def main() -> None:
    with case() as t:
        import dpctl

        report: dict[str, Any] = {
            "dpctl": dpctl.__version__,
            "devices": [_describe(device) for device in t.dpctl_devices],
        }
        if t.dpctl_devices:
            report["platform"] = t.dpctl_devices[0].sycl_platform.name
            report["abilities"] = _abilities(t.dpctl_devices[:2])
            report["uuids"] = [devices.uuid(_handle(device)) for device in t.dpctl_devices]
            # A driver may load its compiler only when it is first given a module.
            home = t.context("home")
            home.run(kernels.fill, home.make_buffer(home.alloc_device("memory", [0])), 0, 0)
            extensions.try_native_recording(home)
        driver = os.environ.get("ZE_ENABLE_ALT_DRIVERS", "").split(",")
        report["libraries"] = sorted(
            path for path in _mapped_files() if _LIBRARIES.search(path) or path in driver
        )
        Path(sys.argv[1]).write_text(json.dumps(report))


if __name__ == "__main__":
    main()
