"""The loader's log, as current loaders print it: an entry line, then the result with values."""

import re

from zelit.trace import results
from zelit.trace.dialects.form import Form
from zelit.trace.events import Entry, Return

CALL = r"\[trace\] (?:[A-Z]+ \((\w+)\) in )?(ze\w+)\(([^)]{0,4096}+)\)"


def event(line: int, thread: str, result: str | None, call: str, values: str) -> Entry | Return:
    if result:
        return Return(line, thread, call, results.name(result), values)
    return Entry(line, thread, call)


def _call(line: int, match: re.Match[str]) -> Entry | Return:
    return event(line, match[1], match[2], match[3], match[4])


CALLS = Form("] [trace] ", r"\[thread-id: (\d+)\] " + CALL, _call)
