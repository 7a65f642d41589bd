"""How a process died, as shells, launchers, debuggers and the languages' runtimes report it."""

import re
import signal

from zelit.trace.dialects.form import Form
from zelit.trace.dialects.trouble import is_source_code, quote
from zelit.trace.remarks import Death, Remark

UNCAUGHT = "an uncaught C++ exception"
ASSERTION = "a failed assertion, which aborted it"
IN_NATIVE_CODE = "a signal in native code"
BAD_HEAP = "SIGABRT, as the C library found the heap corrupted"

_CRASHES = {"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGSYS"}
_STOPS = {"SIGKILL", "SIGTERM", "SIGINT", "SIGQUIT", "SIGHUP", "SIGXCPU"}
_WINDOWS = {
    0xC0000005: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000139: "a function that a DLL lacks",
    0xC0000374: "a corrupted heap",
    0xC0000409: "an abort or a failed security check",
    0xE06D7363: UNCAUGHT,
}
_IN_WORDS = {
    "Segmentation fault": "SIGSEGV",
    "Bus error": "SIGBUS",
    "Illegal instruction": "SIGILL",
    "Floating point exception": "SIGFPE",
    "Aborted": "SIGABRT",
    "Trace/breakpoint trap": "SIGTRAP",
    "Killed": "SIGKILL",
    "Terminated": "SIGTERM",
}
# A shell ends its report there, or goes on with the command after a run of spaces.
_AS_A_SHELL = r"(?= \(core dumped\)|  |\s{0,8}$)"
_BY_A_SHELL = r"(?:^|: |\d |\dZ |> ?|\] |\+ ) ?"
_NOT_DENIED = r"(?<!\b[Nn]o )(?<!\b[Ww]ithout )(?<!\b[Ww]ithout a )"
_STATUS = r"(?:[ _]?(?:with )?(?:code|status|value))\W{1,5}?(0x[\da-f]{8}|-?\d{1,10})\b"
_HANDLED = re.compile(r"[Hh]andler (?:for|install)|[Ii]nstall|[Rr]egister|[Ii]gnor|nostop|\bNo\t")


def by_signal(line: int, number: int, rank: str | None = None) -> Death:
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    return Death(line, name, name in _CRASHES, rank)


def _death(sign: str, how: str, pattern: str | None = None, is_crash: bool = True) -> Form[Remark]:
    return Form(sign, pattern or re.escape(sign), lambda line, _: Death(line, how, is_crash))


def _quoted(sign: str, how: str, pattern: str | None = None) -> Form[Remark]:
    def death(line: int, match: re.Match[str]) -> Remark | None:
        return None if is_source_code(match) else Death(line, how, quote=quote(match))

    return Form(sign, pattern or re.escape(sign), death)


def _by_a_shell(words: str, name: str) -> Form[Remark]:
    return _death(words, name, f"{_BY_A_SHELL}{words}{_AS_A_SHELL}", name in _CRASHES)


def _by_name(line: int, match: re.Match[str]) -> Remark | None:
    name = "SIG" + next(filter(None, match.groups()))
    if name not in _CRASHES | _STOPS or _HANDLED.search(quote(match)):
        return None
    return Death(line, name, name in _CRASHES)


def _by_number(line: int, match: re.Match[str]) -> Remark | None:
    death = by_signal(line, int(match[1]))
    return death if death.how in _CRASHES | _STOPS else None


def _by_status(line: int, match: re.Match[str]) -> Remark | None:
    status = int(match[1], 16 if "x" in match[1].lower() else 10)
    if how := _WINDOWS.get(status % (1 << 32)):
        return Death(line, f"{how} ({status % (1 << 32):#x})")
    # A shell adds 128 to the signal and Python negates it, but a program may return -1 itself.
    death = by_signal(line, status - 128 if status > 0 else -status)
    if status < -3 or 128 < status < 160:
        how = f"{death.how}, to judge by exit status {status}"
        return death._replace(how=how) if death.how in _CRASHES | _STOPS else None
    return None


