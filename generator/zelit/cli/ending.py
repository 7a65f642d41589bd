"""How a command ends when it can't finish. Status 1 is a finding, so no mishap may give it."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TextIO

import click

from zelit import progress
from zelit.errors import ZelitError
from zelit.escapes import printable

_SIGNALLED = 128


class _Stopped(BaseException):
    """By a signal. It is raised, so that what the command has started is stopped too."""


def prepare() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # the caller has closed it
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name needn't fit the locale
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _stop)


@contextmanager
def tidily(broken: int = 2) -> Iterator[None]:
    """One line for a mistake or a broken set-up, and the status `broken`."""
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except ZelitError as error:
        _give_up(broken, f"error: {error}")
    except BrokenPipeError:
        _give_up(_SIGNALLED + signal.SIGPIPE)
    except OSError as error:
        _give_up(broken, f"error: {_cause(error)}")
    except KeyboardInterrupt:
        _give_up(_SIGNALLED + signal.SIGINT, "stopped by Ctrl-C")
    except _Stopped as stopped:
        signal.raise_signal(stopped.args[0])
    except Exception:
        sys.excepthook(*sys.exc_info())
        _give_up(broken, "error: the above is a bug in zelit, and no finding")


def discard(stream: TextIO) -> None:
    """From now on, what is written to it goes nowhere."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def _cause(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    try:
        os.getcwd()  # noqa: PTH109
    except FileNotFoundError:
        return "the current folder has been removed"
    return error.strerror or str(error)


def _stop(number: int, frame: FrameType | None) -> None:
    signal.signal(number, signal.SIG_DFL)
    raise _Stopped(number)


def _give_up(status: int, message: str | None = None) -> None:
    if message:
        progress.say(printable(message))
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and change the status
            discard(stream)
    sys.exit(status)
