"""Stopping a run by a signal: its record says which, and no case is left on the device."""

import functools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from types import FrameType

from zelit import supervisor

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def watch(note: Callable[[signal.Signals], None], close: Callable[[], object]) -> None:
    """In lit's main process. `note` hears of each signal, and `close` comes before a fatal one."""
    main = os.getpid()

    def stop(number: int, frame: FrameType | None) -> None:
        if os.getpid() != main:  # a worker, which inherited this
            _die(number)
        note(signal.Signals(number))
        if number == signal.SIGINT:
            raise KeyboardInterrupt  # lit winds down by itself, and still writes its reports
        # Its pool may never wind down, if the same signal has killed a worker.
        try:
            close()
        finally:
            _die(number)

    for number in STOPPING:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)


def ignore() -> None:
    """From here on the record is being written, and nothing should cut that short."""
    for number in STOPPING:
        signal.signal(number, signal.SIG_IGN)


@functools.cache
def tether() -> None:
    """In a worker: when it or lit ends, so does its case. lit would leave a hung one behind."""
    lit = multiprocessing.parent_process()
    if lit is None:
        return

    def follow() -> None:
        lit.join()
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGTERM, lambda number, frame: _die(number))
    threading.Thread(target=follow, daemon=True).start()


def _die(number: int) -> None:
    supervisor.kill_family(os.getpid())
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
