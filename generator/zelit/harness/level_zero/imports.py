"""Intel's extension that imports ordinary host memory. Its calls bypass the loader and its log."""

from typing import Any

from zelit.harness.level_zero import calls, devices
from zelit.ze.bindings import ZeError

_CALLS = IMPORT, RELEASE, _QUERY = (
    "zexDriverImportExternalPointer",
    "zexDriverReleaseImportedPointer",
    "zexDriverGetHostPointerBaseAddress",
)


def are_supported(driver: int) -> bool:
    return all(calls.call("zeDriverGetExtensionFunctionAddress", driver, name) for name in _CALLS)


def call(name: str, driver: int, *arguments: int) -> Any:
    calls.loader().bind_extension(driver, name)
    return calls.call(name, devices.own_handle(driver), *arguments)


def is_imported(driver: int, address: int) -> bool:
    try:
        call(_QUERY, driver, address)
    except ZeError as error:
        if error.result != "ZE_RESULT_ERROR_INVALID_ARGUMENT":
            raise
        return False
    return True
