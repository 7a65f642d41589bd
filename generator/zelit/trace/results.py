"""Level Zero's results: their names by number, and which of them are no failure."""

import functools
import re

SUCCESS = "ZE_RESULT_SUCCESS"
NOT_READY = "ZE_RESULT_NOT_READY"
DEVICE_LOST = "ZE_RESULT_ERROR_DEVICE_LOST"
OUT_OF_MEMORY = ("ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY", "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY")

# The results that only Intel's driver defines, in zex_graph.h, zex_memory.h and
# ze_intel_results.h. ze_api.h later took in the first three, under other numbers.
_DRIVERS_OWN = {
    0x7FFF0000: "ZE_RESULT_QUERY_TRUE",
    0x7FFF0001: "ZE_RESULT_QUERY_FALSE",
    0x7FFF0002: "ZE_RESULT_ERROR_INVALID_GRAPH",
    0x7FFF0003: "ZE_RESULT_ERROR_INCOMPATIBLE_RESOURCE",
    0x40000000: "ZE_INTEL_RESULT_WARNING_TIME_PARAMS_IGNORED_EXP",
}

# With any of these the call worked, although the loader logs all but the first as ERROR.
ANSWERS = frozenset(
    {
        SUCCESS,
        NOT_READY,
        "ZE_RESULT_QUERY_TRUE",
        "ZE_RESULT_QUERY_FALSE",
        "ZE_RESULT_EXP_RTAS_BUILD_RETRY",
        "ZE_RESULT_EXT_RTAS_BUILD_RETRY",
        "ZE_RESULT_EXP_RTAS_BUILD_DEFERRED",
        "ZE_RESULT_EXT_RTAS_BUILD_DEFERRED",
        "ZE_RESULT_WARNING_DROPPED_DATA",
        "ZE_RESULT_WARNING_ACTION_REQUIRED",
        "ZE_INTEL_RESULT_WARNING_TIME_PARAMS_IGNORED_EXP",
    }
)

# A healthy runtime finds out what a driver has by asking, and takes no for an answer.
_QUESTION = re.compile(r"ze(s|Init|\w+Get(?!IpcHandle)|DeviceCanAccessPeer)")
_UNSUPPORTED = ("ZE_RESULT_ERROR_UNSUPPORTED_FEATURE", "ZE_RESULT_ERROR_UNSUPPORTED_VERSION")
_INCOMPATIBLE = (
    "ZE_RESULT_EXP_ERROR_OPERANDS_INCOMPATIBLE",
    "ZE_RESULT_EXT_ERROR_OPERANDS_INCOMPATIBLE",
)
# The other calls that may say no, with the errors by which they say it.
_EXPECTED = {
    "zeDeviceSynchronize": _UNSUPPORTED,
    "zeCommandListIsGraphCaptureEnabledExp": _UNSUPPORTED,
    "zeCommandListIsGraphCaptureEnabledExt": _UNSUPPORTED,
    "zeCommandListIsImmediate": _UNSUPPORTED,
    "zeCommandListIsMutableExp": _UNSUPPORTED,
    "zeDriverRTASFormatCompatibilityCheckExp": _INCOMPATIBLE,
    "zeDriverRTASFormatCompatibilityCheckExt": _INCOMPATIBLE,
    "zeKernelCreate": ("ZE_RESULT_ERROR_INVALID_KERNEL_NAME",),
}


@functools.cache
def by_number() -> dict[int, str]:
    """The name of every result, in ze_api.h's numbering and in the driver's."""
    from zelit.ze.abi import ABI  # most traces hold no number, and need not load it

    return {number: name for name, number in ABI.enums["ze_result_t"].items()} | _DRIVERS_OWN


def name(logged: str) -> str:
    """The name of a result as a log has it. A loader logs one that it doesn't know as a number.

    A number that zelit doesn't know either stays as it is, and counts as a failure.
    """
    if not logged[:1].isdigit():
        return logged
    try:
        return by_number().get(int(logged, 0), logged)
    except ValueError:
        return logged


def is_harmless(call: str, result: str) -> bool:
    """Whether a healthy runtime on a healthy driver may get this result from this call."""
    if result in ANSWERS or result in _EXPECTED.get(call, ()):
        return True
    return result != DEVICE_LOST and _QUESTION.match(call) is not None