FORMS = [
    _death("terminate called", UNCAUGHT, "terminate called after"),
    _quoted("terminate called", "std::terminate", "terminate called (?:without|recursively)"),
    _quoted("terminating ", UNCAUGHT, "terminating (?:with|due to) uncaught exception"),
    _quoted("pure virtual method called", "a call to an object that was already destroyed"),
    _quoted("ssertion", ASSERTION, r"Assertion [`'\"].{0,1000}failed|Assertion failed[:!]"),
    _quoted("ASSERT", ASSERTION, r"GGML_ASSERT(?:: |\(.{1,300}\) failed)"),
    _quoted("double free", BAD_HEAP, r"double free (?:or corruption|detected)"),
    _quoted(
        "(): ", BAD_HEAP, r"\b(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): [a-z]"
    ),
    _quoted("corrupted ", BAD_HEAP, r"corrupted (?:size vs\. prev_size|double-linked list)"),
    _quoted("stack smashing detected", "SIGABRT"),
    _quoted("buffer overflow detected", "SIGABRT"),
    _quoted("Sanitizer", "an error that a sanitizer found", r"ERROR: (?!Leak)\w{1,16}Sanitizer: "),
    _quoted("LLVM ERROR: ", "a fatal error in LLVM"),
    _quoted("_die: ", "a fatal error in the adapter", r"\b(?:ur|pi)_die: "),
    _quoted("panic", "a panic", r"^panic: |thread '.{1,100}'.{0,16} panicked at"),
    _quoted("MPI_Abort", "a call to MPI_Abort", "application called MPI_Abort"),
    _death("Segmentation fault", "SIGSEGV", _NOT_DENIED + "Segmentation fault(?! from GPU)"),
    _death("segmentation fault", "SIGSEGV", r"(?:\d|signal:|SIGSEGV,) segmentation fault"),
    _death("Bus error", "SIGBUS", "Bus error" + _AS_A_SHELL),
    _death("Illegal instruction", "SIGILL", "Illegal instruction" + _AS_A_SHELL),
    *(_by_a_shell(words, name) for words, name in _IN_WORDS.items()),
    _death("(core dumped)", "SIGABRT", r"(?:IOT instruction|abort|aborted) \(core dumped\)"),
    _death("signal arrived during cgo execution", IN_NATIVE_CODE),
    _death("signal arrived during external code execution", IN_NATIVE_CODE),
    _death("Abort trap", "SIGABRT"),
    _death("Subprocess aborted", "SIGABRT"),
    _death("SEGFAULT", "SIGSEGV", r"\(SEGFAULT\)"),
    _death("Exception: SegFault", "SIGSEGV"),
    _death("ccess violation", _WINDOWS[0xC0000005], r"exception: access violation"),
    _death("DUE TO TIME LIMIT", "a time limit", is_crash=False),
    _death("Reached timeout of", "a time limit", is_crash=False),
    _death("job killed: walltime", "a time limit", is_crash=False),
    Form(
        " signal ",
        r"rank (\d{1,7}) .{0,200}?(?:died from|exited on) signal (\d{1,2})\b",
        lambda line, match: by_signal(line, int(match[2]), match[1]),
    ),
    Form("BY SIGNAL: ", r"KILLED BY SIGNAL: (\d{1,2})\b", _by_number),
    Form(
        "ignal",
        r"^(?!.{0,200}\brank \d).{0,200}?(?:(?i:caught|received|by|with|fatal) signal:? ?"
        r"|\] signal \(?|^signal \(|Signal: [A-Za-z ]{1,32}\()(\d{1,2})\b",
        _by_number,
    ),
    Form(
        "SIG",
        r"(?:(?i:signal|died with|killed by|received|caught)[ :<(]{1,3}"
        r"(?:\d{1,2}[ ,(]{1,2}|Signals\.)?)"
        r"SIG([A-Z]{3,4})\b|^SIG([A-Z]{3,4}): [a-z]|forrtl: .{1,20}SIG([A-Z]{3,4})",
        _by_name,
    ),
    Form("status=", r"code=(?:dumped|killed), status=(\d{1,2})/", _by_number),  # systemd
    Form("xit", r"(?i:exit(?:ed)?" + _STATUS + ")", _by_status),
    Form("EXIT CODE", r"(?i:exit" + _STATUS + ")", _by_status),
    Form("eturn", r"(?i:return" + _STATUS + ")", _by_status),
    Form(
        "xception",
        r"(?i:exception(?: code| thrown at .{1,200}?)?:? (0x[ce][\da-f]{7})\b)",
        _by_status,
    ),
]
