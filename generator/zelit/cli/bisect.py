"""`zelit bisect`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from zelit import progress
from zelit.cli.case_paths import CasePath
from zelit.cli.options import COMPLETERS, query_release, selecting
from zelit.errors import ZelitError
from zelit.runner import folders
from zelit.runner.text import one_line
from zelit.triage.bisect import axis as axes
from zelit.triage.bisect import wording
from zelit.triage.bisect.bisection import Bisection
from zelit.triage.bisect.trials import Trials


def _candidates(
    ctx: click.Context, param: click.Parameter, start: str
) -> list[CompletionItem[str]]:
    return COMPLETERS[ctx.params.get("axis") or "stack"](ctx, param, start)


@click.command("bisect")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=CasePath())
@click.option(
    "--good",
    required=True,
    metavar="A",
    shell_complete=_candidates,
    help="A candidate without the failure.",
)
@click.option(
    "--bad",
    required=True,
    metavar="B",
    shell_complete=_candidates,
    help="One with it. If older, the fix is sought.",
)
@click.option(
    "--axis", type=click.Choice(axes.NAMES), default="stack", help="What varies. Default: stack."
)
@click.option(
    "--among",
    metavar="A,...,B",
    default="",
    help="The candidates, oldest first. Default: the catalogue's, or the builds beside A and B.",
)
@click.option(
    "--signature",
    metavar="PATTERN",
    help="The failure to look for, such as 'leak of *'. Default: one that only B shows.",
)
@click.option(
    "--repeat",
    type=click.IntRange(1),
    default=3,
    metavar="N",
    help="Runs of B and of each side of the answer, to tell a flake. Default: 3.",
)
@click.option(
    "--timeout", type=click.IntRange(1), metavar="SECONDS", help="For each case. Default: 60."
)
@click.option(
    "-o",
    "output",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A new folder for the runs. Default: one in the cache.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@selecting
def command(
    paths: tuple[Path, ...],
    good: str,
    bad: str,
    axis: str,
    among: str,
    signature: str | None,
    repeat: int,
    timeout: int | None,
    output: Path | None,
    as_json: bool,
    options: dict[str, str],
) -> None:
    """Find the release, loader or build at which a case under PATH began or ceased to fail.

    The last line is `first bad: X` with exit status 1, or for a fix `first good: X` with 0.
    The adapter is each candidate's default, unless --adapter is given. With --axis library the
    candidates are builds of an adapter, libsycl or UMF, and `stock` is the stack's own.

    \b
    Example: zelit bisect suites/accounting --axis driver --good builds/101 --bad builds/140
    """

    def say(lines: Iterable[str]) -> None:
        for line in lines:
            click.echo(one_line(line), err=as_json)

    if axis in options and axis != "library":
        raise ZelitError(f"--{axis} is what varies here: give --good and --bad alone")
    span = axes.Axis.between(axis, good, bad, [name for name in among.split(",") if name])
    for end in (good, bad):
        query_release(axis, end)
    folder = folders.vacate(output) if output else folders.new_in_cache("bisections")
    trials = Trials(paths, axis, {"adapter": "default", **options}, folder, timeout)
    # A slip is refused before anything is installed. A build in between may have failed.
    for candidate in (good, bad) if axis in axes.BUILDS else span.candidates:
        trials.selection(candidate)
    folders.hold(folder)

    bisection = Bisection(span, trials, repeat, lambda step: say([wording.step(step)]))
    try:
        progress.say(f"{len(span.candidates)} candidates from {good} to {bad}; running both ends")
        bisection.choose_failure(signature)
        say(wording.opening(bisection))
        bisection.find()
    except KeyboardInterrupt:
        progress.say(f"stopped by Ctrl-C; the runs so far are in {folder}")
        sys.exit(130)
    if as_json:
        click.echo(json.dumps(wording.as_json(bisection), indent=1))
    else:
        say(wording.conclusion(bisection))
    sys.exit(0 if span.seeks_fix else 1)
