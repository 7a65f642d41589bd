"""Turning lines into events. Here are the dialects of a case's trace; mixed.py has them all."""

from collections.abc import Iterable, Iterator

from zelit.trace import markers
from zelit.trace.dialects import harness, loader
from zelit.trace.events import Event

# From 2025.3, UR_L0_DEBUG=1 sets the first four itself. Values take the fifth, on any runtime.
LOADER_LOG = {
    "ZE_ENABLE_VALIDATION_LAYER": "1",
    "ZEL_ENABLE_LOADER_LOGGING": "1",
    "ZEL_LOADER_LOGGING_LEVEL": "trace",
    "ZEL_LOADER_LOG_CONSOLE": "1",
    "ZEL_LOADER_LOGGING_ENABLE_SUCCESS_PRINT": "1",
    "ZEL_LOADER_LOG_PATTERN": "[%Y-%m-%d %H:%M:%S.%e] [pid: %P] [thread-id: %t] [%l] %v",
}

# How the line starts that UR_L0_DEBUG=1 alone prints for a call, by dialect.
CALL_PREFIXES = {"adapter": "ZE ---> ", "loader": "[trace] "}

# A marker runs to the end of its line, so this is also the order of events that share one.
_OF_A_CASE = [loader.CALLS, harness.MISSING_CALL, harness.SHORTAGE, harness.MARKER]


def plain(line: bytes) -> str:
    """A line as ASCII text, which is all that filecheck is safe on."""
    return line.decode("ascii", "backslashreplace").rstrip("\r\n")


def parse(lines: Iterable[bytes]) -> Iterator[Event]:
    for number, line in enumerate(map(loader.Mender().mend, map(plain, lines)), 1):
        for form in _OF_A_CASE:
            if form.sign in line:
                yield from form.events(number, line)


def is_trace(line: str) -> bool:
    """Whether tracing printed this line, and not the program or an error."""
    return any(
        sign in line for sign in (markers.TAG, "] [thread-id: ", "ZE --->", "UR --->", "UR <---")
    )
