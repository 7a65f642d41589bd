"""`zelit reproduce`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from zelit.cli.case_paths import CasePath
from zelit.cli.options import COMPLETERS, query_release, selecting
from zelit.reproduce import folder
from zelit.reproduce.reproduction import reproduce
from zelit.reproduce.subject import Subject
from zelit.reproduce.trials import RUNS, RUNS_OF_A_RACE
from zelit.runner import known
from zelit.runner.text import one_line
from zelit.stacks import stack
from zelit.stacks.selection import Selection


@click.command("reproduce")
@click.argument("name", metavar="CASE_OR_FINDING", shell_complete=CasePath().shell_complete)
@click.option(
    "-o",
    "output",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the test, run.sh and report.md.",
)
@click.option(
    "--against",
    "releases",
    metavar="RELEASE",
    multiple=True,
    shell_complete=COMPLETERS["stack"],
    help="Also run this release as a control. Repeatable.",
)
@click.option("--no-controls", is_flag=True, help="Don't try the other adapter and driver.")
@click.option(
    "--repeat",
    type=click.IntRange(1),
    metavar="N",
    help=f"Runs of the case. Default: {RUNS}, or {RUNS_OF_A_RACE} for a known race.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@selecting
def command(
    name: str,
    output: Path,
    releases: tuple[str, ...],
    no_controls: bool,
    repeat: int | None,
    as_json: bool,
    options: dict[str, str],
) -> None:
    """Write a test with no zelit in it, a script that runs it, and a report for a bug tracker.

    The test is test.cpp, or test.py for a fault in dpctl or numba-dpex. It is built and run, and
    so are the controls. For a finding, what the options leave open is chosen so that it shows.

    Example: zelit reproduce host-transfer-leaks -o for-upstream
    """
    Selection.from_options(options)  # a slip is refused before the folder is made
    finding = None if Path(name).is_file() else known.findings().get(name)
    case = known.case_of(name) if finding else CasePath().convert(name, None, None)
    subject = Subject.of(case, finding)
    for release in releases:
        stack.check_name(release)
        query_release("stack", release)
    folder.check_free(output)

    made = reproduce(
        subject, output, options, repeat=repeat, has_controls=not no_controls, releases=releases
    )
    test = made.test.name
    if as_json:
        answer = {
            "case": str(subject.case),
            "finding": finding and finding.name,
            "title": made.title,
            "test": str(output / test),
            "simulated": made.trial.observed.simulated,
            "selection": made.trial.options,
            "signature": [str(problem.signature) for problem in made.trial.problems],
            "shows": made.rows[0].shows,
            "controls": list(map(asdict, made.rows[1:])),
        }
        click.echo(json.dumps(answer, indent=1))
        return
    click.echo(one_line(made.title))
    for row in made.rows:
        click.echo(one_line(f"  {row.name}: the case {row.case}; {test} {row.test}"))
    click.echo(one_line(f"{output} has {test}, {folder.SCRIPT} and {folder.REPORT}"))
