"""The ledger and filecheck, run in this process with the results that they give as commands."""

import io
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import filecheck.colors
import filecheck.main

import zelit.trace.__main__


class Ending(NamedTuple):
    status: int
    stdout: str = ""
    stderr: str = ""


def trace(arguments: Sequence[str], chunks: Iterable[bytes] = ()) -> Ending:
    """`python -m zelit.trace ARGUMENTS`, reading `chunks`."""
    return _captured(lambda: sys.exit(zelit.trace.__main__.main(list(arguments), chunks)))


def check(arguments: Sequence[str], text: str) -> Ending:
    """`filecheck ARGUMENTS`, reading `text`."""
    filecheck.colors.COLOR_SUPPORT = False  # it has looked at lit's terminal
    stdin, sys.stdin = sys.stdin, io.StringIO(text)
    try:
        return _captured(lambda: filecheck.main.main(["filecheck", *arguments]))
    finally:
        sys.stdin = stdin


def _captured(main: Callable[[], object]) -> Ending:
    status = 0
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        try:
            main()
        except SystemExit as ended:
            status = int(ended.code or 0)
        except Exception:
            traceback.print_exc()
            status = 1
    return Ending(status, stdout.getvalue(), stderr.getvalue())
