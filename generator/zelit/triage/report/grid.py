"""Runs side by side: cases against runs, and their failures by cause."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from zelit.runner import causes
from zelit.runner.causes import Group
from zelit.runner.record import Outcome
from zelit.runner.status import Status
from zelit.triage.recorded import Recorded
from zelit.triage.report import columns
from zelit.triage.report.columns import Column


@dataclass(frozen=True)
class Cell:
    column: Column
    outcome: Outcome
    anchor: str

    @property
    def has_failed(self) -> bool:
        """Whether or not a baseline excuses it."""
        return self.outcome.status not in (Status.PASS, Status.FLAKY, Status.UNSUPPORTED)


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


class Grid:
    def __init__(self, runs: Sequence[Recorded]) -> None:
        self.runs = runs
        self.columns = columns.of(runs)
        by_column = [
            {each.id: each for each in run.outcomes if each.adapter == adapter}
            for run, adapter, _ in self.columns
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

    @cached_property
    def failures(self) -> list[Group[Cell]]:
        failed = (cell for cell in self.cells if cell.has_failed)
        return causes.group(failed, lambda cell: cell.outcome)


def tally(run: Recorded) -> dict[Status, int]:
    counts = Counter(outcome.status for outcome in run.outcomes)
    return {status: counts[status] for status in Status if counts[status]}
