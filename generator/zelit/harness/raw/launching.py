"""Readying a kernel for its launch. The probe uses this too, so it needs no numpy."""

import ctypes
from typing import Any

from zelit.harness.native import call
from zelit.ze.bindings import struct


def prepare(kernel: int, arguments: list[Any], count: int) -> Any:
    """Set its arguments, which are ctypes values, and give the groups for `count` work-items."""
    for index, value in enumerate(arguments):
        call("zeKernelSetArgumentValue", kernel, index, ctypes.sizeof(value), value)
    call("zeKernelSetGroupSize", kernel, 1, 1, 1)
    return struct("ze_group_count_t", groupCountX=count, groupCountY=1, groupCountZ=1)
