"""Who made an object while a call of UR's was open: the runtime, or another thread on its own.

UR's lines name no thread, so the driver's calls during one have to show which thread was in it.
"""

import re
from dataclasses import dataclass, field

from zelit.trace.calls import EVENT, MEMORY
from zelit.trace.objects import Object
from zelit.trace.records import RUNTIME
from zelit.trace.remarks import RuntimeEntry

APP, ANYONE = "app", "anyone"  # beside RUNTIME, who can have made a call to the driver

_CREATES_NOTHING = re.compile(r"ur(?:Device|Platform|Context|Kernel|USM)Get\w*Info$|Retain$")
_ONLY_ALLOCATES = re.compile(r"urUSM(?:\w+Alloc|Free)$")
_MAX_MADE, _MAX_THREADS = 1 << 16, 4096


@dataclass
class _Span:
    """What the threads did while one call of UR's was the only one open."""

    call: str
    first: str = ""
    last: str = ""
    threads: set[str] = field(default_factory=set)
    appending: set[str] = field(default_factory=set)
    made: list[tuple[str, Object]] = field(default_factory=list)


class Callers:
    def __init__(self) -> None:
        self._spans: dict[RuntimeEntry, _Span] = {}
        self._outside: set[str] = set()  # threads that have created something outside UR

    def called(self, inside: RuntimeEntry, thread: str, call: str) -> None:
        span = self._spans.get(inside) or self._spans.setdefault(inside, _Span(inside.call, thread))
        span.last = thread
        if len(span.threads) < _MAX_THREADS:
            span.threads.add(thread)
            if call.startswith("zeCommandListAppend"):
                span.appending.add(thread)

    def made(self, new: Object, thread: str, open_calls: list[RuntimeEntry]) -> None:
        pool = new.parent if new.kind == EVENT and new.parent is not new.context else None
        if not open_calls:
            if len(self._outside) < _MAX_THREADS:
                self._outside.add(thread)
            if pool:
                pool.by = APP  # the runtime shares no pool with the application
        elif not any(_may_create(each.call, new.kind) for each in open_calls):
            new.by = APP
        elif len(open_calls) == 1 and new.by == RUNTIME:
            span = self._spans.get(open_calls[0])
            if span and len(span.made) < _MAX_MADE:
                span.made.append((thread, new))

    def closed(self, entry: RuntimeEntry) -> None:
        span = self._spans.pop(entry, None)
        if span and len(span.threads) > 1:
            inside = self._thread_in(span)
            for thread, made in span.made:
                if thread != inside and made.by == RUNTIME:
                    made.by = APP if inside else ANYONE

    def close_all(self) -> None:
        for entry in list(self._spans):
            self.closed(entry)

    def _thread_in(self, span: _Span) -> str | None:
        if span.call.startswith("urEnqueue") and len(span.appending) == 1:
            return next(iter(span.appending))
        if span.first == span.last and span.first not in self._outside:
            return span.first
        never_outside = span.threads - self._outside
        if span.first == span.last:
            # It may also be the busier thread, which has pushed the other's calls in between.
            is_busier = all(thread == span.first for thread, _ in span.made[:1] + span.made[-1:])
            return None if is_busier and never_outside else span.first
        return never_outside.pop() if len(never_outside) == 1 else None


def maker(made: Object) -> str:
    """An event is its pool's owner's."""
    pool = made.parent if made.kind == EVENT and made.parent is not made.context else None
    return pool.by if pool and pool.by != RUNTIME else made.by


def _may_create(call: str, kind: str) -> bool:
    if _ONLY_ALLOCATES.match(call):
        return kind == MEMORY
    return not _CREATES_NOTHING.search(call)
