"""The likely layer and the next step, for each finding whose own message did not give them."""

from zelit.explain.explanation import Item
from zelit.trace import findings, layers, remarks
from zelit.trace.dialects import deaths

_DMESG = "Read `sudo dmesg` from the same run for a page fault or a reset"
_TRACE = "Run the program under `zelit trace`"
_GDB = "Run the program under gdb, and give the output of `bt` to `zelit explain`."
_NEWER = "Try the newest release of that layer, and report it there if it still happens."

# The first row whose ending a result has.
_BY_RESULT = [
    (
        ("DEVICE_LOST", "REQUIRES_RESET", "COMMAND_EXECUTION_FAILURE"),
        layers.KERNEL,
        f"{_DMESG}. A kernel that runs too long, or uses a bad pointer, also loses the device.",
    ),
    (
        ("UNINITIALIZED", "DEVICE_NOT_FOUND", "DEVICE_NOT_AVAILABLE", "INSUFFICIENT_PERMISSIONS"),
        layers.INSTALLATION,
        "Run `zelit probe`. It checks the driver, the loader and access to /dev/dri.",
    ),
    (
        ("DEPENDENCY_UNAVAILABLE", "COMPILER_NOT_AVAILABLE"),
        layers.INSTALLATION,
        "Install the libraries that the driver loads, such as libigc, from the driver's release.",
    ),
    (
        ("OUT_OF_DEVICE_MEMORY", "OUT_OF_RESOURCES"),
        layers.APPLICATION,
        "Check with `xpu-smi` how full the GPU is. If it has room, set NEOReadDebugKeys=1 "
        "PrintDebugMessages=1: the driver also gives this result for other refusals.",
    ),
    (
        ("OUT_OF_HOST_MEMORY",),
        layers.HOST,
        "Check the host's free memory, `ulimit -l`, `ulimit -n` and any container's limits.",
    ),
    (
        ("UNSUPPORTED_SIZE", "INVALID_USM_SIZE", "INVALID_BUFFER_SIZE"),
        layers.APPLICATION,
        "Keep each allocation within the device's `max_mem_alloc_size`.",
    ),
    (
        ("BUILD_FAILURE", "LINK_FAILURE", "PROGRAM_FAILURE", "MODULE_UNLINKED"),
        layers.COMPILER,
        "Read the build log, which SYCL_RT_WARNING_LEVEL=2 prints, and try a newer driver.",
    ),
    (
        ("NATIVE_BINARY", "INVALID_BINARY"),
        layers.APPLICATION,
        "Build the kernels for this GPU or for spir64, and empty any cache of built kernels.",
    ),
    (
        ("KERNEL_NAME", "FUNCTION_NAME", "GLOBAL_NAME"),
        layers.COMPILER,
        "The module lacks that name. Read its build log, and empty any cache of built kernels.",
    ),
    (
        ("UNSUPPORTED_FEATURE", "UNSUPPORTED_VERSION", "UNSUPPORTED_ENUMERATION", "NOT_AVAILABLE"),
        None,
        "That layer lacks the feature. Try a newer release of it, or do without the feature.",
    ),
]
_BY_KIND = {
    findings.LEAK: (layers.CALLER, "Find the call at that line, and release what it makes."),
    findings.DOUBLE_FREE: (
        layers.CALLER,
        "Decide who owns it. After `ownership::transfer` the runtime frees it, and after `keep` "
        "the application does.",
    ),
    findings.UNKNOWN_FREE: (layers.CALLER, "Free the very address that the allocation returned."),
    findings.EARLY_FREE: (layers.CALLER, "Free it only after all that wraps it is released."),
    findings.USE_AFTER_DESTROY: (layers.CALLER, "Destroy it only after its last use."),
    findings.WRONG_CONTEXT: (
        layers.CALLER,
        "Give the queues one context, or copy between their contexts through the host.",
    ),
    findings.UNRETURNED_CALL: (
        layers.DRIVER,
        f"{_DMESG}. For a hang, attach gdb and take `thread apply all bt`.",
    ),
    findings.MISSING_CALL: (
        layers.REFERENCE_DEVICE,
        "This run says nothing of the stack. Use `--device emulated`, or a GPU.",
    ),
    remarks.PAGE_FAULT: (
        layers.CALLER,
        f"{_TRACE}, and look for a pointer that is null, freed, out of bounds or another "
        "device's. If the program is right, report it to the driver.",
    ),
    remarks.GPU_HANG: (
        layers.KERNEL,
        "Look for a kernel that runs for many seconds or never ends. Otherwise save the error "
        "state in /sys/class/drm/card*/ (device/devcoredump/data, or error) for a report.",
    ),
    remarks.GPU_ERROR: (
        layers.KERNEL,
        "Reboot, update the kernel and linux-firmware, and report it with the whole of dmesg.",
    ),
    remarks.DRIVER_ABORT: (
        layers.DRIVER,
        f"{_DMESG}, and read that line of the driver's source at your release.",
    ),
    remarks.EXCEPTION: (layers.UNKNOWN, f"{_TRACE} to see whether a call failed beneath it."),
}
_SYMPTOMS = (remarks.CRASH, remarks.DRIVER_ABORT, remarks.GPU_HANG, findings.UNRETURNED_CALL)
_ABOVE_SYCL = (layers.APPLICATION, layers.LIBRARY)


