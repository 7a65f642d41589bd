"""What drivers, runtimes, shells and launchers print when something goes wrong."""

import re
import signal

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Complaint, Death, DriverAbort, DriverSource, Gap, PageFault, Remark

UNCAUGHT = "an uncaught C++ exception"

_CRASHES = {"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGSYS"}
_CHATTER = re.compile(r"\[(?:info|debug|trace|warn)|DEBUG_TRACE|(?:UR|ZE) (?:--->|<---)", re.I)
_TROUBLE = re.compile(r"[Ff]ail|FAIL|[Ee]rror|\bERROR\b|[Ee]xception|[Rr]eturn|what\(\)")
_CALL = re.compile(r"\b(?:ze[sx]?|ur)[A-Z][a-zA-Z]{3,100}\d?\b", re.ASCII)


def by_signal(line: int, number: int, rank: str | None = None) -> Death:
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    return Death(line, name, name in _CRASHES, rank)


def _death(sign: str, how: str, after: str = "", is_crash: bool = True) -> Form[Remark]:
    return Form(sign, re.escape(sign) + after, lambda line, _: Death(line, how, is_crash))


def _complaint(line: int, match: re.Match[str]) -> Remark | None:
    around = match.string[max(match.start() - 256, 0) : match.end() + 256]
    if _CHATTER.search(around) or not _TROUBLE.search(around):
        return None
    call = _CALL.search(around)
    return Complaint(line, match[0], call[0] if call else None)


def _page_fault(line: int, match: re.Match[str]) -> Remark:
    return PageFault(line, int(match[1], 16), match[2] and match[2].lower())


# A shell ends its report there, or goes on with the command after a run of spaces.
_AS_A_SHELL = r"(?= \(core dumped\)|  |\s{0,8}$)"
_BY_A_SHELL = r"(?:^|: |\d |\dZ |> ?|\] )"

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
    _death("terminate called", UNCAUGHT, " after"),
    _death("Segmentation fault", "SIGSEGV", r"(?! from GPU)"),
    _death("Bus error", "SIGBUS", _AS_A_SHELL),
    _death("Illegal instruction", "SIGILL", _AS_A_SHELL),
    _death("double free or corruption", "SIGABRT"),
    _death("DUE TO TIME LIMIT", "a time limit", is_crash=False),
    _death("Reached timeout of", "a time limit", is_crash=False),
    Form("Aborted", f"{_BY_A_SHELL} ?Aborted{_AS_A_SHELL}", lambda line, _: Death(line, "SIGABRT")),
    Form(
        "Killed",
        f"{_BY_A_SHELL} ?Killed{_AS_A_SHELL}",
        lambda line, _: Death(line, "SIGKILL", False),
    ),
    Form(
        "Terminated",
        f"{_BY_A_SHELL} ?Terminated{_AS_A_SHELL}",
        lambda line, _: Death(line, "SIGTERM", False),
    ),
    Form(
        " signal ",
        r"rank (\d{1,7}) .{0,200}?(?:died from|exited on) signal (\d{1,2})\b",
        lambda line, match: by_signal(line, int(match[2]), match[1]),
    ),
    Form(
        "BY SIGNAL: ",
        r"KILLED BY SIGNAL: (\d{1,2})\b",
        lambda line, match: by_signal(line, int(match[1])),
    ),
]

# These two are for a line that is nothing else.
COMPLAINT = Form("_ERROR_", r"\b(?:ZE_RESULT|UR_RESULT|PI)_ERROR_[A-Z_]{1,100}", _complaint)
GAPS = [
    # A line that holds nothing but an ellipsis, once a time stamp or a quote is taken off.
    Form(
        "...", r"^[-\d:.TZ>\[\] \t]{0,64}?[\[(<]?\.\.\.[\])>]?\s{0,8}$", lambda line, _: Gap(line)
    ),
    Form("snip", r"[\[<]snip(?:ped)?[\]>]", lambda line, _: Gap(line)),
    Form(" lines ", r"\d lines (?:omitted|skipped|truncated|removed)", lambda line, _: Gap(line)),
    Form("ZE_RESULT_SUCCESS", r"\(ZE_RESULT_SUCCESS\)|-> ZE_RESULT_", lambda line, _: Gap(line)),
]
