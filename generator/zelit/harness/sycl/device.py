"""A device, under the name that the ledger knows it by."""

from typing import Any

import dpctl

from zelit.harness import ledger
from zelit.harness.sycl import bridge


class Device:
    def __init__(self, name: str, dpctl_device: Any, pointer: int | None = None) -> None:
        """`pointer` is to a sycl::device that make_device gave, which dpctl can't take."""
        self.name = name
        self.dpctl = dpctl_device
        self.pointer: int = pointer or dpctl_device.addressof_ref()
        self.handle = bridge.make("native_device", self.pointer)
        ledger.name_device(self.handle, name)

    def sub_device(self, index: int) -> "Device":
        parts = self.dpctl.create_sub_devices(partition="next_partitionable")
        return Device(f"{self.name}.{index}", parts[index])

    @property
    def driver(self) -> int:
        return bridge.make("native_driver", self.pointer)


def dpctl_devices() -> list[Any]:
    """The Level Zero GPUs of the first platform that has one."""
    found = dpctl.get_devices(backend="level_zero", device_type="gpu")
    return [device for device in found if device.sycl_platform == found[0].sycl_platform]
