"""A library of the stack that did not load, and the lack of a device that follows."""

from zelit.trace import layers
from zelit.trace.dialects.trouble import HARMLESS, Trouble
from zelit.trace.remarks import SETUP, Weight

_LIBRARY = Trouble(
    SETUP,
    layers.INSTALLATION,
    "Install that library, or put its folder on LD_LIBRARY_PATH. `ldd` shows what else is missing.",
)
_DLL = Trouble(
    SETUP, layers.INSTALLATION, "Put the runtime's DLLs, all of the release that it needs, on PATH."
)
_MISMATCH = Trouble(
    SETUP,
    layers.INSTALLATION,
    "The libraries come from different releases. See with `ldd` which copies are loaded, and take "
    "them all from one release.",
)
_OLD_LOADER = Trouble(
    SETUP,
    layers.LOADER,
    "The loader, libze_loader.so.1, is older than its user needs. Install a newer one.",
)
_NO_DRIVER = Trouble(
    SETUP,
    layers.INSTALLATION,
    "Install Intel's Level Zero driver (libze-intel-gpu1), which is a package apart from "
    "OpenCL's, and check it with `zelit probe`.",
)
_NO_DEVICE = Trouble(
    SETUP,
    layers.INSTALLATION,
    "Run `zelit probe`. It checks the driver, the loader and access to /dev/dri. Check "
    "ONEAPI_DEVICE_SELECTOR and ZE_AFFINITY_MASK too.",
)
_NO_ACCESS = Trouble(
    SETUP, layers.INSTALLATION, "Add the user to the group `render`, and log in again."
)
_NO_SYSMAN = Trouble(SETUP, layers.DRIVER, "Set ZES_ENABLE_SYSMAN=1.", Weight.NOTE)

_STACK = (
    r"(?:lib)?(?:ze_loader|ze_intel_gpu|sycl|ur_loader|ur_adapter_level_zero|pi_level_zero|umf|igc"
    r"|igdgmm|igdfcl|mkl_sycl|ccl|torch_xpu|DPCTL|svml|imf|intlc|hwloc|pti)[\w.-]{0,40}"
)
_ADAPTER = r"failed to load adapter '[^']{0,300}level_zero[^']{0,32}'"
_FAILED = "the Level Zero adapter did not load"
# The forms for these two loaders say more, and what they try and can do without is harmless.
_BY_NO_LOADER = r"^(?!.{0,300}(?:load adapter|Load Library of))"
_NONE = "the program found no GPU"

FORMS = [
    _OLD_LOADER.form(
        "undefined symbol: ze",
        rf"{_FAILED}, as \1 is undefined",
        _ADAPTER + r".{0,400}undefined symbol: (ze\w{1,100})",
    ),
    _MISMATCH.form(
        "failed to load adapter", _FAILED, _ADAPTER + r"(?!.{0,400}(?:symbol: ze|cannot open))"
    ),
    # UR tries several paths for each adapter, so that its own file is missing from one is normal.
    _LIBRARY.form(
        "failed to load adapter",
        rf"{_FAILED}, as \1 is missing",
        _ADAPTER + r".{0,400}?[ /](?!libur_adapter)(lib[\w.+-]{1,100}): cannot open",
    ),
    HARMLESS.form(
        "failed to load adapter", "", r"failed to load adapter '(?![^']{0,300}level_zero)"
    ),
    _NO_DRIVER.form(
        "Load Library of",
        r"the loader could not load the GPU driver, \1",
        r"Load Library of \S{0,300}?((?:lib)?ze_intel_gpu(?!_legacy)[\w.]{0,32}) failed",
    ),
    HARMLESS.form(
        "Load Library of",
        "",
        r"Load Library of (?!\S{0,300}ze_intel_gpu(?!_legacy))\S{1,300} failed",
    ),
    _NO_DRIVER.form(
        "0 Drivers Discovered", "the loader found no Level Zero driver", r"\b0 Drivers Discovered"
    ),
    _OLD_LOADER.form(
        "undefined symbol: ze",
        r"a library did not load, as \1 is undefined",
        _BY_NO_LOADER + r".{0,600}undefined symbol: (ze\w{1,100})",
    ),
    _MISMATCH.form(
        "undefined symbol: ",
        r"a library did not load, as \1 is undefined",
        _BY_NO_LOADER + r".{0,600}undefined symbol: (?!ze)(\w{1,300})",
    ),
    _MISMATCH.form(
        "not found (required by",
        r"\1 is too old: it lacks version \2",
        _BY_NO_LOADER + r".{0,600}?([\w.+-]{1,100}): version [`']?([\w.]{1,64})' not found",
    ),
    _LIBRARY.form(
        "cannot open shared object",
        r"\1 is missing",
        _BY_NO_LOADER
        + rf".{{0,600}}?((?:(?<=shared libraries: )|(?<=Error: )|(?={_STACK}:))[\w.+-]{{1,100}})"
        r": cannot open shared",
    ),
    _DLL.form(
        "[WinError ",
        r"\1, or a DLL that it needs, did not load",
        r"\[WinError (?:126|127|1114)\].{0,400}?([\w.-]{1,100}\.dll)",
    ),
    _DLL.form("DLL load failed", "a DLL did not load"),
    _LIBRARY.form("=> not found", r"\1 is missing", rf"\b({_STACK}) => not found"),
    _NO_ACCESS.form(
        "/dev/dri/", r"the user may not open \1", r"(/dev/dri/\w{1,16}).{0,40}Permission denied"
    ),
    _NO_DEVICE.form("No device of requested type", "no device of the requested type is available"),
    _NO_DEVICE.form("No platforms found", "SYCL found no platform"),
    _NO_DEVICE.form("No XPU devices are available", _NONE),
    _NO_DEVICE.form("XPU device count is zero", _NONE),
    _NO_DEVICE.form("SyclDeviceCreationError", _NONE),
    _NO_DEVICE.form("SYCL Device could not be created", _NONE),
    _NO_DEVICE.form(
        "zeInitDrivers or zeInit failed",
        "no driver found a GPU: the loader's start failed with ZE_RESULT_ERROR_UNINITIALIZED",
        "zeInitDrivers or zeInit failed with ZE_RESULT_ERROR_UNINITIALIZED",
    ),
    _NO_SYSMAN.form("Can't initialize Level Zero Sysman", "Sysman, which reports memory, is off"),
]
