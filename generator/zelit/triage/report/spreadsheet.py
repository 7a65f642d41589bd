"""The report as CSV: a row for the verdict, and then one for each rule."""

import csv
import io
from collections.abc import Sequence

from zelit.runner.status import Status
from zelit.runner.text import one_line
from zelit.triage.recorded import Recorded
from zelit.triage.report.columns import Column
from zelit.triage.report.conformance import Conformance, status_of

_VERDICTS = {
    Status.UNSUPPORTED: "untested",
    Status.PASS: "passed",
    Status.XFAIL: "passed with known faults",
    Status.FAIL: "FAILED",
    Status.ERROR: "inconclusive",
}


def render(runs: Sequence[Recorded]) -> str:
    conformance = Conformance(runs)
    table = conformance.whole
    verdict = " ".join([conformance.verdict, *conformance.notes])
    rows = [
        ["rule", "what it demands", *map(_heading, table.columns), "broken by"],
        ["verdict", verdict, *(_VERDICTS[status_of(each)] for each in table.columns), ""],
        *([r.name, r.rule.text, *map(str, r.standings), "; ".join(r.causes)] for r in table.rows),
    ]
    file = io.StringIO()
    # All are quoted, since some spreadsheets split at semicolons too.
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(_text, row) for row in rows)
    text = file.getvalue()
    return text if text.isascii() else f"\N{BYTE ORDER MARK}{text}"  # or Excel misreads UTF-8


def _heading(column: Column) -> str:
    """It has the device too, since a sheet has no title to say it."""
    run = column.run
    device = [] if run.device in (None, *column.title.details) else [str(run.device)]
    return ", ".join(filter(None, [f"runtime {column.name}", *device, run.simulated_mark]))


def _text(text: str) -> str:
    """A spreadsheet takes what starts with no letter for a formula, a number or a date."""
    text = one_line(text)
    return text if not text or text[0].isalpha() else f"'{text}"
