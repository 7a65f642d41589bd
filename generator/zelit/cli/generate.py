"""`zelit generate`."""

from pathlib import Path

import click

from zelit import progress
from zelit.cases import coverage, suite
from zelit.cli.options import selecting
from zelit.errors import ZelitError
from zelit.profiles import calibration, comparison, profile
from zelit.resources import ROOT, writable_suites
from zelit.stacks.environment import provision
from zelit.stacks.observation import observe
from zelit.stacks.selection import Selection

_RULES = ROOT / "docs/rules.md"


@click.command("generate")
@click.option(
    "-o",
    "output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a suite that `lit DIR` runs. Default: the checkout's suites/.",
)
@click.option(
    "--templates",
    "own",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of your own families, to render beside ours.",
)
@click.option("--check", is_flag=True, help="Write nothing; list what is out of date, and exit 1.")
@selecting
def command(
    output: Path | None, own: tuple[Path, ...], check: bool, options: dict[str, str]
) -> None:
    """Render the suites. With --stack or another selecting option, measure its profile first.

    In a checkout, and without -o, this also writes the table of rules, docs/rules.md.

    Example: zelit generate --stack 2025.3.2 --device hardware
    """
    in_checkout = output is None
    output = output or writable_suites("-o DIR")
    if options and check:
        raise ZelitError(f"--check measures nothing, so it takes no --{next(iter(options))}")
    if "library" in options:
        raise ZelitError("a profile describes a release as it ships: leave out --library")
    if options:
        _calibrate(Selection.from_options(options), output)
    with progress.if_slow("rendering the cases"):
        changes = suite.changes(output, own, profile.load_all(output))
    gaps = []
    if in_checkout:
        covered = coverage.Coverage(coverage.generated(output, changes))
        gaps, page = list(covered.gaps()), covered.page()
        if not _RULES.is_file() or _RULES.read_bytes() != page.encode():
            changes.write[_RULES] = page
    if check:
        for state, paths in (("out of date", changes.write), ("stale", changes.remove)):
            click.echo("".join(f"{state}: {path}\n" for path in paths), nl=False)
        click.echo("".join(f"rule {gap}\n" for gap in gaps), nl=False)
        if changes.write or changes.remove or gaps:
            raise click.exceptions.Exit(1)
        click.echo(f"{changes.total} cases are current.")
    else:
        changes.apply()
        written, removed = len(changes.write), len(changes.remove)
        click.echo(
            f"{changes.total} cases in {output}: {written} files written, {removed} removed."
        )
        if gaps:
            progress.say(f"warning: the table of rules has gaps, which --check lists ({len(gaps)})")


def _calibrate(selection: Selection, output: Path) -> None:
    known = profile.load_all(output)
    measured = []
    for environment in provision(selection).each_adapter():
        observed = observe(environment)
        if not observed.has_values:
            progress.say(f"loader {observed.loader} prints no values, so a leak wouldn't show")
            environment = provision(environment.with_options(loader=Selection.loader).selection)
            observed = observe(environment)
        progress.say(f"calibrating on {observed.summary(selection.stack)}")
        measured.append(calibration.measure(environment, observed))
    # Only now, so that a refusal on one adapter leaves no profile of the other behind.
    for each in measured:
        label = f"{'SIMULATED ' if each.key.simulated else ''}{each.name}"
        click.echo(f"{label}: stored {each.store(output)}")
        if near := comparison.nearest(each, known):
            found = "; ".join(comparison.differences(near, each)) or "no difference"
            click.echo(f"  against {near.name}: {found}")
