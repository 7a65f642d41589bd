"""The loader's log, as current loaders print it: an entry line, then the result with values."""

import re

from zelit.trace import results
from zelit.trace.dialects import threads
from zelit.trace.dialects.form import Form
from zelit.trace.events import Entry, Return

CALL = r"\[trace\] (?:[A-Z]+ \((\w+)\) in )?(ze\w+)\(([^)]{0,4096}+)\)"

_IPC_START, _IPC_END = '{data="', '"}'
_LONGEST_IPC_HANDLE = 256  # its 64 bytes, each escaped
_IPC_HANDLE = re.compile(rf'\{{data=".{{0,{_LONGEST_IPC_HANDLE}}}?"\}}', re.DOTALL)


class Mender:
    """The loader prints an IPC handle's raw bytes, and the first is a file descriptor.

    Descriptor 10 thus breaks the line, and 41 closes the call's parenthesis.
    """

    def __init__(self) -> None:
        self._begun = ""  # a line that is broken inside a handle

    def mend(self, line: str) -> str:
        """The line without those bytes, or nothing if it goes on in the next."""
        if not self._begun and (_IPC_START not in line or "IpcHandle" not in line):
            return line
        # If the rest is missing from the log, the next call's line must not be lost with it.
        line, self._begun = line if "[trace] " in line else self._begun + line, ""
        _, start, handle = line.partition(_IPC_START)
        if start and _IPC_END not in handle and len(handle) <= _LONGEST_IPC_HANDLE:
            self._begun = line
            return ""
        return _IPC_HANDLE.sub("{}", line, count=1)


def event(line: int, thread: str, result: str | None, call: str, values: str) -> Entry | Return:
    if result:
        return Return(line, thread, call, results.name(result), values)
    return Entry(line, thread, call)


def _call(line: int, match: re.Match[str]) -> Entry | Return:
    pid, thread, result, call, values = match.groups()
    return event(line, threads.name(threads.LOADER, pid, thread), result, call, values)


CALLS = Form("] [trace] ", r"\[(?:pid: (\d+)\] \[)?thread-id: (\d+)\] " + CALL, _call)
