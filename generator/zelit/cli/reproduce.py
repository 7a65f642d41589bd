"""`zelit reproduce`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from zelit import progress
from zelit.cli.case_paths import CasePath
from zelit.cli.options import COMPLETERS, query_release, selecting
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.reproduce import folder, report, trials
from zelit.reproduce.report import Row
from zelit.reproduce.subject import Subject
from zelit.runner import known
from zelit.runner.text import one_line
from zelit.stacks import stack
from zelit.stacks.environment import provision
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
    default=3,
    metavar="N",
    help="Runs of the case, to tell a race. Default: 3.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@selecting
def command(
    name: str,
    output: Path,
    releases: tuple[str, ...],
    no_controls: bool,
    repeat: int,
    as_json: bool,
    options: dict[str, str],
) -> None:
    """Write a test with no zelit in it, a script that runs it, and a report for a bug tracker.

    The test is test.cpp, or test.py for a fault in dpctl or numba-dpex. It is built and run, and
    so are the controls. For a finding, what the options leave open is chosen so that it shows.

    Example: zelit reproduce host-transfer-leaks -o for-upstream
    """
    finding = None if Path(name).is_file() else known.findings().get(name)
    case = known.case_of(name) if finding else CasePath().convert(name, None, None)
    subject = Subject.of(case, finding)
    for release in releases:
        stack.check_name(release)
        query_release("stack", release)
    folder.check_free(output)

    trial = trials.find(subject, options, repeat)
    progress.say(trial.observed.summary(trial.environment.stack.name))
    title = report.title(subject, trial)
    test = subject.test(trial.problems, report.about(trial))
    folder.write(output, test, trial)

    controls = {} if no_controls else trials.controls(trial)
    controls |= {f"release {release}": {"stack": release} for release in releases}
    with progress.step(f"trying {test.name}"):
        verdict = folder.run(output, {})
    rows = [Row.of("as above", trial, verdict)]
    for control, changes in controls.items():
        with progress.step(f"trying {control}"):
            rows.append(_control(subject, trial, control, changes, output))
    write_atomically(output / folder.REPORT, report.text(subject, trial, test, verdict, rows))

    if as_json:
        answer = {
            "case": str(subject.case),
            "finding": finding and finding.name,
            "title": title,
            "test": str(output / test.name),
            "simulated": trial.observed.simulated,
            "selection": trial.options,
            "signature": [str(problem.signature) for problem in trial.problems],
            "shows": verdict.shows,
            "controls": list(map(asdict, rows[1:])),
        }
        click.echo(json.dumps(answer, indent=1))
        return
    click.echo(one_line(title))
    for row in rows:
        click.echo(one_line(f"  {row.name}: case: {row.case}; {test.name}: {row.test}"))
    click.echo(one_line(f"{output} has {test.name}, {folder.SCRIPT} and {folder.REPORT}"))


def _control(
    subject: Subject, trial: trials.Trial, name: str, changes: dict[str, str], output: Path
) -> Row:
    """One that can't be set up is no reason to withhold the report."""
    try:
        environment = provision(Selection.from_options(trial.options | changes))
        other = trials.run(subject, environment, trial.runs if trial.is_race else 1)
    except ZelitError as error:
        return Row(name, f"not run: {error}", "not run")
    can_run = other.result.status.is_verdict
    return Row.of(name, other, folder.run(output, changes) if can_run else None)
