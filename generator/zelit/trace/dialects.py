"""Turning the lines of a trace into events. A dialect is a pattern and a function."""

import re
from collections.abc import Callable, Iterable, Iterator

from zelit.trace import markers
from zelit.trace.events import Entry, Event, Marker, MissingCall, Return

# From 2025.3, UR_L0_DEBUG=1 sets the first four itself. Values take the fifth, on any runtime.
LOADER_LOG = {
    "ZE_ENABLE_VALIDATION_LAYER": "1",
    "ZEL_ENABLE_LOADER_LOGGING": "1",
    "ZEL_LOADER_LOGGING_LEVEL": "trace",
    "ZEL_LOADER_LOG_CONSOLE": "1",
    "ZEL_LOADER_LOGGING_ENABLE_SUCCESS_PRINT": "1",
    "ZEL_LOADER_LOG_PATTERN": "[%Y-%m-%d %H:%M:%S.%e] [thread-id: %t] [%l] %v",
}

# How the line starts that UR_L0_DEBUG=1 alone prints for a call, by dialect.
CALL_PREFIXES = {"adapter": "ZE ---> ", "loader": "[trace] "}


def _loader_event(line: int, match: re.Match[str]) -> Event:
    thread, result, call, arguments = match.groups()
    return Return(line, thread, call, result, arguments) if result else Entry(line, thread, call)


def _marker(line: int, match: re.Match[str]) -> Event:
    return Marker(line, match[1].split(","), match[2], match[3].strip())


def _missing_call(line: int, match: re.Match[str]) -> Event:
    return MissingCall(line, match[1])


# No pattern is anchored, because another thread's message may be glued to either end of a line.
# A marker runs to the end of its line, so this is also the order of events that share one.
_DIALECTS: list[tuple[re.Pattern[str], Callable[[int, re.Match[str]], Event]]] = [
    (
        re.compile(
            r"\[thread-id: (\d+)\] \[trace\] (?:[A-Z]+ \((\w+)\) in )?(ze\w+)\(([^)]{0,4096})\)"
        ),
        _loader_event,
    ),
    (re.compile(r"zelit-refdev: missing call (\w+)"), _missing_call),
    (re.compile(re.escape(markers.TAG) + r" \[thread-id: ([\d,]+)\] (\w+)(.*)"), _marker),
]


def plain(line: bytes) -> str:
    """A line as ASCII text, which is all that filecheck is safe on."""
    return line.decode("ascii", "backslashreplace").rstrip("\r\n")


def parse(lines: Iterable[bytes]) -> Iterator[Event]:
    for number, line in enumerate(map(plain, lines), 1):
        for pattern, event in _DIALECTS:
            for match in pattern.finditer(line):
                yield event(number, match)


def is_trace(line: str) -> bool:
    """Whether tracing printed this line, and not the program or an error."""
    return any(
        sign in line for sign in (markers.TAG, "] [thread-id: ", "ZE --->", "UR --->", "UR <---")
    )
