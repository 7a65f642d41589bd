"""A ledger as a timeline: time runs down, each context has a lane, and each object a bar in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from zelit.runner.record import Outcome
from zelit.trace import findings
from zelit.trace.calls import CONTEXT, MEMORY
from zelit.trace.ledger import PROBE, SCRATCH
from zelit.triage.lines import Line

_ROWS = 120
_BIRTHS, _DEATHS = ("alloc", "create"), ("free", "destroy")
_ALIASES = ("wrap", "share", "slice")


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
    signature: Sequence[str]
    lanes: dict[str, Bar | None] = field(default_factory=dict)  # with the context's own life
    bars: list[Bar] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    left_out: int = 0
    _newest: dict[tuple[str, str | None], Bar] = field(default_factory=dict)  # by name and lane

    @classmethod
    def of(cls, ledger: Sequence[Line], failure: Outcome) -> "Timeline":
        named = re.search(r"\(object: (\S+)\)$", failure.summary or "")
        timeline = cls(named[1] if named else "", failure.parts)
        names = _names(ledger, timeline.subject)
        shown = _shown(ledger, names)
        timeline.left_out = len(ledger) - len(shown)
        for line in shown:
            timeline._add(line, line.subject in names)
        return timeline

    def _add(self, line: Line, is_subject: bool) -> None:
        newest = self._newest
        name, lane, row = line.subject, line.field("in"), len(self.rows)
        if line.verb == "copy":  # drawn on the end that is an object
            name = name if (name, None) in newest else "".join(line.text.split()[3:4])
        bar = newest.get((name, lane)) or newest.get((name, None))
        is_wrong = line.verb == "finding" or "result=" in line.text or "trace cut" in line.text
        is_wrong |= f"found {line.text}" in self.signature
        if line.verb in _BIRTHS:
            kind = MEMORY if line.verb == "alloc" else "".join(line.text.split()[2:3])
            bar = self._begin(name, kind, name if kind == CONTEXT else lane or "", is_subject)
            newest[name, lane] = newest[name, None] = bar
        elif line.verb in _ALIASES and bar:
            newest[line.field("as") or "", None] = bar
        elif line.verb in _DEATHS and bar:
            is_wrong |= bar.end is not None or lane not in (None, bar.lane)
            if bar.end is None and "result=" not in line.text:
                bar.end = row
        elif bar and line.text.startswith(f"finding {findings.LEAK} "):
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


def _names(ledger: Sequence[Line], subject: str) -> set[str]:
    """The subject and each object with a finding, with the buffers that they are known by."""
    names = {subject, *(line.subject for line in ledger if line.verb == "finding")}
    pairs = [{line.subject, line.field("as") or ""} for line in ledger if line.verb in _ALIASES]
    while joined := [pair for pair in pairs if pair & names and not pair <= names]:
        names.update(*joined)
    return names


def _shown(ledger: Sequence[Line], names: set[str]) -> list[Line]:
    """Memory, contexts and launches, and of the rest what is named. A long ledger is thinned."""
    minor = {
        line.subject
        for line in ledger
        if line.verb == "create" and CONTEXT not in line.text.split()[2:3]
    }

    def matters(line: Line) -> bool:
        is_minor = line.stem == PROBE or (line.subject in minor and line.verb in _BIRTHS + _DEATHS)
        return line.verb != "account" and (line.subject in names or not is_minor)

    shown = list(filter(matters, ledger))
    if len(shown) > _ROWS:
        shown = [
            line
            for line in shown
            if line.subject in names or not (line.verb == "copy" or line.stem == SCRATCH)
        ]
    return shown
