"""Every dialect at once, as in a log that someone sent."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from zelit.trace import markers, results
from zelit.trace.dialects import (
    adapter,
    any_loader,
    backtraces,
    card,
    complaints,
    deaths,
    driver,
    frameworks,
    gaps,
    harness,
    iprof,
    kernel,
    leak_table,
    loader,
    pi,
    prefixes,
    setup,
    threads,
    tracer,
    ur,
    versions,
)
from zelit.trace.dialects.form import Form
from zelit.trace.dialects.index import FormIndex
from zelit.trace.events import Entry, Return
from zelit.trace.remarks import Remark

LOADER, TRACER, ADAPTER = "the loader's log", "unitrace, onetrace or ze_tracer", "UR_L0_DEBUG"
UR, PI, IPROF, LEAK_TABLE = "SYCL_UR_TRACE", "SYCL_PI_TRACE", "iprof", "a leak table"
MESSAGES, MARKERS, VERSIONS = "error messages", "zelit's markers", "versions"

# In the order in which they share a line: the layer above prints its entry first.
DIALECTS: dict[str, Sequence[Form[Remark]]] = {
    UR: ur.FORMS,
    PI: pi.FORMS,
    ADAPTER: adapter.FORMS,
    LOADER: any_loader.FORMS,
    TRACER: tracer.FORMS,
    IPROF: iprof.FORMS,
    LEAK_TABLE: leak_table.FORMS,
    "the kernel's log": kernel.FORMS,
    "the emulated card's log": card.FORMS,
    MESSAGES: [
        *(*driver.FORMS, *setup.FORMS, *frameworks.FORMS, *deaths.FORMS),
        harness.MISSING_CALL,
    ],
    "a backtrace": backtraces.FORMS,
    MARKERS: [harness.MARKER],
    VERSIONS: versions.FORMS,
}
_TRACES = {UR, PI, ADAPTER, LOADER, TRACER, IPROF}
_COMPLAINTS, _GAPS, _UNEXPLAINED = "complaints", "gaps", "unexplained"
_LAST_RESORTS: dict[str, Sequence[Form[Remark]]] = {
    _COMPLAINTS: complaints.FORMS,  # these two for a line that is no trace's
    _GAPS: gaps.FORMS,
    _UNEXPLAINED: complaints.UNEXPLAINED,  # and this for one that is nothing else
}

_MAX_IDLE, _LONGEST_IDLE = 4096, 256
_MARKUP = re.compile(r"</?(?:mark|b|i|em|strong|code|pre|br)>|``+|\*\*+|^`|`$")

_INDEX = FormIndex(
    [(name, form) for name, forms in (DIALECTS | _LAST_RESORTS).items() for form in forms]
)


class Parser:
    def __init__(self) -> None:
        self.dialects: set[str] = set()  # those seen so far
        self.lines = 0
        self._idle: set[str] = set()  # lines that had no event; most come again and again

    def parse(self, lines: Iterable[str]) -> Iterator[tuple[str | None, Remark]]:
        """Each event, with the rank that its line's prefix names."""
        rest = iter(lines)
        sample = list(itertools.islice(rest, prefixes.SAMPLE))
        split, whole_line = prefixes.splitter(sample), any_loader.WHOLE_LINE.match
        # This loop is where the time goes. It has a short way for the loader's plain lines, on
        # which an entry is held for a line, and dropped if that line is its call's good return.
        new = tuple.__new__  # twice as fast as a named tuple's own
        held: tuple[str | None, str, str] | None = None  # its rank, thread and call
        mend = loader.Mender().mend
        number = 0
        for number, line in enumerate(itertools.chain(sample, rest), 1):
            rank, match = None, whole_line(line)
            if match is None and line not in self._idle:
                rank, line = split(line)
                line = mend(line)
                match = whole_line(line)
            if match is None:
                if held:
                    yield held[0], Entry(number - 1, held[1], held[2])
                    held = None
                for event in () if line in self._idle else self._events(number, line):
                    yield rank, event
                continue
            pid, thread, result, call, arguments = match.groups()
            if result and result[0] != "Z":
                result = results.name(result)
            if pid or not thread:
                thread = threads.name(threads.LOADER, pid, thread, call)
            if held and not (result in results.ANSWERS and held == (rank, thread, call)):
                yield held[0], Entry(number - 1, held[1], held[2])
            if result:
                held = None
                yield rank, new(Return, (number, thread, call, result, arguments))
            else:
                held = rank, thread, call
                self.dialects.add(LOADER)
        if held:
            yield held[0], Entry(number, held[1], held[2])
        self.lines = number

    def _events(self, number: int, line: str) -> list[Remark]:
        if "\n" in line:  # a JSON record's message
            return [
                each for part in line.split("\n") for each in self._events(number, part.strip())
            ]
        as_given = line
        if "&" in line and ("&gt;" in line or "&lt;" in line):
            import html  # few logs need its table

            line = html.unescape(line)
        if "`" in line or "**" in line or "</" in line:
            line = _MARKUP.sub("", line)
        # A message needs its `*` and its quotation marks, and a trace has none.
        bare = line.replace("`", "").replace("*", "") if "`" in line or "*" in line else line
        events: list[Remark] = []
        is_trace, is_marker = False, line.startswith(markers.TAG)
        for _, name, form in _INDEX.candidates(bare):
            if is_trace and name in _LAST_RESORTS:
                continue
            if (name == _UNEXPLAINED and (events or is_marker)) or (name == MESSAGES and is_marker):
                continue
            if found := form.events(number, bare if name in _TRACES else line):
                events += found
                self.dialects.add(MESSAGES if name == _COMPLAINTS else name)
                is_trace |= name in _TRACES
        if not events and len(line) < _LONGEST_IDLE:
            if len(self._idle) >= _MAX_IDLE:
                self._idle.clear()
            self._idle.add(as_given)
        return events
