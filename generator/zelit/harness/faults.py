"""The faults that --fault can plant, and those of them that are planted above the driver.

A fault changes what the stack does. It never touches the trace or the checker.
"""

import os
from typing import NamedTuple


class Fault(NamedTuple):
    description: str
    in_device: bool = False  # planted by the reference device, so not to be had on hardware


FAULTS = {
    "transfer-leaks": Fault("the runtime never frees what is transferred to it"),
    "keep-freed": Fault("the runtime frees what the application keeps"),
    "double-free": Fault("a transferred allocation is freed twice"),
    "kernel-skipped": Fault("a launch is accepted, but the kernel never runs", in_device=True),
}


def planted(name: str) -> bool:
    return os.environ.get("ZELIT_FAULT") == name


def ownership_received(ownership: str) -> str:
    """The ownership that reaches the runtime when the case asks for `ownership`."""
    if ownership == "keep":
        return "transfer" if planted("keep-freed") else ownership
    return "keep" if planted("transfer-leaks") else ownership
