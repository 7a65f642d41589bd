"""`zelit diff`."""

import json
import re
import sys
from pathlib import Path

import click

from zelit.cli.options import regex
from zelit.errors import ZelitError
from zelit.runner.text import one_line
from zelit.triage import nodes
from zelit.triage.diff import document, wording
from zelit.triage.diff.comparison import Comparison
from zelit.triage.recorded import Recorded


@click.command("diff")
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", required=False, type=click.Path(path_type=Path))
@click.option("--filter", "pattern", metavar="REGEX", help="Compare only the cases that match.")
@click.option("--all", "in_full", is_flag=True, help="List and explain every case of each group.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(old: Path, new: Path | None, pattern: str | None, in_full: bool, as_json: bool) -> None:
    """List the regressions, fixes, lost coverage and changes of behaviour from run OLD to run NEW.

    A failure counts whether or not a baseline excuses it. The exit status is 1 for a regression,
    a new failure or lost coverage.

    Given one run from `zelit run --each-node`, it names the nodes that differ, and exits with 1
    if any does.

    Example: zelit diff before-upgrade after-upgrade
    """
    chosen = regex(pattern)
    if new is None:
        sys.exit(_between_nodes(Recorded(old), chosen, in_full, as_json))
    comparison = Comparison(Recorded(old), Recorded(new), chosen)
    if as_json:
        click.echo(json.dumps(document.of(comparison), indent=1))
    else:
        click.echo("\n".join(map(one_line, wording.as_text(comparison, in_full))))
    sys.exit(0 if comparison.is_green else 1)


def _between_nodes(
    run: Recorded, pattern: re.Pattern[str] | None, in_full: bool, as_json: bool
) -> int:
    if len(run.by_node) < 2:
        raise ZelitError(f"{run.name} is not a run on each of several nodes: give OLD and NEW")
    if pattern and not any(pattern.search(outcome.name) for outcome in run.outcomes):
        raise ZelitError("--filter matches no case of the run")
    dissents = nodes.dissents(run, pattern)
    if as_json:
        click.echo(json.dumps(document.of_nodes(run, dissents), indent=1))
    else:
        click.echo("\n".join(map(one_line, wording.nodes_as_text(run, dissents, in_full))))
    return 1 if dissents or run.shortfall else 0
