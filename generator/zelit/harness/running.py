"""Marking where a case begins, and how it ends."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from zelit.harness import idleness, planting
from zelit.trace import markers

Refusals = tuple[type[Exception], ...]


@contextmanager
def marked(refusals: Refusals) -> Iterator[None]:
    """`refusals` are what the stack can raise. Any other is a mistake in the case, or in zelit."""
    markers.write(markers.BEGIN)
    if handler := os.environ.get("ZELIT_BACKTRACE"):
        ctypes.CDLL(handler)  # from here on, a fatal signal prints a native backtrace
    _catch_stray_exceptions(refusals)
    planting.plant_crash_at_exit()
    try:
        yield
    except Exception as error:
        _fail(error, refusals)
    markers.write(markers.END)


@contextmanager
def never_waiting(call: str) -> Iterator[None]:
    """Around a call that has nothing to wait for. If it does, the case stops, with no timeout."""
    ended, caller = threading.Event(), threading.get_native_id()

    def watch() -> None:
        if idleness.is_stuck(caller, ended):
            stop(markers.STUCK, f"deadlock in {call}")

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def stop(kind: str, cause: str, error: BaseException | None = None) -> NoReturn:
    try:
        markers.write(kind, cause)
        if error:
            sys.__excepthook__(type(error), error, error.__traceback__)
            sys.stderr.flush()
    finally:
        # Tearing down a half-used stack can hang on a shut gate or crash, and hide the cause.
        os._exit(1)


def _catch_stray_exceptions(refusals: Refusals) -> None:
    """Python only prints what a thread, a destructor or a callback raises, and then goes on.

    The hooks stay until the process exits, since a thread can outlive the case's block.
    """

    def in_thread(stray: threading.ExceptHookArgs) -> None:
        error = stray.exc_value or stray.exc_type()
        if not (isinstance(error, SystemExit) and not error.code):
            _fail(error, refusals, " (in a thread)")

    def unraisable(stray: "sys.UnraisableHookArgs") -> None:
        _fail(stray.exc_value or stray.exc_type(), refusals, " (in a destructor or a callback)")

    threading.excepthook, sys.unraisablehook = in_thread, unraisable


def _fail(error: BaseException, refusals: Refusals, where: str = "") -> NoReturn:
    kind = markers.REFUSED if isinstance(error, refusals) else markers.BROKEN
    stop(kind, f"{type(error).__name__}: {error}{where}", error)
