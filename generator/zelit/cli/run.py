"""`zelit run`."""

import os
import sys
from pathlib import Path

import click

from zelit import progress
from zelit.cli.options import selecting, targeting
from zelit.errors import ZelitError
from zelit.resources import SUITES
from zelit.runner import launch, record
from zelit.runner.remote import luggage
from zelit.runner.remote import run as remote
from zelit.runner.remote.plan import Plan
from zelit.stacks.selection import Selection
from zelit.triage.bisect import git


class _Run(click.Command):
    """Under --git-bisect, wrong usage must stop git, which takes status 2 for a verdict."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for_git = "--git-bisect" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if not for_git:
                raise
            error.show()
            ctx.exit(git.ABORT)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except ZelitError as error:
            if not ctx.params["git_bisect"]:
                raise
            progress.say(f"error: {error}")
            ctx.exit(git.ABORT)


@click.command("run", cls=_Run)
@click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@click.option("-o", "output", metavar="RUN", help="The run's folder. Default: one in the cache.")
@click.option("--filter", "pattern", metavar="REGEX", help="Run only the cases that match.")
@click.option(
    "-j",
    "jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Cases at a time. Default: one for each core, but one on hardware.",
)
@click.option(
    "--timeout", type=click.IntRange(1), metavar="SECONDS", help="For each case. Default: 60."
)
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@click.option(
    "--resume",
    metavar="RUN",
    type=click.Path(exists=True, path_type=Path),
    help="Run what an interrupted run has left, with the paths and options that it had.",
)
@click.option(
    "--git-bisect",
    is_flag=True,
    help="Exit as `git bisect run` wants: 0 good, 1 bad, 125 can't be tested, 128 wrong usage. "
    "A failure is bad even if the baseline excuses it.",
)
@click.option(
    "--signature",
    metavar="PATTERN",
    help="With --git-bisect, the one failure that is bad, such as 'leak of *'.",
)
@targeting
@click.option(
    "--shards",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="With slurm://, the tasks of the job array. Default: one for each node, and at most 8.",
)
@selecting
def command(
    paths: tuple[Path, ...],
    output: str | None,
    pattern: str | None,
    jobs: int | None,
    timeout: int | None,
    junit: str | None,
    resume: Path | None,
    git_bisect: bool,
    signature: str | None,
    on: tuple[str, ...],
    each_node: bool,
    shards: int | None,
    options: dict[str, str],
) -> None:
    """Run the cases under each PATH with lit, or else all of ours, and keep a run record.

    LIT_OPTS passes further options to lit.

    Example: zelit run suites/accounting --adapter v2 -o my-run

    Example: zelit run --on ssh://gpu1 --on ssh://gpu2 -o my-run
    """
    if signature and not git_bisect:
        raise ZelitError("--signature goes with --git-bisect")
    if (each_node or shards) and not on:
        raise ZelitError("--each-node and --shards go with --on")
    if on and git_bisect:
        raise ZelitError("--git-bisect judges a local run: leave out --on")
    if each_node and shards:
        raise ZelitError("--each-node runs everything on each node: leave out --shards")
    if resume:
        if paths or output or pattern or timeout or junit or git_bisect or on or options:
            raise ZelitError("--resume takes the paths and options from the run: add only -j")
        if "target" in record.read(resume):
            sys.exit(remote.resume(resume, jobs))
        sys.exit(launch.resume(resume, jobs).status)
    if junit and (Path(junit).is_dir() or not os.access(Path(junit).parent, os.W_OK)):
        raise ZelitError(f"--junit {junit}: can't write a file there")
    if git_bisect:
        # A missing driver is a commit that didn't build. Any other slip is wrong at every commit.
        Selection.from_options(options | {"driver": None})
    if on:
        if "driver" in options:
            options["driver"] = str(Path(options["driver"]).expanduser().absolute())
        given = {"--filter": pattern, "-j": jobs, "--timeout": timeout}
        plan = Plan(
            on=list(on),
            paths=[str(path.resolve()) for path in paths or [SUITES]],
            options=options,
            flags={name: str(value) for name, value in given.items() if value},
            variables=luggage.variables(),
            junit=junit and str(Path(junit).absolute()),
            each_node=each_node,
        )
        sys.exit(remote.start(plan, Path(output) if output else None, shards))

    params = {**options, "run": output, "gpu-jobs": jobs}
    flags = {"filter": pattern, "workers": jobs, "timeout": timeout, "xunit-xml-output": junit}
    ending = launch.start(launch.arguments(paths or [SUITES], params, flags))
    sys.exit(git.exit_status(ending, signature) if git_bisect else ending.status)
