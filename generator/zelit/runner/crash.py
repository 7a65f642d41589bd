"""What a case's trace shows of a crash: its native backtrace, and the library at fault."""

import ctypes
import os
import re
from dataclasses import dataclass
from pathlib import Path

from zelit.install import native
from zelit.resources import TOOLS
from zelit.runner import symbols
from zelit.trace import dialects

ENTRY = "backtrace/handler"  # in the cache

_FRAME = re.compile(rb"^zelit-crash: #\d+ (.*)(\+0x[0-9a-f]+) \[(.*)\]\n", re.MULTILINE)
# These raise the signal, or trip over a bad pointer, on their caller's behalf.
_BYSTANDERS = (
    *("libc.so", "libc-", "libm.so", "libpthread", "libgcc_s", "libstdc++", "libc++", "libintlc"),
    *("ld-", "linux-vdso", "?"),
)
_LAST_LINES = 12


@dataclass(frozen=True)
class Crash:
    library: str | None  # the innermost that is no part of the C or C++ runtime, as libsycl.so
    frames: list[str]  # innermost first, each as `LIBRARY+OFFSET FUNCTION`
    output: list[str]  # the last that it printed besides its trace, such as an assertion's text

    @classmethod
    def of(cls, trace: bytes) -> "Crash":
        """It has no frames if the process was killed, or died before it came to `case()`."""
        frames = [_frame(*each) for each in _FRAME.findall(trace)]
        suspect = next((name for name, _, _ in frames if not name.startswith(_BYSTANDERS)), None)
        lines = map(dialects.plain, without_backtrace(trace).splitlines())
        return cls(
            suspect and re.sub(r"(?<=\.so)[.\d]+$", "", suspect),
            [f"{name}{offset} {function}".rstrip() for name, offset, function in frames],
            [line for line in lines if line and not dialects.is_trace(line)][-_LAST_LINES:],
        )


def handler() -> Path:
    """The library that prints the backtrace. The harness loads what ZELIT_BACKTRACE names."""
    sources = native.sources(TOOLS / "backtrace")
    what = "the crash handler"
    return native.build(ENTRY, "libzelit_backtrace.so", what, sources, link_flags=["-ldl"])


def without_backtrace(trace: bytes) -> bytes:
    return _FRAME.sub(b"", trace)


def _frame(file: bytes, offset: bytes, symbol: bytes) -> tuple[str, str, str]:
    """The handler knows only the functions that a library exports."""
    symbol = symbol or symbols.function_at(Path(os.fsdecode(file)), int(offset, 16))
    return Path(dialects.plain(file)).name, offset.decode(), _demangled(symbol)


def _demangled(symbol: bytes) -> str:
    if not symbol.startswith(b"_Z"):
        return dialects.plain(symbol)
    runtime = ctypes.CDLL("libstdc++.so.6")
    demangle = runtime["__cxa_demangle"]
    demangle.restype = ctypes.c_void_p
    name = ctypes.c_char_p(demangle(symbol, None, None, None))
    try:
        return dialects.plain(name.value or symbol)
    finally:
        runtime.free(name)
