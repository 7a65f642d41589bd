"""What Intel's GPU driver and its compiler print when something goes wrong."""

import re

from zelit.trace import layers
from zelit.trace.dialects.form import Form
from zelit.trace.dialects.trouble import Trouble
from zelit.trace.remarks import (
    BUILD_FAILURE,
    GPU_HANG,
    OUT_OF_MEMORY,
    RUNTIME_ERROR,
    DriverAbort,
    DriverSource,
    PageFault,
    Remark,
    Weight,
)

_LOCAL_MEMORY = Trouble(
    RUNTIME_ERROR,
    layers.APPLICATION,
    "Make the kernel's local accessors smaller; `info::device::local_mem_size` is the limit.",
    Weight.CAUSE,
)
_PRIVATE_MEMORY = Trouble(
    OUT_OF_MEMORY, layers.APPLICATION, "Make the kernel's private arrays smaller.", Weight.CAUSE
)
_GROUP_SIZE = Trouble(
    RUNTIME_ERROR,
    layers.APPLICATION,
    "Use a work-group size that divides the range, within the kernel's `work_group_size`.",
    Weight.CAUSE,
)
_HANG = Trouble(
    GPU_HANG,
    layers.KERNEL,
    "Read `sudo dmesg` for the engine and the cause, and give it to `zelit explain`.",
    Weight.CAUSE,
)
_NO_DOUBLES = Trouble(
    BUILD_FAILURE,
    layers.APPLICATION,
    "Use `float`, or emulate doubles with OverrideDefaultFP64Settings=1 IGC_EnableDPEmulation=1.",
    Weight.CAUSE,
)
_BUILD = Trouble(
    BUILD_FAILURE,
    layers.COMPILER,
    "Read the build log. If the code is valid, try a newer driver, and set IGC_ShaderDumpEnable=1 "
    "to keep the module for a report.",
    Weight.CAUSE,
)


def _page_fault(line: int, match: re.Match[str]) -> Remark:
    return PageFault(line, int(match[1], 16), match[2] and match[2].lower())


_DOUBLES = "a kernel uses doubles, which the GPU lacks"
_NOT_BUILT = "a kernel did not build for the GPU"
_HUNG = "the driver found that the GPU hung"

FORMS = [
    Form(
        "fault from GPU",
        r"fault from GPU at (0x[0-9a-fA-F]{1,16})(?:.{0,200}?access: \d \((\w{1,16})\))?",
        _page_fault,
    ),
    Form(
        "Abort was called",
        r"Abort was called at (\d{1,6}) line",
        lambda line, match: DriverAbort(line, match[1]),
    ),
    Form(
        "source",
        r"(?:shared|level_zero|opencl)[\w/\\]{0,32}?source[\w/\\]{0,200}+\.(?:cpp|inl|h)\b",
        lambda line, match: DriverSource(line, match[0]),
    ),
    _LOCAL_MEMORY.form(
        "Size of SLM",
        r"the kernel asks for \1 bytes of local memory, and the device has \2",
        r"Size of SLM \((\d{1,12})\) larger than available \((\d{1,12})\)",
    ),
    _PRIVATE_MEMORY.form(
        "private surface",
        r"the kernel needs \1 bytes of private memory, which the device does not have",
        r"Failed to allocate private surface of (\d{1,20}) bytes",
    ),
    _GROUP_SIZE.form(
        "Invalid group size {", "the work-group size is not one that the kernel takes"
    ),
    _GROUP_SIZE.form("Non-uniform work-groups are not", "the work-groups don't divide the range"),
    _HANG.form("GPU HANG detected", _HUNG),
    _HANG.form("GPU hang detected", _HUNG),
    _NO_DOUBLES.form("Double type is not supported", _DOUBLES),
    _NO_DOUBLES.form("aspect fp64 is not supported", _DOUBLES),
    _NO_DOUBLES.form("uses-fp64-math", _DOUBLES),
    _BUILD.form("backend compiler failed build", _NOT_BUILT),
    _BUILD.form("Build program log for", _NOT_BUILT),
    _BUILD.form("IGC: Internal Compiler Error", "the GPU compiler crashed"),
    _BUILD.form(
        "nresolved ",
        r"a kernel uses \1, which no module defines",
        r"(?:[Uu]nresolved external symbol (?=\w+ at offset)|Unresolved Symbol <)(\w{1,200})",
    ),
]
