"""`zelit report`."""

from pathlib import Path

import click

from zelit import progress
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.runner import record
from zelit.triage.recorded import Recorded
from zelit.triage.report import markdown, page, spreadsheet

_FORMATS = {".md": markdown.render, ".markdown": markdown.render, ".csv": spreadsheet.render}


@click.command("report")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "output",
    metavar="FILE",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write: Markdown if it ends in .md, CSV if in .csv, and else HTML.",
)
def command(runs: tuple[Path, ...], output: Path) -> None:
    """Write the verdict on each RUN, and a table of the rules against the runs.

    The runs stand side by side in the order given. The HTML page needs no other file, and also
    has every case and a timeline of each failure. The exit status is 0 whatever the runs show.

    Example: zelit report before-upgrade after-upgrade -o report.html

    Example: zelit report runs/* -o conformance.md
    """
    if output.name == record.NAME:
        raise ZelitError(f"-o {output} names a run's record: give the report another name")
    if output.exists() and not output.is_file():
        raise ZelitError(f"-o {output}: not a regular file")
    recorded = [Recorded(run) for run in runs]
    render = _FORMATS.get(output.suffix.lower(), page.render)
    with progress.if_slow("writing the report"):
        write_atomically(output, render(recorded))
    simulated = "SIMULATED: " if any(run.simulated for run in recorded) else ""
    progress.say(f"{simulated}the report is in {output}")
