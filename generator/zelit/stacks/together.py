"""Doing slow steps of the set-up at the same time."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_T = TypeVar("_T")


def start(step: Callable[[], _T]) -> Future[_T]:
    """Unlike a pool's thread, this one doesn't hold up a program that Ctrl-C or an error ends."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(step())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
