"""The parts that hold the simulated devices, and Intel's driver for the emulated card."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from zelit import progress
from zelit.bundle import glibc, part, runtime
from zelit.bundle.part import Part
from zelit.devices import card, device, driver, host, refdev, relaunch
from zelit.devices.driver import Driver
from zelit.errors import ZelitError
from zelit.install import bundled, cache
from zelit.stacks.selection import Selection

_CARD = "emulated/card"


def parts(selection: Selection) -> Iterator[Part]:
    # `auto` is for the host that runs the bundle to resolve, so it needs the reference device.
    if selection.device != device.HARDWARE.name:
        yield runtime.built("reference/device", refdev.build(), "the reference device")
        yield runtime.opencl()
    if _is_emulated(selection):
        yield runtime.built(_CARD, card.build(), "the emulated card")
    if _is_emulated(selection) or selection.driver:
        yield runtime.built(relaunch.ENTRY, relaunch.build(), "the launcher for a newer glibc")
    if debians := _debian_driver(selection):
        yield _driver_part(debians)


def check_bundled(selection: Selection) -> None:
    """Before a bundle passes itself on."""
    if _is_emulated(selection):
        bundled.find(_CARD)


def _is_emulated(selection: Selection) -> bool:
    return device.backend_of(selection.device) is device.EMULATED


def _debian_driver(selection: Selection) -> Driver | None:
    """If the selection runs it, or names a driver that borrows libraries from it."""
    if selection.driver_path:
        folders = driver.named(selection.driver_path).folders
        entries = cache.entries(driver.DEBIAN_ENTRY)
        return driver.from_debian() if any(each.parent in entries for each in folders) else None
    if not _is_emulated(selection):
        return None
    try:
        return driver.from_debian()
    except ZelitError:
        if not host.library(host.DRIVER):
            raise
    progress.say(
        "warning: Intel's driver can't be fetched from Debian, and this machine's own is not "
        "bundled. The other host needs a driver installed, or one that --driver names."
    )
    return None


def _driver_part(debians: Driver) -> Part:
    entry = debians.library.parents[1]
    libraries = sorted(entry.glob("*/*"))

    def fill(folder: Path) -> None:
        for file in libraries:
            part.copy_libraries([file], folder / file.parent.name)

    # The entry keeps its name when a newer driver is fetched into it.
    key = [f"{file} {file.stat().st_mtime_ns}" for file in libraries]
    made = part.ensure(driver.DEBIAN_ENTRY, key, fill, f"Intel's driver {debians.release}")
    return replace(made, glibc=glibc.newest([]))  # it brings the glibc that it needs
