"""Calls that vary from run to run, so the ledger shows them only to a case that asks."""

import re
from collections.abc import Callable, Mapping

from zelit.trace.calls import MAKE_RESIDENT
from zelit.trace.events import Return
from zelit.trace.objects import Objects

_WAIT = re.compile(r"ze(\w+HostSynchronize|CommandQueueSynchronize|DeviceSynchronize)")


class Watch:
    def __init__(self, objects: Objects, devices: Mapping[int | None, str]) -> None:
        self.topics: set[str] = set()
        self._objects = objects
        self._devices = devices

    def line(self, event: Return) -> str | None:
        lines = (TOPICS[topic](self, event) for topic in sorted(self.topics & TOPICS.keys()))
        return next(filter(None, lines), None)

    def _wait(self, event: Return) -> str | None:
        return f"wait {event.call}" if _WAIT.fullmatch(event.call) else None

    def _timestamp(self, event: Return) -> str | None:
        return f"timestamp {event.call}" if "Timestamp" in event.call else None

    def _residency(self, event: Return) -> str | None:
        if event.call != MAKE_RESIDENT:
            return None
        memory = self._objects.holding(event.number("ptr"))
        device = self._devices.get(event.number("hDevice"), "unknown")
        name = memory.name if memory else "heap"
        return f"resident {name} on={device} bytes={event.number('size')}"

    def _execution(self, event: Return) -> str | None:
        if event.call != "zeCommandQueueExecuteCommandLists":
            return None
        queue = self._objects.live("queue", event.number("hCommandQueue"))
        return f"execute {queue.name if queue else 'unknown'}"


TOPICS: dict[str, Callable[[Watch, Return], str | None]] = {
    "waits": Watch._wait,
    "timestamps": Watch._timestamp,
    "residency": Watch._residency,
    "executions": Watch._execution,
}
