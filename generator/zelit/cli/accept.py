"""`zelit accept`."""

from pathlib import Path

import click

from zelit import progress
from zelit.resources import writable_suites
from zelit.runner import acceptance, record
from zelit.runner.status import Status


@click.command("accept")
@click.argument("run", type=click.Path(exists=True, path_type=Path))
@click.option("--reason", required=True, metavar="TEXT", help="Which layer is at fault, and why.")
@click.option(
    "--suites",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A suite made by `generate -o DIR`. Default: the checkout's suites/.",
)
def command(run: Path, reason: str, suites: Path | None) -> None:
    """Put RUN's failures, and its unexpected passes, into the baseline.

    The entries apply to the run's release, adapter and device, whatever the driver.

    Example: zelit accept my-run --reason "The driver frees it twice"
    """
    recorded = record.read(run)
    additions = acceptance.accept(recorded, reason, suites or writable_suites("--suites DIR"))
    for path, entries, cases in additions:
        click.echo(f"{path}: {entries} more entries, for {cases} cases")
    if not additions:
        click.echo("Nothing to accept: the baseline expects every failure of this run.")
    if errors := sum(outcome.status == Status.ERROR for outcome in recorded["tests"]):
        progress.say(f"{errors} cases ended in `error`, which no baseline excuses")
