"""`zelit trace`."""

import os
import sys
import tempfile
from pathlib import Path
from typing import TextIO

import click

from zelit.cli.options import check_program, selecting
from zelit.errors import ZelitError
from zelit.explain import rendering
from zelit.explain.explanation import FAULT
from zelit.tracing import child, program, subject


@click.command("trace", context_settings={"allow_interspersed_args": False})
@click.argument(
    "arguments", metavar="-- COMMAND...", nargs=-1, required=True, callback=check_program
)
@click.option(
    "-o",
    "report",
    type=click.File("w", lazy=False),
    metavar="FILE",
    help="Write the findings here, and not to standard error.",
)
@click.option("--json", "as_json", is_flag=True, help="Give the findings as JSON.")
@click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Keep the trace here. Default: a temporary file, kept if there is a finding.",
)
@click.option("--check", is_flag=True, help="Exit with 1 on a finding, if the command gives 0.")
@click.option(
    "--no-ur", is_flag=True, help="Trace the driver's calls alone, and not UR's above them."
)
@selecting
def command(
    arguments: tuple[str, ...],
    report: TextIO | None,
    as_json: bool,
    log: Path | None,
    check: bool,
    no_ur: bool,
    options: dict[str, str],
) -> None:
    """Run COMMAND, unmodified, and say what its trace shows once it has ended.

    Its input, output, signals and exit status stay its own. On hardware it runs on your runtime
    and loader, whatever the defaults below; an option that swaps one makes the run a control.

    Example: zelit trace -- ./my-sycl-program --size 1024
    """
    if log and log.exists() and not log.is_file():
        raise ZelitError(f"--log {log}: not a regular file, and it has to be read back")
    on = subject.of(options)
    path, is_kept = log or _temporary_file(), log is not None
    try:
        status, explanation = program.trace(arguments, on, path, with_ur=not no_ur)
        is_kept |= explanation.verdict == FAULT
    finally:
        if not is_kept:
            path.unlink(missing_ok=True)
    if as_json:
        kept = str(path) if is_kept else None
        more = {"control": on.swaps, "simulation": on.simulation}
        text = rendering.as_json(explanation, **more, status=status, log=kept)
    else:
        head = rendering.printable(f"zelit: {on.description}")
        tail = [rendering.printable(f"The trace is in {path}")] if is_kept else []
        text = "\n".join([head, rendering.as_text(explanation), *tail])
    _deliver(text, report or sys.stderr)
    child.exit_as(status or int(check and explanation.verdict == FAULT))


def _deliver(text: str, file: TextIO) -> None:
    try:
        # Through a copy, which leaves nothing in a buffer to fail again at exit.
        with os.fdopen(os.dup(file.fileno()), "w") as copy:
            print(text, file=copy)
    except BrokenPipeError:
        pass  # the program's exit status is still wanted
    except OSError as error:
        raise ZelitError(f"{file.name}: {error.strerror}") from error


def _temporary_file() -> Path:
    try:
        descriptor, name = tempfile.mkstemp(".log", "zelit-trace-")
    except OSError as error:
        raise ZelitError(f"can't make a file for the trace: {error.strerror}") from error
    os.close(descriptor)
    return Path(name)
