"""A ledger as a timeline: time runs down, each context has a lane, and each object a bar in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from zelit.runner import signatures
from zelit.runner.record import Outcome
from zelit.runner.signatures import Signature
from zelit.trace import findings, records
from zelit.trace.calls import CONTEXT, MEMORY
from zelit.trace.handles import Handles
from zelit.trace.records import PROBE, SCRATCH, Record, stem
from zelit.triage.lines import Line

_ROWS = 120


@dataclass
class Bar:
    """An object's life, in rows."""

    name: str
    kind: str
    lane: str
    slot: int  # its place across the lane
    is_subject: bool
    start: int
    end: int | None = None  # None if the trace never ends it
    leaked: bool = False


@dataclass(frozen=True)
class Row:
    line: Line
    lane: str | None  # where it happens; None for what has no context
    bar: Bar | None  # of the object that it is about
    is_subject: bool
    is_wrong: bool


@dataclass
class Timeline:
    subject: str  # the failure's object, by any name that the case gave it
    unexpected: set[str]  # the lines that failed a check
    lanes: dict[str, Bar | None] = field(default_factory=dict)  # with the context's own life
    bars: list[Bar] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    left_out: int = 0
    _newest: dict[tuple[str, str | None], Bar] = field(default_factory=dict)  # by name and lane

    @classmethod
    def of(cls, ledger: Sequence[Line], failure: Outcome) -> "Timeline":
        parts = list(map(Signature.parse, [*failure.unexcused, *failure.parts]))
        subject = next((part.subject for part in parts if part.subject), "")
        timeline = cls(subject, {part.line for part in parts if part.kind == signatures.FOUND})
        found = [line.record.subject for line in ledger if isinstance(line.record, records.Finding)]
        names = Handles(line.record for line in ledger).aliases([subject, *found])
        shown = _shown(ledger, names)
        timeline.left_out = len(ledger) - len(shown)
        for line in shown:
            timeline._add(line, line.record.subject in names)
        return timeline

    def _add(self, line: Line, is_subject: bool) -> None:
        newest, record = self._newest, line.record
        name, lane = record.subject, record.place
        if isinstance(record, records.Copy) and (name, None) not in newest:
            name = record.target  # it is drawn on the end that is an object
        bar = newest.get((name, lane)) or newest.get((name, None))
        is_wrong = _is_failure(record) or line.text in self.unexpected
        match record:
            case records.Alloc() | records.Create():
                kind = record.kind or "" if isinstance(record, records.Create) else MEMORY
                bar = self._begin(name, kind, name if kind == CONTEXT else lane or "", is_subject)
                newest[name, lane] = newest[name, None] = bar
            case records.NewHandle(handle=handle) if bar:
                newest[handle, None] = bar
            case records.Destroy(result=result) if bar:
                is_wrong |= bar.end is not None or lane not in (None, bar.lane)
                if bar.end is None and result is None:
                    bar.end = len(self.rows)
            case records.Finding(kind=findings.LEAK) if bar:
                bar.leaked = True
        lane = lane or (bar.lane if bar else None)
        if lane:
            self.lanes.setdefault(lane, None)
        self.rows.append(Row(line, lane, bar, is_subject, is_wrong))

    def _begin(self, name: str, kind: str, lane: str, is_subject: bool) -> Bar:
        taken = {bar.slot for bar in self.bars if bar.lane == lane and bar.end is None}
        slot = next(slot for slot in count() if slot not in taken)
        bar = Bar(name, kind, lane, slot, is_subject, len(self.rows))
        if kind == CONTEXT:
            self.lanes[lane] = bar
        else:
            self.lanes.setdefault(lane, None)
            self.bars.append(bar)
        return bar

    def slots(self, lane: str) -> int:
        return max((bar.slot + 1 for bar in self.bars if bar.lane == lane), default=1)


def _is_failure(record: Record) -> bool:
    has_failed = isinstance(record, records.Destroy | records.Refuse) and record.result is not None
    return has_failed or isinstance(record, records.Finding | records.Cut)


def _shown(ledger: Sequence[Line], names: set[str]) -> list[Line]:
    """Memory, contexts and launches, and of the rest what is named. A long ledger is thinned."""
    created = (line.record for line in ledger if isinstance(line.record, records.Create))
    minor = {record.name for record in created if record.kind != CONTEXT}

    def matters(record: Record) -> bool:
        is_minor = stem(record.subject) == PROBE or (
            record.subject in minor and isinstance(record, records.Create | records.Destroy)
        )
        return record.verb != "account" and (record.subject in names or not is_minor)

    def is_bulk(record: Record) -> bool:
        is_runtimes = isinstance(record, records.Copy) or stem(record.subject) == SCRATCH
        return is_runtimes and record.subject not in names

    shown = [line for line in ledger if matters(line.record)]
    return shown if len(shown) <= _ROWS else [line for line in shown if not is_bulk(line.record)]
