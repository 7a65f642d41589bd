"""Write to the file named what is really loaded, and what Level Zero says the devices can do."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from zelit.harness import bridge, case, kernels, native
from zelit.ze.bindings import constant, struct

_LIBRARIES = re.compile(
    r"/lib(sycl|ur_loader|ur_adapter_level_zero|pi_level_zero|umf|ze|igc|igdfcl|igdgmm|intelocl)"
    r"[^/]*\.so[^/]*$"
)


def _query(call: str, handle: int, struct_name: str) -> Any:
    properties = struct(struct_name)
    native.call(call, handle, properties)
    return properties


def _describe(device: Any) -> dict[str, Any]:
    handle = bridge.make("native_device", device.addressof_ref())
    core = _query("zeDeviceGetProperties", handle, "ze_device_properties_t")
    module = _query("zeDeviceGetModuleProperties", handle, "ze_device_module_properties_t")
    access = _query(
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


def _mapped_files() -> set[str]:
    lines = os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()
    return {"/" + line.partition("/")[2] for line in lines}


def main() -> None:
    with case() as t:
        import dpctl

        report: dict[str, Any] = {
            "dpctl": dpctl.__version__,
            "devices": [_describe(device) for device in t._devices],
        }
        if t._devices:
            report["platform"] = t._devices[0].sycl_platform.name
            # A driver may load its compiler only when it is first given a module.
            home = t.context("home")
            home.run(kernels.fill, home.make_buffer(home.alloc_device("memory", [0])), 0, 0)
        driver = os.environ.get("ZE_ENABLE_ALT_DRIVERS", "").split(",")
        report["libraries"] = sorted(
            path for path in _mapped_files() if _LIBRARIES.search(path) or path in driver
        )
        Path(sys.argv[1]).write_text(json.dumps(report))


if __name__ == "__main__":
    main()
