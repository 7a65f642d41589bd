"""A device, under the name that the ledger knows it by."""

from typing import Any

import dpctl

from zelit.harness import bridge
from zelit.trace import markers


class Device:
    def __init__(self, name: str, sycl: Any, pointer: int | None = None) -> None:
        """`pointer` is to a sycl::device that make_device gave, which dpctl can't take."""
        self.name = name
        self._sycl = sycl
        self._pointer: int = pointer or sycl.addressof_ref()
        self._handle = bridge.make("native_device", self._pointer)
        markers.write(markers.NAME, f"{self._handle:#x} {name}")

    def sub_device(self, index: int) -> "Device":
        parts = self._sycl.create_sub_devices(partition="next_partitionable")
        return Device(f"{self.name}.{index}", parts[index])

    @property
    def _driver(self) -> int:
        return bridge.make("native_driver", self._pointer)


def devices() -> list[Any]:
    """The Level Zero GPUs of the first platform that has one."""
    found = dpctl.get_devices(backend="level_zero", device_type="gpu")
    return [device for device in found if device.sycl_platform == found[0].sycl_platform]
