"""`zelit explain`."""

import gc
import sys
from pathlib import Path
from typing import BinaryIO

import click

from zelit import progress
from zelit.cli import completion
from zelit.errors import ZelitError
from zelit.explain import rendering
from zelit.explain.explanation import FAULT, Explanation
from zelit.explain.reading import explain


@click.command("explain")
@click.argument("log", default="-", shell_complete=completion.file)
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
def command(log: str, as_json: bool) -> None:
    """Say what LOG, or standard input, shows and what it can't.

    It reads traces (the Level Zero loader's, UR's, PI's, unitrace's, onetrace's, iprof's), the
    kernel's log, backtraces, leak tables, sycl-ls and error messages, in any mixture. LOG may be
    JSON lines, and packed with gzip, bzip2, xz, zstd or zip.

    Exit status: 0 no fault found, 1 a finding, 2 a refused log. The limits are 1 MiB for a line,
    and for a packed log 4 GiB unpacked or 500 times its size.

    Example: zelit explain job-output.log.gz
    """
    gc.set_threshold(100_000)  # a long log makes millions of objects, and hardly a cycle
    gc.freeze()  # spares the exit a search of all that was imported
    explanation = _of_stdin() if log == "-" else _of_file(Path(log))
    click.echo((rendering.as_json if as_json else rendering.as_text)(explanation))
    if explanation.verdict == FAULT:
        raise click.exceptions.Exit(1)


def _of_stdin() -> Explanation:
    if sys.stdin is None or sys.stdin.isatty():
        raise ZelitError("name a log, or pipe one in: `zelit explain LOG`")
    stream: BinaryIO = sys.stdin.buffer
    with progress.if_slow("reading standard input"):
        return explain(stream, "standard input")


def _of_file(path: Path) -> Explanation:
    name = rendering.printable(str(path))
    try:
        with path.open("rb") as file, progress.if_slow(f"reading {name}"):
            return explain(file, name)
    except OSError as error:
        raise ZelitError(f"{name}: {error.strerror}") from error