def give(items: list[Item]) -> None:
    """`items` are in the order of their importance, so a cause comes before what it led to."""
    for item in items:
        cause = next((each for each in items if _led_to(each, item)), None)
        if cause and not (item.layer or item.next_step):
            layer, _ = _usual(cause)
            item.layer = cause.layer or layer
            item.next_step = f"Start with the finding at line {cause.line}, its likely cause."
        layer, step = _usual(item)
        item.layer, item.next_step = item.layer or layer, item.next_step or step


def _led_to(cause: Item, item: Item) -> bool:
    if item.kind not in _SYMPTOMS or cause.rank not in (None, item.rank):
        return False
    if cause.kind == remarks.GPU_HANG:
        return item.kind == findings.UNRETURNED_CALL
    if cause.kind == remarks.PAGE_FAULT:
        return True
    # `what():` follows the line that reports the crash.
    is_just_before = -3 <= item.line - cause.line <= 100 and item.kind == remarks.CRASH
    is_survived = cause.runtime_result in remarks.RUNTIME_SUCCESS
    return is_just_before and not is_survived and cause.kind not in (remarks.CRASH, findings.LEAK)


def _usual(item: Item) -> tuple[str, str]:
    if item.kind in (remarks.CRASH, remarks.BACKTRACE):
        return _of_crash(item)
    if item.kind == findings.UNRETURNED_CALL and not (item.call or "").startswith("ze"):
        return layers.ADAPTER, _BY_KIND[item.kind][1]
    if item.kind == findings.LEAK and not item.call:
        return layers.CALLER, f"{_TRACE} to see which objects they are, and whose."
    if item.kind in _BY_KIND:
        return _BY_KIND[item.kind]
    if item.result:
        return _of_result(item, item.result)
    return layers.UNKNOWN, f"{_TRACE} for the calls around it."


def _of_result(item: Item, result: str) -> tuple[str, str]:
    is_drivers = not result.startswith(("UR_", "PI_"))
    source = layers.DRIVER if is_drivers else layers.ADAPTER
    if item.call == "zeContextMakeMemoryResident" and "peer access" in item.detail:
        return layers.DRIVER, "Run `zelit probe`, which tests peer access and tries workarounds."
    for endings, layer, step in _BY_RESULT:
        if result.endswith(endings):
            return layer or source, step
    if "_INVALID_" in result:
        caller = layers.ADAPTER if item.runtime_call else layers.CALLER
        if not item.call:
            return caller, f"{_TRACE} to see which call was refused, and with what arguments."
        return caller, f"Check the arguments of {item.call} against the specification."
    if is_drivers and item.call:
        return source, f"{_DMESG}, and set NEOReadDebugKeys=1 PrintDebugMessages=1."
    return source, f"{_TRACE} to see which call of the driver's failed."


def _of_crash(item: Item) -> tuple[str, str]:
    if item.layer in _ABOVE_SYCL:
        return item.layer, f"Debug it at that frame. {_TRACE} to rule out a failed call before it."
    if item.layer:
        return item.layer, f"{_TRACE} to rule out a bad or freed handle. {_NEWER}"
    if "SIGILL" in item.detail or "illegal instruction" in item.detail:
        return layers.INSTALLATION, f"A library may be built for a newer CPU than this one. {_GDB}"
    if "DLL" in item.detail:
        return layers.INSTALLATION, "Put the runtime's DLLs, all of one release, on PATH."
    if "(0x" in item.detail:  # on Windows
        return layers.UNKNOWN, "Run the program under a debugger for the backtrace."
    if deaths.ASSERTION in item.detail:
        return layers.APPLICATION, "Read the assertion's source line for what it expected."
    if deaths.BAD_HEAP in item.detail:
        return layers.UNKNOWN, "Run the program under valgrind or AddressSanitizer."
    return layers.UNKNOWN, _GDB
