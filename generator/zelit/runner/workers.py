"""Processes that call `run_case` side by side, where lit doesn't run the cases."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from zelit.errors import ZelitError
from zelit.runner import signals


@contextmanager
def pool(jobs: int | None) -> Iterator[Executor]:
    """By default it has a worker for each core. If the block is cut short, their cases end too."""
    count, forking = jobs or len(os.sched_getaffinity(0)), multiprocessing.get_context("fork")
    with ProcessPoolExecutor(count, forking, initializer=_start) as workers:
        try:
            workers.submit(int).result()  # forks them all now, before the caller starts a thread
            yield workers
        except BrokenProcessPool as error:
            raise ZelitError("a process that ran the cases has been killed") from error
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _start() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # the main process decides when they stop
    signals.tether()
