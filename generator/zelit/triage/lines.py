"""A ledger's records with their line numbers, and the first at which two ledgers differ."""

import difflib
import re
from collections.abc import Sequence
from typing import NamedTuple

from zelit.trace import records
from zelit.trace.records import PROBE, SCRATCH, Record


class Line(NamedTuple):
    number: int
    record: Record

    @property
    def text(self) -> str:
        return records.render(self.record)

    @property
    def is_housekeeping(self) -> bool:
        """Whether the runtime is free to do this otherwise, or in another order."""
        if isinstance(self.record, records.Copy | records.Timestamp):
            return True
        is_runtimes = records.stem(self.record.subject) in (PROBE, SCRATCH)
        return is_runtimes and not isinstance(self.record, records.Finding)

    @property
    def unnumbered(self) -> str:
        """One more probe renumbers all the others, and that is no further difference."""
        return re.sub(r"#\d+", "", self.text)


class Difference(NamedTuple):
    """Where one side is None, the other has a line more."""

    old: Line | None
    new: Line | None

    def spell(self, old: str = "old", new: str = "new") -> list[str]:
        width = max(len(old), len(new))
        return [
            f"{name:<{width}}  {f'line {line.number}: {line.text}' if line else '(no such line)'}"
            for name, line in ((old, self.old), (new, self.new))
        ]


def numbered(ledger: Sequence[Record]) -> list[Line]:
    return [Line(*each) for each in enumerate(ledger, 1)]


def first_difference(old: Sequence[Line], new: Sequence[Line]) -> Difference | None:
    """Housekeeping counts only where nothing else differs: it would bury the line that matters."""
    essential = [[line for line in side if not line.is_housekeeping] for side in (old, new)]
    if found := _first(*essential):
        return found
    same = sorted(line.unnumbered for line in old) == sorted(line.unnumbered for line in new)
    return None if same else _first(old, new)


def _first(old: Sequence[Line], new: Sequence[Line]) -> Difference | None:
    before, after = ([line.unnumbered for line in side] for side in (old, new))
    if before == after:
        return None
    opcodes = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    tag, i, _, j, _ = next(opcode for opcode in opcodes if opcode[0] != "equal")
    return Difference(None if tag == "insert" else old[i], None if tag == "delete" else new[j])
