"""Progress on stderr, for steps that take seconds. It has no colour and no escape code."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

_PATIENCE = 2  # seconds for which a step that is usually quick may keep quiet
_REMINDER = 30  # seconds between two signs of life, where stderr is no terminal

_WIPE = f"\r{' ' * 32}\r"
_is_counting = threading.Event()  # the seconds stand on the terminal's last line


def say(message: str) -> None:
    _write(f"{_WIPE if _is_counting.is_set() else ''}zelit: {message}\n")


def step(doing: str, so_far: Callable[[], str] = str) -> AbstractContextManager[None]:
    """Announce a step. Until it ends, count its seconds on a terminal, or else remind of it.

    `so_far` gives a few words to stand after the seconds, such as ", 3 of 75".
    """
    say(f"{doing} ...")
    return _watched(doing, quiet_for=0, so_far=so_far)


def if_slow(doing: str) -> AbstractContextManager[None]:
    """A step that is announced only once it has taken two seconds."""
    return _watched(doing, quiet_for=_PATIENCE)


def honour_no_color() -> None:
    """lit's progress bar goes by TERM alone. A vt100 can draw it, and has no colours."""
    if os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb":
        os.environ["TERM"] = "vt100"


@contextmanager
def _watched(doing: str, quiet_for: float, so_far: Callable[[], str] = str) -> Iterator[None]:
    start = time.monotonic()
    ended = threading.Event()

    def watch() -> None:
        if quiet_for:
            if ended.wait(quiet_for):
                return
            say(f"{doing} ...")
        if sys.stderr.isatty():
            while not ended.wait(1):
                _is_counting.set()
                _write(f"\r  {time.monotonic() - start:.0f} s{so_far()}")
            _is_counting.clear()
            _write(_WIPE)
        else:
            while not ended.wait(_REMINDER):
                say(f"{doing} ... {time.monotonic() - start:.0f} s{so_far()}")

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _write(text: str) -> None:
    with suppress(OSError):  # that nobody listens is no reason to stop the work
        print(text, end="", file=sys.stderr, flush=True)
