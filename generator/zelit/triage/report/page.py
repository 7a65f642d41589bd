"""Rendering the page. Whatever comes from a run is escaped, and the page may load nothing."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from zelit.program import rules
from zelit.runner.text import printable
from zelit.triage import lines, nodes
from zelit.triage.recorded import Recorded, changed_components
from zelit.triage.report import grid
from zelit.triage.report.conformance import Conformance
from zelit.triage.report.grid import Cell, Grid, Row
from zelit.triage.report.timeline import Timeline

_HERE = Path(__file__).parent


def render(runs: Sequence[Recorded]) -> str:
    dissents = [(run, dissent) for run in runs for dissent in nodes.dissents(run)]
    conformance = Conformance(runs)
    style, script = ((_HERE / name).read_text("utf-8") for name in ("page.css", "page.js"))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    return templates.get_template("page.html.j2").render(
        conformance=conformance,
        grid=conformance.grid,
        titles={column.run: column.title for column in conformance.grid.columns},
        dissents=dissents,
        simulated=any(run.simulated for run in runs),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
        cite=rules.cite,
        facts=_facts(conformance.grid),
        tally=grid.tally,
        timeline_of=_timeline,
        changed_components=changed_components,
    )


def _as_text(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _hash(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def _facts(cases: Grid) -> dict[str, dict[str, Any]]:
    """What the filters go by, for each case."""
    causes = defaultdict(set)
    for group in cases.failures:
        for cell in group.members:
            causes[cell.outcome.id].add(str(group.cause))
    return {row.id: _facts_of(row, causes[row.id]) for row in cases.rows}


def _facts_of(row: Row, causes: set[str]) -> dict[str, Any]:
    outcomes = [cell.outcome for cell in row.present]
    params = (f"{name}={value}" for each in outcomes for name, value in each.params.items())
    reasons = (text for each in outcomes for text in (each.signature, each.summary) if text)
    return {
        "texts": sorted(map(printable, {row.id, *params, *reasons, *causes})),
        "statuses": sorted({each.status for each in outcomes}),
        "family": row.family,
        "rules": row.rules,
        "differs": row.differs,
    }


def _timeline(cell: Cell) -> Timeline | None:
    ledger = cell.column.run.ledger(cell.outcome)
    if ledger is None:
        return None
    return Timeline.of(lines.numbered(ledger), cell.outcome)
