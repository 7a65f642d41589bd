"""The loader's log from any release, and under any ZEL_LOADER_LOG_PATTERN that keeps the level."""

import re

from zelit.trace import results
from zelit.trace.dialects import loader, threads
from zelit.trace.dialects.form import Form
from zelit.trace.events import Return
from zelit.trace.remarks import Remark, Start

_WHO = r"(?:\[pid: (\d{1,10})\] )?(?:\[thread-id: (\d{1,20})\] )?"
_PREFIX = re.compile(_WHO + r"\Z", re.ASCII)

# Nearly every line of a long log is this and nothing else.
WHOLE_LINE = re.compile(
    r"\[20.{21}\] (?:\[pid: (\d{1,10}+)\] )?+\[(?:thread-id: (\d{1,20}+)|ze_loader)\] \[trace\] "
    r"(?:[A-Z]++ \((\w++)\) in )?+(ze\w++)\(([^)]*+)\)\Z",
    re.ASCII,
)


def _thread(match: re.Match[str], call: str = "") -> str:
    who = _PREFIX.search(match.string, max(match.start() - 64, 0), match.start())
    assert who  # it can match nothing at all
    return threads.name(threads.LOADER, who[1], who[2], call)


def _call(line: int, match: re.Match[str]) -> Remark:
    return loader.event(line, _thread(match, match[2]), match[1], match[2], match[3])


def _bare_error(line: int, match: re.Match[str]) -> Remark:
    return Return(line, _thread(match, match[2]), match[2], results.name(match[1]), "")


FORMS = [
    Form("[trace] ", loader.CALL, _call),
    Form("[trace] Error", r"\[trace\] Error \((\w+)\) in (ze\w+)", _bare_error),
    Form(
        "] Loader Version",
        r"\[info\] Loader Version",
        lambda line, match: Start(line, _thread(match, "start")),
    ),
]
