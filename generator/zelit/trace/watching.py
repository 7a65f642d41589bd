"""Calls that vary from run to run, so the ledger shows them only to a case that asks."""

import re
from collections.abc import Callable, Iterator, Mapping

from zelit.trace import markers
from zelit.trace.calls import MAKE_RESIDENT
from zelit.trace.events import SUCCESS, Marker, Return
from zelit.trace.objects import Objects
from zelit.trace.suballocations import Tenancy

_WAIT = re.compile(r"ze(\w+HostSynchronize|CommandQueueSynchronize|DeviceSynchronize)")


class Watch:
    def __init__(self, objects: Objects, devices: Mapping[int | None, str]) -> None:
        self.topics: set[str] = set()
        self._objects = objects
        self._devices = devices
        self._tenancy = Tenancy(objects, devices)
        self._bytes_on_peers = 0

    def marked(self, marker: Marker) -> str | None:
        return self._tenancy.marked(marker) if marker.kind == markers.USM else None

    def accounts(self) -> Iterator[str]:
        yield from self._tenancy.accounts()
        if "residency" in self.topics:
            yield f"account peers resident={self._bytes_on_peers}"

    def line(self, event: Return) -> str | None:
        lines = (TOPICS[topic](self, event) for topic in sorted(self.topics & TOPICS.keys()))
        return next(filter(None, lines), None)

    def _wait(self, event: Return) -> str | None:
        # With no time to wait, such a call only asks.
        waits = _WAIT.fullmatch(event.call) and event.number("timeout") != 0
        return f"wait {event.call}" if waits else None

    def _timestamp(self, event: Return) -> str | None:
        return f"timestamp {event.call}" if "Timestamp" in event.call else None

    def _residency(self, event: Return) -> str | None:
        if event.call != MAKE_RESIDENT or event.result != SUCCESS:
            return None
        memory = self._objects.holding(event.number("ptr"))
        device, size = event.number("hDevice"), event.number("size") or 0
        name = memory.name if memory else "heap"
        line = f"resident {name} on={self._devices.get(device, 'unknown')} bytes={size}"
        if memory and memory.call == "zeMemAllocDevice" and memory.device != device:
            self._bytes_on_peers += size
            return f"{line} peer-of={self._devices.get(memory.device, 'unknown')}"
        return line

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
