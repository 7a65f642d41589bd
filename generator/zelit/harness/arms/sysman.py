"""A GPU's free memory, from sysman."""

import os
from typing import Any

from zelit.harness.arms.plan import UnsupportedError
from zelit.harness.native import call, loader
from zelit.ze.bindings import ZeError, struct

_LACKS = ("UNSUPPORTED_FEATURE", "UNSUPPORTED_VERSION", "UNINITIALIZED", "INSUFFICIENT_PERMISSIONS")


def prepare() -> None:
    """Before zeInit: sysman's older way of starting can't be mixed with zesInit."""
    os.environ.pop("ZES_ENABLE_SYSMAN", None)


def free_memory(uuid: Any) -> int:
    try:
        call("zesInit", 0)
        modules = _modules(uuid)
        states = [struct("zes_mem_state_t") for _ in modules]
        for module, state in zip(modules, states, strict=True):
            call("zesMemoryGetState", module, state)
    except ZeError as error:
        if error.result.endswith(_LACKS):
            raise UnsupportedError(str(error)) from error
        raise
    if not modules:
        raise UnsupportedError("sysman lists no memory modules")
    return sum(state.free for state in states)


def _modules(uuid: Any) -> list[int]:
    for driver in loader().list("zesDriverGet"):
        try:
            device, _, _ = call(
                "zesDriverGetDeviceByUuidExp", driver, struct("zes_uuid_t", id=uuid)
            )
        except ZeError:  # another driver's GPU
            continue
        return loader().list("zesDeviceEnumMemoryModules", device)
    raise UnsupportedError("sysman doesn't know the GPU's UUID")
