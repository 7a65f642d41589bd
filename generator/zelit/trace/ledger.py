"""The ledger: a case's trace reduced to stable records about named objects, and its findings."""

from collections.abc import Iterable, Iterator
from typing import Self

from zelit.trace import dialects, findings, markers, records
from zelit.trace.dialects import threads
from zelit.trace.events import Entry, Marker, MissingCall, Return
from zelit.trace.findings import Finding
from zelit.trace.process import ProcessLedger
from zelit.trace.records import Record


class _Process(ProcessLedger):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.has_begun = False  # by a marker, so it has promised to mark its end too
        self.held_back: list[Record] = []

    @property
    def is_cut(self) -> bool:
        return not self.has_ended and (self.has_begun or bool(self.left()))


class Ledger:
    """Each process has objects of its own, since two may well have the same handles and threads.

    The records of the first come as the trace is read. Those of the others follow, a process at a
    time, so that their order doesn't depend on how the processes were scheduled.
    """

    def __init__(self) -> None:
        self.history: list[Record] = []  # filled by `of` alone
        self.findings: list[Finding] = []  # once the trace is read
        self._first = _Process("")
        self._first.has_begun = True
        self._by_pid: dict[str, _Process] = {}
        self._by_thread: dict[str, _Process] = {}

    @classmethod
    def of(cls, trace: bytes) -> Self:
        """The ledger of a trace that is all there."""
        ledger = cls()
        ledger.history = list(ledger.records(trace.split(b"\n")))
        return ledger

    @property
    def stop(self) -> Marker | None:
        """How the case stopped, or else one of its processes did early. None if it never said."""
        stops = (each.stop for each in (self._first, *self._others()))
        return next((s for s in stops if s and s.kind != markers.END), self._first.stop)

    @property
    def is_whole(self) -> bool:
        """Whether every process reached its end."""
        return not any(each.is_cut for each in (self._first, *self._others()))

    @property
    def is_sound(self) -> bool:
        return self.is_whole and not self.findings

    def read(self, trace: Iterable[bytes]) -> Iterator[str]:
        """Yield the ledger's lines."""
        return map(records.render, self.records(trace))

    def records(self, trace: Iterable[bytes]) -> Iterator[Record]:
        """Yield the ledger's records. The last is an End, an EndWithoutValues or a Cut."""
        for event in dialects.parse(trace):
            if isinstance(event, Entry):
                self._of_thread(event.thread).entries[event.thread] = event
                continue
            if isinstance(event, MissingCall):
                detail = "the reference device lacks it"
                self._first.report(Finding(findings.MISSING_CALL, event.call, detail, event.line))
                continue
            if isinstance(event, Return):
                process = self._of_thread(event.thread)
                shown = process.returned(event)
            else:
                process = self._of_pid(event.pid)
                shown = self._marked(process, event)
            if process is self._first:
                yield from shown
            else:
                process.held_back += shown
        yield from self._close()

    def _of_thread(self, thread: str) -> _Process:
        if thread not in self._by_thread:
            self._by_thread[thread] = self._of_pid(threads.origin(thread)[1])
        return self._by_thread[thread]

    def _of_pid(self, pid: str) -> _Process:
        if not pid:  # as in the traces of earlier versions
            return self._first
        if pid not in self._by_pid:
            number = len(self._by_pid)
            self._by_pid[pid] = _Process(f"child#{number}") if number else self._first
        return self._by_pid[pid]

    def _others(self) -> list[_Process]:
        others = [each for each in self._by_pid.values() if each is not self._first]
        return sorted(others, key=lambda each: records.stem(each.name))

    def _marked(self, process: _Process, marker: Marker) -> list[Record]:
        if marker.kind not in (markers.BEGIN, markers.FORK):
            record = process.marked(marker)
            return [] if record is None else [record]
        words = marker.text.split()
        if marker.kind == markers.FORK and words and (parent := self._by_pid.get(words.pop(0))):
            process.inherit(parent)
        process.has_begun = True
        process.name = words[0] if words else process.name
        return []

    def _close(self) -> Iterator[Record]:
        yield from self._first.close()
        self.findings = list(self._first.findings)
        for process in self._others():
            section = [*process.held_back, *process.close()]
            if process.has_begun or process.held_back:
                yield records.Process(process.name)
                yield from section
            self.findings += (each._replace(process=process.name) for each in process.findings)
        yield from (finding.record for finding in self.findings)
        processes = [self._first, *self._others()]
        if cut := next((each for each in processes if each.is_cut), None):
            yield records.Cut() if cut is self._first else records.Cut(f"process {cut.name}")
        elif any(each.has_values for each in processes):
            yield records.End(len(self.findings))
        else:
            yield records.EndWithoutValues()
