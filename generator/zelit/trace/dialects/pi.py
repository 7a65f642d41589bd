"""SYCL_PI_TRACE, up to 2024.2. A call spans many lines, whose arguments have no names."""

import re

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Remark, RuntimeEntry, RuntimeReturn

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


def _return(line: int, match: re.Match[str]) -> Remark:
    result = match[1] or f"PI_ERROR_{_ERRORS.get(match[2], match[2])}"
    return RuntimeReturn(line, None, result)


FORMS = [
    Form("---> pi", r"---> (pi\w+)\(", lambda line, match: RuntimeEntry(line, match[1])),
    Form("pi_result :", r"\) --->\s{1,16}pi_result : (?:(PI_\w+)|(-\d{1,5}))", _return),
]
