"""`zelit selftest`."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from zelit import progress
from zelit.cli.case_paths import CasePath
from zelit.cli.options import COMPLETERS, in_parallel, selecting
from zelit.errors import ZelitError, unknown
from zelit.files import write_atomically
from zelit.harness.faults import FAULTS
from zelit.resources import SUITES
from zelit.runner import folders, record
from zelit.runner.text import one_line
from zelit.selftest import cases, verdicts, wording
from zelit.selftest.plan import FaultPlan, Mode
from zelit.selftest.planting import CONTROL, Planting
from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection

_SUMMARY = "selftest.json"


@click.command("selftest")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=CasePath())
@click.option("--all", "every", is_flag=True, help="Plant each fault under every case.")
@click.option(
    "--smoke", is_flag=True, help="Plant the ownership faults under the cases tagged `smoke`."
)
@in_parallel
@click.option(
    "--timeout",
    type=click.IntRange(1),
    metavar="SECONDS",
    help="For each case. Default: 60. Under `hang` it follows from the control's times.",
)
@click.option(
    "-o",
    "output",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A folder for the runs. Default: one in the cache.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@selecting
def command(
    paths: tuple[Path, ...],
    every: bool,
    smoke: bool,
    jobs: int | None,
    timeout: int | None,
    output: Path | None,
    as_json: bool,
    options: dict[str, str],
) -> None:
    """Plant each fault under the cases that are tagged for it, and list those that caught it.

    The exit status is 1 if a fault survives or a family is blind, and 2 if nothing was tried.

    \b
    Example: zelit selftest
    Example: zelit selftest accounting --all --fault double-free -o my-selftest
    """

    def say(lines: Iterable[str]) -> None:
        for line in lines:
            click.echo(one_line(line), err=as_json)

    if every and smoke:
        raise ZelitError("--all and --smoke each choose the cases: give one of them")
    named = list(dict.fromkeys(options.pop("fault", "").split()))
    selection = Selection.from_options(options)
    found = cases.find(paths or [SUITES])
    environment = provision(selection)  # here and not in lit, so that its progress is seen
    mode = Mode.ALL if every else Mode.SMOKE if smoke else Mode.TAGGED
    plan = FaultPlan(found, named, mode, environment.device)
    if plan.device.backend.is_physical and any(map(plan.under, plan.faults)):
        progress.say("warning: a double or early free may upset a real driver, or reset its GPU")
    planting = Planting(plan, environment.selection.options(), _folder(output), jobs, timeout)

    faults = []
    try:
        for verdict in planting.each_fault():
            faults.append(verdict)
            say(wording.fault(verdict))
    except KeyboardInterrupt:
        progress.say(f"stopped by Ctrl-C; the runs so far are in {planting.folder}")
        sys.exit(130)
    attempts = [attempt for verdict in faults for attempt in verdict.attempts]
    families = [verdicts.of_family(family, attempts, plan) for family in plan.families]

    summary = json.dumps(wording.as_json(planting, faults, families), indent=1) + "\n"
    write_atomically(planting.folder / _SUMMARY, summary)
    say(wording.conclusion(planting, faults, families))
    if as_json:
        click.echo(summary, nl=False)
    status = verdicts.exit_status([*faults, *families])
    if status == 2:
        raise ZelitError("no fault was tried, so nothing is shown")
    sys.exit(status)


def _folder(output: Path | None) -> Path:
    if output:
        # An earlier selftest moves aside. One that was cut short has a control, but no summary.
        is_whole = os.path.isfile(output / _SUMMARY)  # noqa: PTH113 (it never raises)
        folder = folders.vacate(output, _SUMMARY if is_whole else f"{CONTROL}/{record.NAME}")
    else:
        folder = folders.new_in_cache("selftests")
    folders.hold(folder)
    return folder


def _check_faults(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> str:
    for name in names:
        if name not in FAULTS and not context.resilient_parsing:  # as in completion
            raise unknown("fault", name, FAULTS)
    return " ".join(names)


# Other commands plant one fault.
_FAULT = click.Option(
    ["--fault"],
    multiple=True,
    metavar="NAME",
    callback=_check_faults,
    shell_complete=COMPLETERS["fault"],
    help=f"Plant only this one of {', '.join(FAULTS)}. Repeat it for more.",
)
command.params = [_FAULT if each.name == "fault" else each for each in command.params]
