"""Doing slow steps of the set-up at the same time."""

import sysconfig
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Self, TypeVar

from zelit import progress

_T = TypeVar("_T")


class Steps:
    """The block ends when its steps have, so that none leaves a program running or half an entry.

    Unlike a pool's threads, these don't hold up Ctrl-C.
    """

    def __init__(self) -> None:
        self._threads: list[threading.Thread] = []
        # uv asks sysconfig, whose first call shows other threads half its answers before 3.12.
        sysconfig.get_config_vars()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        if not isinstance(error, KeyboardInterrupt):
            with progress.if_slow("waiting for the rest of the set-up"):
                for thread in self._threads:
                    thread.join()

    def start(self, step: Callable[..., _T], *arguments: object) -> Future[_T]:
        """What the step raises is raised by its future's `result`."""
        future: Future[_T] = Future()

        def run() -> None:
            try:
                future.set_result(step(*arguments))
            except BaseException as error:
                future.set_exception(error)

        self._threads.append(threading.Thread(target=run, daemon=True))
        self._threads[-1].start()
        return future
