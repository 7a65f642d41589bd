"""Runs side by side: cases against runs, failures by signature, and the rules covered."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zelit.program.rules import RULES, Rule
from zelit.runner.record import Outcome
from zelit.runner.status import Status
from zelit.triage.recorded import Recorded


class Column(NamedTuple):
    run: Recorded
    adapter: str


@dataclass(frozen=True)
class Cell:
    column: Column
    outcome: Outcome
    anchor: str

    @property
    def has_failed(self) -> bool:
        """Whether or not a baseline excuses it."""
        return self.outcome.status not in (Status.PASS, Status.FLAKY, Status.UNSUPPORTED)

    @property
    def broken_rules(self) -> set[str]:
        """Those that its message leads a line with."""
        if not self.outcome.parts or not self.outcome.status.is_verdict:
            return set()
        text = self.outcome.message or self.outcome.summary or ""
        return set(re.findall(r"^[A-Z][0-9]{2}\b", text, re.MULTILINE))


@dataclass(frozen=True)
class Row:
    id: str
    cells: list[Cell | None]  # by column

    @property
    def present(self) -> list[Cell]:
        return [cell for cell in self.cells if cell]

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]

    @property
    def rules(self) -> list[str]:
        return sorted({rule for cell in self.present for rule in cell.outcome.rules})

    @property
    def differs(self) -> bool:
        """Whether the columns disagree. What a baseline excuses is no difference."""
        views = {
            cell and (cell.outcome.status.is_verdict, cell.outcome.signature) for cell in self.cells
        }
        return len(views) > 1


class Coverage(NamedTuple):
    """Of one rule in one column."""

    ran: int
    broke: int


class Grid:
    def __init__(self, runs: Sequence[Recorded]) -> None:
        self.runs = runs
        # A run whose set-up failed keeps a column, so that its absence is seen.
        self.columns = [Column(run, adapter) for run in runs for adapter in run.adapters or [""]]
        by_column = [
            {each.id: each for each in run.outcomes if each.adapter == adapter}
            for run, adapter in self.columns
        ]
        self.rows = [
            Row(
                case,
                [
                    Cell(self.columns[x], found[case], f"case-{y}-{x}") if case in found else None
                    for x, found in enumerate(by_column)
                ],
            )
            for y, case in enumerate(sorted({case for found in by_column for case in found}))
        ]

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.present]

    @property
    def families(self) -> list[str]:
        return sorted({row.family for row in self.rows})

    @property
    def statuses(self) -> list[Status]:
        seen = {cell.outcome.status for cell in self.cells}
        return [status for status in Status if status in seen]

    @property
    def rules(self) -> dict[str, Rule]:
        """Every rule of ours, so that the uncovered show, and any other that a case names."""
        named = sorted({rule for row in self.rows for rule in row.rules} - RULES.keys())
        return RULES | dict.fromkeys(named, Rule("", "unknown to this zelit"))

    def coverage(self, rule: str) -> list[Coverage]:
        ran: Counter[Column] = Counter()
        broke: Counter[Column] = Counter()
        for cell in self.cells:
            is_broken = rule in cell.broken_rules
            is_named = cell.outcome.status.is_verdict and rule in cell.outcome.rules
            ran[cell.column] += is_named or is_broken
            broke[cell.column] += is_broken
        return [Coverage(ran[column], broke[column]) for column in self.columns]

    @property
    def failures(self) -> list[tuple[str, list[Cell]]]:
        """By signature: the worst status first, and then the most cases."""
        groups = defaultdict(list)
        for cell in self.cells:
            if cell.has_failed:
                groups[cell.outcome.signature or cell.outcome.summary or ""].append(cell)
        for cells in groups.values():
            cells.sort(key=lambda cell: -cell.outcome.status.rank)
        return sorted(groups.items(), key=lambda g: (-g[1][0].outcome.status.rank, -len(g[1])))


def tally(run: Recorded) -> dict[Status, int]:
    counts = Counter(outcome.status for outcome in run.outcomes)
    return {status: counts[status] for status in Status if counts[status]}
