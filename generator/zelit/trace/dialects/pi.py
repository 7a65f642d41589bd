"""SYCL_PI_TRACE, up to 2024.2. A call spans many lines, whose arguments have no names."""

import re

from zelit.trace import layers
from zelit.trace.dialects.form import Form
from zelit.trace.dialects.trouble import Trouble
from zelit.trace.remarks import RUNTIME_ERROR, Remark, RuntimeEntry, RuntimeReturn, Weight

# A failure is printed as a number. These are the ones that the Level Zero plugin gives.
_ERRORS = {
    "-1": "DEVICE_NOT_FOUND",
    "-2": "DEVICE_NOT_AVAILABLE",
    "-5": "OUT_OF_RESOURCES",
    "-6": "OUT_OF_HOST_MEMORY",
    "-11": "BUILD_PROGRAM_FAILURE",
    "-17": "LINK_PROGRAM_FAILURE",
    "-30": "INVALID_VALUE",
    "-33": "INVALID_DEVICE",
    "-34": "INVALID_CONTEXT",
    "-36": "INVALID_QUEUE",
    "-38": "INVALID_MEM_OBJECT",
    "-42": "INVALID_BINARY",
    "-46": "INVALID_KERNEL_NAME",
    "-54": "INVALID_WORK_GROUP_SIZE",
    "-58": "INVALID_EVENT",
    "-59": "INVALID_OPERATION",
    "-61": "INVALID_BUFFER_SIZE",
    "-995": "UNSUPPORTED_FEATURE",
    "-996": "PLUGIN_SPECIFIC_ERROR",
    "-997": "COMMAND_EXECUTION_FAILURE",
    "-998": "FUNCTION_ADDRESS_IS_NOT_AVAILABLE",
    "-999": "UNKNOWN",
}


_TEARDOWN = Trouble(
    RUNTIME_ERROR, layers.SYCL, "Release SYCL's objects before `main` returns.", Weight.NOTE
)
_IGNORED = "API Called After Plugin Teardown"


def name(number: str) -> str:
    return f"PI_ERROR_{_ERRORS.get(number, number)}"


def _return(line: int, match: re.Match[str]) -> Remark:
    return RuntimeReturn(line, None, match[1] or name(match[2]))


FORMS = [
    Form("---> pi", r"---> (pi\w+)\(", lambda line, match: RuntimeEntry(line, match[1])),
    Form("pi_result :", r"\) --->\s{1,16}pi_result : (?:(PI_\w+)|(-\d{1,5}))", _return),
    Form(_IGNORED, _IGNORED, lambda line, _: RuntimeReturn(line, None, "PI_SUCCESS")),
    _TEARDOWN.form(_IGNORED, "a call came after the plugin's teardown, and was ignored"),
]
