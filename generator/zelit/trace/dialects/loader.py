"""The loader's log, as current loaders print it: an entry line, then the result with values."""

import re

from zelit.trace import results
from zelit.trace.dialects import threads
from zelit.trace.dialects.form import Form
from zelit.trace.events import Entry, Return

CALL = r"\[trace\] (?:[A-Z]+ \((\w+)\) in )?(ze\w+)\(([^)]{0,4096}+)\)"


def event(line: int, thread: str, result: str | None, call: str, values: str) -> Entry | Return:
    if result:
        return Return(line, thread, call, results.name(result), values)
    return Entry(line, thread, call)


def _call(line: int, match: re.Match[str]) -> Entry | Return:
    pid, thread, result, call, values = match.groups()
    return event(line, threads.name(threads.LOADER, pid, thread), result, call, values)


CALLS = Form("] [trace] ", r"\[(?:pid: (\d+)\] \[)?thread-id: (\d+)\] " + CALL, _call)
