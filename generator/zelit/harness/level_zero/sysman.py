"""Sysman's way from a GPU to its free memory."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from zelit.harness.level_zero.calls import call, loader, query
from zelit.ze.bindings import ZeError, struct

_LOADER = "libze_loader.so.1"
_LACKS = ("UNSUPPORTED_FEATURE", "UNSUPPORTED_VERSION", "UNINITIALIZED", "INSUFFICIENT_PERMISSIONS")


class LackError(Exception):
    """Sysman isn't there, or can't tell what is asked. That is no fault."""


@contextmanager
def _naming_lacks() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LackError(f"the loader can't be opened: {error}") from error
    except ZeError as error:
        if not hasattr(ctypes.CDLL(_LOADER), error.call):
            raise LackError(f"{_LOADER} has no symbol {error.call}") from error
        if error.result.endswith(_LACKS):
            raise LackError(str(error)) from error
        raise


def prepare() -> None:
    """Before zeInit: sysman's older way of starting can't be mixed with zesInit."""
    os.environ.pop("ZES_ENABLE_SYSMAN", None)


@_naming_lacks()
def drivers() -> list[int]:
    call("zesInit", 0)
    return loader().list("zesDriverGet")


@_naming_lacks()
def devices(driver: int) -> list[int]:
    return loader().list("zesDeviceGet", driver)


@_naming_lacks()
def modules(device: int) -> list[int]:
    return loader().list("zesDeviceEnumMemoryModules", device)


@_naming_lacks()
def properties(module: int) -> Any:
    return query("zesMemoryGetProperties", module, "zes_mem_properties_t")


@_naming_lacks()
def state(module: int) -> Any:
    return query("zesMemoryGetState", module, "zes_mem_state_t")


def free_memory(of_gpu: list[int]) -> int:
    return sum(state(module).free for module in of_gpu)


def modules_of(uuid: str) -> list[int]:
    """Those of the GPU with this UUID, which may be one tile of what sysman calls a device."""
    device, is_tile, tile = _find(uuid)
    found = modules(device)
    if is_tile:
        found = [
            m for m in found if not (its := properties(m)).onSubdevice or its.subdeviceId == tile
        ]
    if not found:
        raise LackError("sysman lists no memory modules")
    return found


@_naming_lacks()
def _find(uuid: str) -> Any:
    wanted = struct("zes_uuid_t", id=tuple(bytes.fromhex(uuid)))
    errors = []
    for driver in drivers():
        try:
            return call("zesDriverGetDeviceByUuidExp", driver, wanted)
        except ZeError as error:  # it may be another driver's GPU
            errors.append(error)
    unknown = LackError("sysman doesn't know the GPU's UUID")
    raise next((each for each in errors if not each.result.endswith("INVALID_ARGUMENT")), unknown)
