"""The verdict on some runs, and how each rule stands in each of their columns."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from zelit.program.rules import RULES, Rule
from zelit.runner import causes
from zelit.runner.status import Status
from zelit.runner.text import counted
from zelit.triage.recorded import Recorded
from zelit.triage.report import columns
from zelit.triage.report.columns import Column
from zelit.triage.report.grid import Grid

_WIDEST = 8  # columns in one table. More are split by device.
_SEVERITY = [Status.UNSUPPORTED, Status.PASS, Status.XFAIL, Status.ERROR, Status.FAIL]


@dataclass
class Standing:
    """Of one rule in one column. The numbers count cases."""

    ran: int = 0
    broke: int = 0
    unexpected: int = 0  # those of `broke` that no baseline excuses
    causes: Counter[str] = field(default_factory=Counter)

    @property
    def status(self) -> Status:
        if self.broke:
            return Status.FAIL if self.unexpected else Status.XFAIL
        return Status.PASS if self.ran else Status.UNSUPPORTED

    def __str__(self) -> str:
        if self.broke:
            return f"{'FAIL' if self.unexpected else 'known'} {self.broke}/{self.ran}"
        return f"ok {self.ran}" if self.ran else "untested"

    @property
    def in_words(self) -> str:
        if self.broke:
            return f"{self.broke} of {counted(self.ran, 'case')} broke it: {'; '.join(self.causes)}"
        return f"It held in {counted(self.ran, 'case')}." if self.ran else "No case tested it."


@dataclass(frozen=True)
class RuleRow:
    name: str
    rule: Rule
    standings: list[Standing]  # by column

    @property
    def causes(self) -> list[str]:
        together: Counter[str] = sum((each.causes for each in self.standings), Counter())
        return [cause for cause, _ in together.most_common()]


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[RuleRow]

    @property
    def broken(self) -> list[RuleRow]:
        """Those with an unexpected failure come first."""
        rows = [row for row in self.rows if row.causes]
        return sorted(rows, key=lambda row: not any(each.unexpected for each in row.standings))

    @property
    def held(self) -> list[RuleRow]:
        return [r for r in self.rows if not r.causes and any(each.ran for each in r.standings)]

    @property
    def untested(self) -> list[RuleRow]:
        return [row for row in self.rows if not any(each.ran for each in row.standings)]


class Conformance:
    legend = (
        "“ok 12” means that the rule held in all 12 cases that test it. “known 2/12” means that "
        "2 of them broke it, as the baseline expects. “FAIL” means that the baseline doesn't."
    )

    def __init__(self, runs: Sequence[Recorded]) -> None:
        self.runs = [each for run in runs for each in run.by_node.values() or [run]]
        self.grid = Grid(self.runs)
        self._standings: dict[tuple[Recorded, str, str], Standing] = defaultdict(Standing)
        for run in self.runs:
            self._count(run)
        # Every rule of ours, so that the untested show, and any other that a case names.
        named = {rule for row in self.grid.rows for rule in row.rules}
        others = sorted({*named, *(rule for _, _, rule in self._standings)} - RULES.keys())
        self.rules = RULES | dict.fromkeys(others, Rule("", "a rule that this zelit doesn't know"))
        self.whole = self._table(self.runs)

    @property
    def tables(self) -> list[Table]:
        if len(self.whole.columns) <= _WIDEST:
            return [self.whole]
        by_device = defaultdict(list)
        for run in self.runs:
            by_device[run.device].append(run)
        return list(map(self._table, by_device.values()))

    @cached_property
    def status(self) -> Status:
        return max(map(status_of, self.grid.columns), key=_SEVERITY.index)

    @property
    def verdict(self) -> str:
        simulated = "SIMULATED: " if any(run.simulated for run in self.runs) else ""
        return f"{simulated}{self._verdict()}"

    @property
    def notes(self) -> list[str]:
        """The sentences that go with the verdict."""
        return list(dict.fromkeys(self._notes()))

    def _verdict(self) -> str:
        failures = self.grid.failures
        if self.status == Status.FAIL:
            unexpected = [group for group in failures if group.status.is_finding]
            results = len({cell.anchor for group in unexpected for cell in group.members})
            count = counted(len({group.cause for group in unexpected}), "cause")
            return f"Failed with {counted(results, 'unexpected result')}, from {count}."
        if self.status == Status.ERROR:
            return "Inconclusive. Nothing failed unexpectedly, but not all that was selected ran."
        if self.status == Status.XFAIL:
            faults = counted(len({group.cause for group in failures}), "known fault")
            return f"Passed with {faults}. Nothing failed unexpectedly."
        return "Passed. Every rule that was tested holds."

    def _notes(self) -> Iterator[str]:
        whole = self.whole
        yield (
            f"Of {len(self.rules)} rules, {len(whole.broken)} broke somewhere, {len(whole.held)} "
            f"held wherever they were tested, and {len(whole.untested)} went untested."
        )
        for column in whole.columns:
            run = column.run
            if run.shortfall:
                yield f"The run of {column.title} is not complete: {run.shortfall}"
            if errors := sum(outcome.status == Status.ERROR for outcome in run.outcomes):
                yield f"In the run of {column.title}, {counted(errors, 'case')} gave no verdict."
        yield from (f"{run.simulation}." for run in self.runs if run.simulation)

    def _count(self, run: Recorded) -> None:
        for outcome in run.outcomes:
            if not outcome.status.is_verdict:
                continue
            breaches = causes.breaches(outcome)
            for rule in {*outcome.rules, *(each.rule for each in breaches if each.rule)}:
                against = [each for each in breaches if each.rule == rule]
                # A case that was cut short never came to the checks of its other rules.
                if not against and causes.is_cut_short(outcome):
                    continue
                standing = self._standings[run, outcome.adapter, rule]
                standing.ran += 1
                standing.broke += bool(against)
                standing.unexpected += not all(each.is_excused for each in against)
                standing.causes.update({e.cause.finding or e.cause.symptom for e in against})

    def _table(self, runs: Sequence[Recorded]) -> Table:
        own = columns.of(runs)
        rows = [
            RuleRow(name, rule, [self._standings[run, adapter, name] for run, adapter, _ in own])
            for name, rule in self.rules.items()
        ]
        devices = dict.fromkeys(
            f"{run.device} ({run.simulated_mark})" if run.simulated else run.device
            for run in runs
            if run.device
        )
        return Table(f"On {', '.join(devices) or 'no device'}", own, rows)


def status_of(column: Column) -> Status:
    """ERROR stands for inconclusive, XFAIL for known faults alone, and UNSUPPORTED for untested."""
    statuses = {each.status for each in column.run.outcomes if each.adapter == column.adapter}
    if any(status.is_finding for status in statuses):
        return Status.FAIL
    # A selection may have no case for one of its adapters.
    is_empty = not any(each.status.is_verdict for each in column.run.outcomes)
    if is_empty or Status.ERROR in statuses or column.run.shortfall:
        return Status.ERROR
    if not any(status.is_verdict for status in statuses):
        return Status.UNSUPPORTED
    return Status.XFAIL if Status.XFAIL in statuses else Status.PASS
