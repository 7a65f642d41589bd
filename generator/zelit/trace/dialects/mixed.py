"""Every dialect at once, as in a log that someone sent."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from zelit.trace.dialects import (
    adapter,
    any_loader,
    harness,
    leak_table,
    messages,
    pi,
    prefixes,
    threads,
    tracer,
    ur,
    versions,
)
from zelit.trace.dialects.form import Form
from zelit.trace.events import Entry, Return
from zelit.trace.remarks import Remark

LOADER, TRACER, ADAPTER = "the loader's log", "unitrace, onetrace or ze_tracer", "UR_L0_DEBUG"
UR, PI, LEAK_TABLE = "SYCL_UR_TRACE", "SYCL_PI_TRACE", "a leak table"

# In the order in which they share a line: the layer above prints its entry first.
DIALECTS: dict[str, Sequence[Form[Remark]]] = {
    UR: ur.FORMS,
    PI: pi.FORMS,
    ADAPTER: adapter.FORMS,
    LOADER: any_loader.FORMS,
    TRACER: tracer.FORMS,
    LEAK_TABLE: leak_table.FORMS,
    "error messages": [*messages.FORMS, harness.MISSING_CALL],
    "zelit's markers": [harness.MARKER],
    "versions": versions.FORMS,
}
_LAST_RESORTS: list[Form[Remark]] = [messages.COMPLAINT, *messages.GAPS]

_FORMS = [(form.sign, name, form) for name, forms in DIALECTS.items() for form in forms]
_MARKUP = re.compile(r"</?(?:mark|b|i|em|strong|code|pre|br)>|[`*]+")


class Parser:
    def __init__(self) -> None:
        self.dialects: set[str] = set()  # those seen so far
        self.lines = 0

    def parse(self, lines: Iterable[str]) -> Iterator[tuple[str | None, Remark]]:
        """Each event, with the rank that its line's prefix names."""
        whole_line, new = any_loader.WHOLE_LINE.match, tuple.__new__
        number = 0
        for number, (rank, line) in enumerate(prefixes.strip(lines), 1):
            match = whole_line(line)
            if match is None:
                for event in self._events(number, line) if line else ():
                    yield rank, event
                continue
            # The short way, down to skipping a named tuple's constructor, is for the speed.
            pid, thread, result, call, arguments = match.groups()
            if pid or not thread:
                thread = threads.name(threads.LOADER, pid, thread, call)
            if result:
                yield rank, new(Return, (number, thread, call, result, arguments))
            else:
                self.dialects.add(LOADER)
                yield rank, new(Entry, (number, thread, call, ""))
        self.lines = number

    def _events(self, number: int, line: str) -> list[Remark]:
        if "&gt;" in line or "&lt;" in line:
            line = html.unescape(line)
        if "`" in line or "*" in line or "</" in line:
            line = _MARKUP.sub("", line)
        events: list[Remark] = []
        is_trace = False
        for _, name, form in [each for each in _FORMS if each[0] in line]:
            if found := form.events(number, line):
                events += found
                self.dialects.add(name)
                is_trace |= name in (UR, PI, ADAPTER, LOADER, TRACER)
        for form in () if is_trace else _LAST_RESORTS:
            if form.sign in line:
                events += form.events(number, line)
        return events
