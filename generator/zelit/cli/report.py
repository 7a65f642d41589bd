"""`zelit report`."""

from pathlib import Path

import click

from zelit import progress
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.runner import record
from zelit.triage.recorded import Recorded
from zelit.triage.report import page


@click.command("report")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "output",
    metavar="FILE",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page to write.",
)
def command(runs: tuple[Path, ...], output: Path) -> None:
    """Write one self-contained HTML page about each RUN, side by side in the order given.

    The exit status is 0 whatever the runs show.

    Example: zelit report before-upgrade after-upgrade -o report.html
    """
    if output.name == record.NAME:
        raise ZelitError(f"-o {output} names a run's record: give the page another name")
    if output.exists() and not output.is_file():
        raise ZelitError(f"-o {output}: not a regular file")
    recorded = [Recorded(run) for run in runs]
    with progress.if_slow("drawing the failures"):
        write_atomically(output, page.render(recorded))
    simulated = "SIMULATED: " if any(run.simulated for run in recorded) else ""
    progress.say(f"{simulated}the report is in {output}")
