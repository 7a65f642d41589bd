"""The platform's default context, which has all of its devices and lasts until exit."""

from collections.abc import Sequence
from typing import Any

import dpctl

from zelit.harness.context import Context
from zelit.harness.device import Device


class DefaultContext(Context):
    def __init__(self, name: str, devices: Sequence[Device], *, cached: bool) -> None:
        """`cached` takes it from dpctl's cache, as dpctl.SyclQueue(device) does."""
        self._is_cached = cached
        super().__init__(name, list(devices), None, "sycl", "runtime")

    def _have_made(self) -> Any:
        device = self._device._sycl
        return (
            dpctl.SyclContext(device) if self._is_cached else device.sycl_platform.default_context
        )
