"""Progress on stderr, for steps that take seconds."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


def say(message: str) -> None:
    print(f"zelit: {message}", file=sys.stderr, flush=True)


@contextmanager
def step(doing: str) -> Iterator[None]:
    """Announce a step. On a terminal, count its seconds until it ends."""
    start = time.monotonic()
    ended = threading.Event()

    def count() -> None:
        while not ended.wait(1):
            print(f"\r  {time.monotonic() - start:.0f} s", end="", file=sys.stderr, flush=True)
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    say(f"{doing} ...")
    counter = threading.Thread(target=count if sys.stderr.isatty() else None, daemon=True)
    counter.start()
    try:
        yield
    finally:
        ended.set()
        counter.join()
