"""Running under a newer glibc than the host's, for a driver that needs one: see tools/relaunch/."""

from dataclasses import replace
from pathlib import Path

from zelit.devices.backend import Device
from zelit.install import native
from zelit.resources import TOOLS

ENTRY = "drivers/relaunch"


def build() -> Path:
    return native.build(
        ENTRY,
        "libzelit_relaunch.so",
        "the launcher for a newer glibc",
        native.sources(TOOLS / "relaunch"),
        link_flags=["-Wl,-z,initfirst,--as-needed", "-ldl"],  # before any other library starts
    )


def arrange(device: Device) -> Device:
    if not (device.chosen and device.chosen.glibc):
        return device
    library = build()
    return replace(
        device,
        trailing=(*device.trailing, library.parent),
        preloaded=(library, *device.preloaded),
        variables=device.variables | {"ZELIT_GLIBC": str(device.chosen.glibc)},
    )
