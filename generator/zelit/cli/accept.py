"""`zelit accept`."""

import json
from pathlib import Path

import click

from zelit import progress
from zelit.resources import writable_suites
from zelit.runner import acceptance, record
from zelit.runner.status import Status
from zelit.runner.text import counted


@click.command("accept")
@click.argument("run", type=click.Path(exists=True, path_type=Path))
@click.option("--reason", required=True, metavar="TEXT", help="Which layer is at fault, and why.")
@click.option(
    "--suites",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A suite made by `generate -o DIR`. Default: the checkout's suites/.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(run: Path, reason: str, suites: Path | None, as_json: bool) -> None:
    """Put RUN's failures, and its unexpected passes, into the baseline.

    The entries apply to the run's release, adapter and device, whatever the driver.

    Example: zelit accept my-run --reason "The driver frees it twice"
    """
    recorded = record.read(run)
    additions = acceptance.accept(recorded, reason, suites or writable_suites("--suites DIR"))
    errors = sum(outcome.status == Status.ERROR for outcome in recorded.tests)
    if as_json:
        added = [each._asdict() | {"path": str(each.path)} for each in additions]
        click.echo(json.dumps({"additions": added, "errors": errors}, indent=1))
    elif additions:
        for path, entries, cases in additions:
            # Always in the plural: scripts read this line.
            click.echo(f"{path}: {entries} more entries, for {cases} cases")
    else:
        click.echo("Nothing to accept: the baseline expects every failure of this run.")
    if errors:
        progress.say(f"{counted(errors, 'case')} ended in `error`, which no baseline excuses")
