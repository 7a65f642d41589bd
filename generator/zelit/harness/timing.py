"""Launches and their times."""

import time
from typing import Any

from zelit.harness import ledger, times
from zelit.harness.context import Context
from zelit.harness.kernels import Kernel
from zelit.harness.sycl import bridge
from zelit.harness.sycl.queue import Queue

__all__ = ["queue"]


class TimedQueue:
    """A queue that keeps the event of each launch. Each launch follows the one before it."""

    def __init__(self, queue: Queue, *, in_order: bool) -> None:
        self._queue = queue
        self._in_order = in_order
        self._events: list[Any] = []
        self._began = 0
        queue.context.native.cleanup.callback(self._events.clear)

    def submit(self, kernel: Kernel, *arguments: Any) -> None:
        if not self._events:
            self._began = time.monotonic_ns()
        after = self._events[-1] if self._events and not self._in_order else None
        self._events.append(self._queue.submit_through_dpctl(kernel, arguments, after))

    def wait(self) -> None:
        """The ledger's `drain` line parts the waits that the case asks for from any before them."""
        ledger.say(f"drain {self._queue.name} launches={len(self._events)}")
        self._queue.wait()

    def print_times(self, *, through: str = "sycl") -> None:
        """Ask for the times of every launch, and put the count of valid records in the ledger."""
        if through not in _READERS:
            raise ValueError(f"through is sycl or dpctl, not {through!r}")
        records = [_READERS[through](event) for event in self._events]
        elapsed = time.monotonic_ns() - self._began
        ledger.say(f"times {times.spell(records, elapsed)} of={self._queue.name}")


def queue(
    context: Context, name: str = "queue", *, in_order: bool = True, profiling: bool = True
) -> TimedQueue:
    """A new queue. From here on the ledger shows host waits and timestamp queries."""
    ledger.watch("waits")
    ledger.watch("timestamps")
    properties = ["in-order"] * in_order + ["profiling"] * profiling
    return TimedQueue(context.new_queue(name, properties=properties), in_order=in_order)


def _through_sycl(event: Any) -> times.Times:
    def ask(moment: int) -> int | None:
        try:
            return bridge.make("event_time", event.addressof_ref(), moment)
        except bridge.SyclError as error:
            if error.code != "invalid":  # which is how SYCL says that the queue has no profiling
                raise
            return None

    # The moments are numbered as in tools/bridge/timing.hpp.
    return times.Times(*map(ask, range(len(times.Times._fields))))


def _through_dpctl(event: Any) -> times.Times:
    def ask(moment: str) -> int | None:
        try:
            return int(getattr(event, f"profiling_info_{moment}"))
        except (RuntimeError, ValueError):
            return None

    return times.Times(*map(ask, times.Times._fields))


_READERS = {"sycl": _through_sycl, "dpctl": _through_dpctl}
