"""The report as Markdown. Its tables are padded, so that they can be read in a terminal too."""

import re
from collections.abc import Iterable, Iterator, Sequence

from zelit.runner.text import one_line
from zelit.triage.recorded import Recorded
from zelit.triage.report import grid
from zelit.triage.report.conformance import Conformance, Table

# What is markup anywhere in a line, and what GitHub would make a link, a mention or an emoji of.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.")


def render(runs: Sequence[Recorded]) -> str:
    return "\n\n".join(_blocks(Conformance(runs))) + "\n"


def _blocks(conformance: Conformance) -> Iterator[str]:
    yield "# Conformance"
    yield f"**{_text(conformance.verdict)}**"
    yield from map(_text, conformance.notes)
    yield "## Rules"
    yield conformance.legend
    for table in conformance.tables:
        yield f"### {_text(table.title)}"
        yield from _rules(table)
    if failures := conformance.grid.failures:
        yield "## Failures by cause"
        yield _table(
            ["status", "results", "rule", "cause", "for example"],
            (
                [
                    group.status,
                    len(group.members),
                    group.rule or "",
                    group.cause.finding or group.cause.symptom,
                    f"{group.members[0].outcome.id} on {group.members[0].column.name}",
                ]
                for group in failures
            ),
        )
    yield "## Runs"
    facts = ("runtime", "adapter", "loader", "driver", "device")
    titles = {column.run: column.title for column in conformance.grid.columns}
    yield _table(
        ["run", *facts, "started", "results"],
        (
            [
                title,
                *(run.components.get(name, "") for name in facts),
                run.started[:10],
                ", ".join(f"{count} {status}" for status, count in grid.tally(run).items()),
            ]
            for run, title in titles.items()
        ),
    )


def _rules(table: Table) -> Iterator[str]:
    if rows := [*table.broken, *table.held]:
        yield _table(
            ["rule", *(column.name for column in table.columns), "broken by", "what it demands"],
            ([row.name, *row.standings, "; ".join(row.causes), row.rule.text] for row in rows),
            ragged=2,
        )
    if table.untested:
        yield f"Not tested: {_text(', '.join(row.name for row in table.untested))}."


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], ragged: int = 1) -> str:
    """The last `ragged` columns have long texts, and are not padded."""
    cells = [[_text(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    widths[-ragged:] = [3] * ragged
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
