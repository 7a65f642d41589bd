"""The kernel's log, from dmesg or journalctl: the xe and i915 drivers, and processes that died."""

import re

from zelit.trace import layers
from zelit.trace.dialects.form import Form
from zelit.trace.dialects.trouble import Trouble, quote
from zelit.trace.remarks import (
    GPU_ERROR,
    GPU_HANG,
    OUT_OF_MEMORY,
    PAGE_FAULT,
    SETUP,
    Death,
    Frame,
    KernelReport,
    Remark,
)

_ENGINES = {
    "rcs": "render",
    "bcs": "copy",
    "ccs": "compute",
    "vcs": "video",
    "vecs": "video enhancement",
}
_ACCESSES = {"0": "reading", "1": "writing", "2": "in an atomic access to"}
_DETAILS = {
    "engine": r"\b(rcs|bcs|ccs|vcs|vecs)\d{0,2}\b",
    "program": r"(?:\bin |(?:i915|xe)-[\da-f:.]{12}:|\] )(?!no process)([\w:.@/+-]{1,32}) ?\[\d+\]",
    "address": r"(?:Faulted Address|\bAddr|page fault @):? (0x[\da-f_]{1,18})",
    "access": r"AccessType: (\d)",
}
_INTEL = r"\b(?:xe|i915) [\da-f]{4}:[\da-f:.]{7}: "


def _details(text: str) -> dict[str, str]:
    found = {name: re.search(pattern, text) for name, pattern in _DETAILS.items()}
    details = {name: match[1] for name, match in found.items() if match}
    for name, words in (("engine", _ENGINES), ("access", _ACCESSES)):
        if name in details:
            details[name] = words.get(details[name], "at")
    return details


def _report(kind: str | None, what: str, sign: str, pattern: str | None = None) -> Form[Remark]:
    def report(line: int, match: re.Match[str]) -> Remark:
        text = quote(match)
        return KernelReport(line, kind, what, sign, text, _details(text))

    return Form(sign, pattern or re.escape(sign), report)


def _trap(words: str, how: str) -> list[Form[Remark]]:
    """A death, and the library that it was in."""
    trap = rf"\[\d{{1,10}}\]:? {words}"
    place = r".{0,200}? in ([\w.+-]{1,100})\["
    return [
        Form(words, trap, lambda line, match: Death(line, how, quote=quote(match))),
        Form(words, trap + place, lambda line, match: Frame(line, "??", match[1], 0)),
    ]


_FAULT = "a page fault on the GPU"
_JOB_KILLED = "the job ran out of host memory, and was killed"
_TRAPS = {
    "segfault at": "SIGSEGV",
    "general protection": "SIGSEGV",
    "trap invalid opcode": "SIGILL",
    "trap divide error": "SIGFPE",
}
_NOT_BOUND = Trouble(
    SETUP,
    layers.KERNEL,
    "Install a kernel and a linux-firmware package that support this GPU, and reboot.",
)
_SMALL_BAR = Trouble(
    SETUP, layers.HOST, "Turn on Resizable BAR and Above 4G Decoding in the host's firmware."
)
_OOM_KILLER = Trouble(
    OUT_OF_MEMORY,
    layers.HOST,
    "Watch the host's memory while it runs. Host and shared USM count against it, and so can "
    "device memory that is evicted or made resident on a peer.",
)

FORMS = [
    _report(PAGE_FAULT, _FAULT, "Faulted Address"),
    _report(PAGE_FAULT, _FAULT, "Fault response: Unsuccessful"),
    _report(PAGE_FAULT, _FAULT, "Engine memory CAT error"),
    _report(PAGE_FAULT, _FAULT, "page fault @", _INTEL + ".{0,100}?page fault @"),
    _report(PAGE_FAULT, _FAULT, "Unexpected fault", _INTEL + ".{0,100}?Unexpected fault"),
    _report(None, "", "AccessType: "),
    _report(None, "", "EngineClass: "),
    _report(GPU_HANG, "a job that timed out", "Timedout job"),
    _report(GPU_HANG, "a job that timed out", "-submitted job timed out"),
    _report(GPU_HANG, "a fence that timed out", "Fence expiration time out"),
    _report(GPU_HANG, "a GPU hang", "GPU HANG: ecode"),
    _report(GPU_HANG, "a GPU hang", "context reset due to GPU hang"),
    _report(GPU_HANG, "an engine reset", "Engine reset", r"Engine reset(?:: | failed)"),
    _report(
        GPU_HANG, "an engine reset", "Resetting ", r"Resetting (?:chip|[a-z]{3,4}\d) (?:for|after) "
    ),
    _report(GPU_HANG, "a reset that timed out", "GPU recovery timed out"),
    _report(GPU_ERROR, "a reset of the whole GPU", "trying reset", _INTEL + ".{0,40}trying reset"),
    _report(GPU_ERROR, "a wedged GPU", "wedged", _INTEL + ".{0,200}?wedged"),
    _report(GPU_ERROR, "a failure to bind memory", "VM worker error"),
    # Errors of the display and of the media firmware don't bear on compute.
    _report(
        GPU_ERROR,
        "an error in the GPU or its firmware",
        "ERROR",
        _INTEL + r"(?!.{0,200}(?:HuC|GSC|PXP|Engine reset|CAT error|wedged))"
        r".{0,80}?ERROR\*? .{0,80}?(?:GT\d|GuC|GUC|TLB|PCODE|[Ff]orce ?wake)",
    ),
    _NOT_BOUND.form(
        "Your graphics device",
        r"the kernel driver does not support device \1 yet, and did not take it",
        r"Your graphics device (\w{4}) is not (?:properly|officially) supported",
    ),
    _NOT_BOUND.form(
        "probe ",
        "the kernel driver could not start the GPU",
        r"\b(?:xe|i915)\b.{0,40}probe (?:with driver \w{2,4}|of [\da-f:.]{12}) failed",
    ),
    _NOT_BOUND.form(
        "firmware",
        "the kernel driver could not load the GPU's firmware",
        r"GuC firmware .{1,80}(?:fetch failed|not found)",
    ),
    _SMALL_BAR.form(
        "BAR",
        "the CPU can reach only a part of the GPU's memory, as Resizable BAR is off",
        _INTEL + ".{0,40}(?:Small BAR device|Failed to resize BAR|Using a reduced BAR size)",
    ),
    _OOM_KILLER.form(
        "Killed process",
        r"the host ran out of memory, and the kernel killed \1",
        r"[Oo]ut of memory: Killed process \d{1,10} \(([^)]{1,32})\)",
    ),
    _OOM_KILLER.form("oom", _JOB_KILLED, r"Detected \d{1,9} oom[-_]kill event"),
    _OOM_KILLER.form("Out Of Memory", _JOB_KILLED, r"tasks? [\d,-]{1,64}: Out Of Memory"),  # srun
    _OOM_KILLER.form(
        "OOMKilled",
        "the container ran out of host memory, and was killed",
        r'OOMKilled(?!"?: ?false)',
    ),
    # Any other line of these drivers tells only what kind of log this is.
    Form("[drm]", _INTEL, lambda line, _: KernelReport(line, None, "", "", "", {})),
    *(form for words, how in _TRAPS.items() for form in _trap(words, how)),
]
