"""`zelit run`."""

import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

import click

from zelit import files, progress
from zelit.cli import completion, ending
from zelit.cli.case_paths import CasePath
from zelit.cli.options import in_parallel, regex, selecting, targeting
from zelit.errors import ZelitError
from zelit.remote import payload
from zelit.remote import run as remote
from zelit.remote.request import Request
from zelit.resources import SUITES
from zelit.runner import folders, launch, record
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
        with ending.tidily(git.ABORT) if ctx.params["git_bisect"] else nullcontext():
            super().invoke(ctx)


class _Display:
    """lit would wait for ever after a print that fails, as under `| head`. The run goes on."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            ending.discard(self._stream)
            progress.say(f"can't print the results ({error.strerror}); the record will have them")
        return len(text)


@click.command("run", cls=_Run)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=CasePath())
@click.option(
    "-o",
    "output",
    metavar="RUN",
    shell_complete=completion.file,
    help="The run's folder. Default: one in the cache.",
)
@click.option("--smoke", is_flag=True, help="Run only the few cases that are marked for it.")
@click.option("--filter", "pattern", metavar="REGEX", help="Run only the cases that match.")
@in_parallel
@click.option(
    "--repeat",
    type=click.IntRange(1),
    metavar="N",
    help="Run each case N times, and say how often it failed. Its worst run counts.",
)
@click.option(
    "-v", "--verbose", is_flag=True, help="Show every failure in full, with FileCheck's text."
)
@click.option(
    "--timeout", type=click.IntRange(1), metavar="SECONDS", help="For each case. Default: 60."
)
@click.option(
    "--junit", metavar="FILE", shell_complete=completion.file, help="Also write JUnit XML."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print the run's record, and all else on stderr."
)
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
    smoke: bool,
    pattern: str | None,
    jobs: int | None,
    repeat: int | None,
    verbose: bool,
    timeout: int | None,
    junit: str | None,
    as_json: bool,
    resume: Path | None,
    git_bisect: bool,
    signature: str | None,
    on: tuple[str, ...],
    each_node: bool,
    shards: int | None,
    options: dict[str, str],
) -> None:
    """Run the cases under each PATH with lit, or else all of ours, and keep a run record.

    A PATH that is not here is looked for in zelit's own suite. LIT_OPTS passes further options to
    lit.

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
    if resume and any(
        [paths, output, smoke, pattern, repeat, timeout, junit, git_bisect, on, options]
    ):
        raise ZelitError("--resume takes the paths and options from the run: add only -j or -v")
    regex(pattern)
    if junit:
        _make_way(Path(junit), output)
    if git_bisect:
        # A missing build is a commit that failed to build. Any other slip is wrong at every commit.
        Selection.from_options(options | {"driver": None, "library": None})

    folder: Path | None
    with redirect_stdout(_Display(sys.stderr if as_json else sys.stdout)):
        if resume:
            folder = resume.absolute()
            is_remote = record.read(resume).target is not None
            status = (
                remote.resume(resume, jobs)
                if is_remote
                else launch.resume(resume, jobs, verbose).status
            )
        elif on:
            if "driver" in options:
                options["driver"] = str(files.expand(options["driver"]).absolute())
            given = {"--filter": pattern, "-j": jobs, "--timeout": timeout, "--repeat": repeat}
            request = Request(
                on=list(on),
                paths=[str(path.resolve()) for path in paths or [SUITES]],
                options=options,
                flags={name: str(value) for name, value in given.items() if value}
                | ({"--smoke": ""} if smoke else {}),
                variables=payload.variables(),
                junit=junit and str(Path(junit).absolute()),
                each_node=each_node,
            )
            folder = Path(output) if output else folders.new_in_cache("runs")
            status = remote.start(request, folder, shards)
        else:
            params = {
                **options,
                "run": output,
                "gpu-jobs": jobs,
                "smoke": int(smoke),
                "repeat": repeat,
            }
            flags = {
                "filter": pattern,
                "workers": jobs,
                "timeout": timeout,
                "xunit-xml-output": junit,
            }
            ended = launch.start(
                launch.arguments(paths or [SUITES], params, flags, verbose=verbose)
            )
            folder = ended.closing.run.folder if ended.closing else None
            status = git.exit_status(ended, signature) if git_bisect else ended.status
    if as_json and folder:
        place = record.locate(folder).parent.resolve()
        click.echo(record.read(folder).as_json(folder=str(place)))
    sys.exit(status)


def _make_way(junit: Path, output: str | None) -> None:
    """If the set-up fails, an earlier run's results must not stand for this one."""
    files.check_writable("--junit", junit)
    moves_aside = output and junit.resolve().is_relative_to(Path(output).resolve())  # with its run
    if junit.is_file() and not junit.is_symlink() and not moves_aside:
        junit.unlink()
