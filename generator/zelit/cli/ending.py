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

from zelit import interpreter, progress
from zelit.errors import OUT_OF_MEMORY, ZelitError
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
    interpreter.drop_inspect_mode()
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
    except Exception as error:
        if _is_lack_of_memory(error):
            _give_up(broken, f"error: {OUT_OF_MEMORY}")
        sys.excepthook(*sys.exc_info())
        _give_up(broken, "error: the above is a bug in zelit, and no finding")


def discard(stream: TextIO) -> None:
    """From now on, what is written to it goes nowhere."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def _is_lack_of_memory(error: Exception) -> bool:
    """A library that can't be mapped and a thread that gets no stack say so in their own ways."""
    signs = ("failed to map segment", "Cannot allocate memory", "can't start new thread")
    is_indirect = isinstance(error, ImportError | RuntimeError)
    return isinstance(error, MemoryError) or (is_indirect and any(s in str(error) for s in signs))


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
