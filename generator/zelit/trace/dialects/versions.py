"""Versions and names, wherever a log shows them: sycl-ls, package lists, and the traces."""

import re

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Fact, Remark

LOADER, DRIVER, ADAPTER, DEVICE = "loader", "driver", "adapter", "device"
SIMULATED = "simulated"  # these three are no versions, but bear on the answer
LIBRARY, OPENCL_GPU = "library", "OpenCL GPU"

_VERSION = r"(\d{1,9}\.\d[\w.+~-]{0,60})"
_LISTED = r"\[(?:ext_oneapi_)?level_zero:gpu(?::(\d{1,3})\]|\](?:\[level_zero:(\d{1,3})\])?) "
_UR_VALUE = r", \.propSize = \d{1,9}, \.pPropValue = \w{1,32} \((.{1,200}?)\), \.pPropSizeRet"
_PACKAGES = (
    *("libze-intel-gpu1", "intel-level-zero-gpu", "intel-opencl-icd", "libze1"),
    *("intel-sycl-rt", "dpctl", "torch"),
)


def _fact(part: str, sign: str, pattern: str) -> Form[Remark]:
    return Form(sign, pattern, lambda line, match: Fact(line, part, match[1]))


def _listed_device(line: int, match: re.Match[str]) -> Remark:
    index = match[1] or match[2]
    return Fact(line, DEVICE, f"{match[3]} (level_zero:{index})" if index else match[3])


def _package(name: str) -> Form[Remark]:
    def fact(line: int, match: re.Match[str]) -> Remark:
        # Someone who reports from a container lists the host's packages too.
        is_host = re.search(r"\bhost\b", match.string[:200], re.I)
        return Fact(line, f"{name} on the host" if is_host else name, match[1])

    return Form(name, rf"{name}(?<![\w/-]{name})(?::amd64)?[ =\t]{{1,40}}{_VERSION}", fact)


FORMS = [
    _fact(LOADER, "Loader ", rf"Loader [Vv]ersion:? {_VERSION}"),
    _fact(DRIVER, "Driver version", rf"Level Zero Driver version: {_VERSION}"),
    _fact(DRIVER, "level_zero:gpu", r"level_zero:gpu.{0,300}\[" + _VERSION + r"\]"),
    Form("level_zero:gpu", _LISTED + r"[^,]{1,100}, (.{1,200}?) [\d.]{3,20} \[", _listed_device),
    _fact(DRIVER, "_INFO_DRIVER_VERSION", "UR_DEVICE_INFO_DRIVER_VERSION" + _UR_VALUE),
    _fact(DEVICE, "UR_DEVICE_INFO_NAME", "UR_DEVICE_INFO_NAME" + _UR_VALUE),
    _fact(DEVICE, "  device: ", r"SYCL_(?:UR|PI)_TRACE(?:\[\w{1,9}\])?:   device: (.{0,200}\S)"),
    Form(
        "over Level-Zero",
        r"Unified Runtime over Level-Zero( V2)?",
        lambda line, match: Fact(line, ADAPTER, "v2" if match[1] else "v1"),
    ),
    _fact("PI plugin", "PluginVersion", rf"level_zero\.\w{{2,3}} \[ PluginVersion: {_VERSION}"),
    _fact("kernel", "kernel: ", rf"kernel: {_VERSION}"),
    _fact("GuC firmware", "GuC firmware", rf"GuC firmware .{{1,80}} version {_VERSION}"),
    _fact(OPENCL_GPU, "[opencl:gpu", r"\[opencl:gpu.{1,32}\] (Intel)"),
    *map(_package, _PACKAGES),
    _fact(
        SIMULATED, "zelit", r"(zelit(?: reference device|[-_]refdev|-card: |_card\.so|: SIMULATED))"
    ),
    _fact(LIBRARY, "dpctl", r"(dpctl)"),
]
