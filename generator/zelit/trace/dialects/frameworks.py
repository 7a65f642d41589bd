"""Errors of SYCL and of what is built on it, and exceptions in any language."""

import re

from zelit.trace import layers
from zelit.trace.dialects.form import Form
from zelit.trace.dialects.trouble import Trouble, is_source_code, quote
from zelit.trace.remarks import OUT_OF_MEMORY, RUNTIME_ERROR, SETUP, Raised, Remark, Weight

_FULL = Trouble(
    OUT_OF_MEMORY,
    layers.APPLICATION,
    "Use a smaller batch or model, and check with `xpu-smi` what else holds the GPU's memory.",
)
_TOO_LARGE = Trouble(
    OUT_OF_MEMORY,
    layers.APPLICATION,
    "Split the allocation, or set UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS=1.",
)
_WRONG_BUILD = Trouble(SETUP, layers.INSTALLATION, "Install a build of PyTorch for XPU.")
_NOT_IMPLEMENTED = Trouble(
    RUNTIME_ERROR, layers.LIBRARY, "Set PYTORCH_ENABLE_XPU_FALLBACK=1 to run it on the CPU."
)
_ONEDNN = Trouble(
    RUNTIME_ERROR, layers.LIBRARY, "Set ONEDNN_VERBOSE=all to see why oneDNN gave up."
)
_NO_IMAGE = Trouble(
    RUNTIME_ERROR,
    layers.APPLICATION,
    "Build it with -fsycl for this GPU, or for spir64, and link it with the same compiler.",
    Weight.CAUSE,
)
_ONECCL = Trouble(RUNTIME_ERROR, layers.LIBRARY, "Set CCL_LOG_LEVEL=debug to see what led to it.")
_OPENMP = Trouble(RUNTIME_ERROR, layers.LIBRARY, "Set LIBOMPTARGET_DEBUG=1 to see the failed call.")
_SIZE = r"(\d[\d.]{0,20} ?[A-Za-z]{1,5})"


def _raised(line: int, match: re.Match[str]) -> Remark | None:
    return None if is_source_code(match) else Raised(line, match[1], quote(match))


def _exception(sign: str) -> Form[Remark]:
    """As Python and Julia end a traceback: the class, then a colon or nothing."""
    name = rf"(?:[A-Za-z_]\w{{0,64}}\.){{0,8}}\w{{1,64}}{sign}"
    return Form(sign, rf"^(?:.{{0,200}}?[\s\]])??({name})(?:: |$)", _raised)


FORMS = [
    _FULL.form(
        "out of memory. Tried",
        r"PyTorch ran out of GPU memory while asking for \1",
        rf"XPU out of memory\. Tried to allocate {_SIZE}",
    ),
    _FULL.form("XPU out of memory", "PyTorch ran out of GPU memory", r"XPU out of memory(?!\. Tr)"),
    _FULL.form("Allocation is out of device memory", "PyTorch ran out of GPU memory"),
    _TOO_LARGE.form(
        "can NOT allocate memory block", "one allocation is larger than the GPU's limit of 4 GB"
    ),
    _WRONG_BUILD.form("Torch not compiled with XPU", "this PyTorch was built without XPU support"),
    _NOT_IMPLEMENTED.form(
        "implemented for the XPU",
        r"PyTorch has no \1 for XPU",
        r"operator '([\w:.]{1,100})'? is not currently implemented for the XPU",
    ),
    _ONEDNN.form(
        "could not ",
        r"oneDNN could not \1",
        r"could not (create an engine|(?:create|execute) a primitive|create a memory)",
    ),
    _NO_IMAGE.form("No kernel named", "the program holds no code of a kernel for this device"),
    # A result beside them says more.
    _ONECCL.form("|CCL_ERROR|", "oneCCL reports an error", r"\|CCL_ERROR\|(?!.{0,400}ZE_RESULT_)"),
    _OPENMP.form("omptarget fatal error", "OpenMP could not run a target region on the device"),
    *map(_exception, ("Error", "Exception", "Interrupt")),
    Form("what():", r"what\(\):()", _raised),
    Form("exception", r"(?i:(?:SYCL|oneMKL) exception|exception caught)()(?=.{0,20}:)", _raised),
]
