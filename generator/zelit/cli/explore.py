"""`zelit explore`."""

import math
import os
import random
import sys
from pathlib import Path

import click

from zelit import progress
from zelit.cli.options import in_parallel, selecting
from zelit.errors import ZelitError
from zelit.explore import known
from zelit.explore.exploration import Exploration
from zelit.explore.programs import Bounds
from zelit.explore.results import Results
from zelit.explore.worker import Worker
from zelit.resources import SUITES
from zelit.runner import folders
from zelit.runner.setting import Setting
from zelit.runner.text import one_line
from zelit.stacks.environment import provision
from zelit.stacks.features import TRACE_VALUES
from zelit.stacks.observation import observe
from zelit.stacks.selection import Selection

_PROGRAMS, _TIMEOUT = 1000, 10


@click.command("explore")
@click.option(
    "-o",
    "output",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A new or empty folder for the cases. Default: one in the cache.",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    metavar="N",
    help="The same seed gives the same programs. Default: a new one.",
)
@click.option(
    "--programs", type=click.IntRange(1), metavar="N", help=f"How many. Default: {_PROGRAMS}."
)
@click.option(
    "--seconds", type=click.IntRange(1), metavar="S", help="Start new programs for this long."
)
@click.option(
    "--include-known", is_flag=True, help="Report the known faults, and don't steer round them."
)
@click.option(
    "--poison-heap", is_flag=True, help="Overwrite freed memory, so that a use of it crashes."
)
@in_parallel
@click.option(
    "--timeout",
    type=click.IntRange(1),
    default=_TIMEOUT,
    metavar="SECONDS",
    help=f"After which a program counts as hung. Default: {_TIMEOUT}.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@selecting
def command(
    output: Path | None,
    seed: int | None,
    programs: int | None,
    seconds: int | None,
    include_known: bool,
    poison_heap: bool,
    jobs: int | None,
    timeout: int,
    as_json: bool,
    options: dict[str, str],
) -> None:
    """Run random programs that the rules allow, and shrink each distinct failure to a case.

    Ctrl-C stops it, and keeps what it has found. The exit status is 1 if there is a finding.

    \b
    Example: zelit explore --seconds 60 -o found
    Example: zelit explore --seed 7 --programs 500 --adapter v2 --poison-heap
    """
    if programs and seconds:
        raise ZelitError("--programs and --seconds each say when to stop: give one of them")
    selection = Selection.from_options(options)
    folder = folders.vacate(output) if output else folders.new_in_cache("explorations")
    folders.hold(folder)
    environment = provision(selection)
    with progress.if_slow("trying the device"):
        setting = Setting.of(environment, observe(environment), SUITES)
    if TRACE_VALUES not in setting.features:
        raise ZelitError(f"the programs can't be judged: {setting.skip_reasons[TRACE_VALUES]}")
    seed = random.randrange(10**6) if seed is None else seed
    progress.say(one_line(f"exploring with seed {seed}. {setting.summary}"))

    bounds = Bounds(frozenset(setting.features), known.on(setting), steers=not include_known)
    results = Results(folder, setting, seed)
    exploration = Exploration(Worker(setting, bounds, seed, timeout, poison_heap), results)
    jobs = jobs or environment.device.backend.cases_at_once or len(os.sched_getaffinity(0))
    programs = sys.maxsize if seconds else programs or _PROGRAMS
    try:
        exploration.run(programs, seconds or math.inf, jobs)
        results.is_complete = True
    finally:
        summary = results.save()
        for line in results.lines():
            click.echo(one_line(line), err=as_json)
        if as_json:
            click.echo(summary, nl=False)
    sys.exit(results.exit_status)
