"""Calls that vary from run to run, so the ledger shows them only to a case that asks."""

import re
from collections.abc import Callable, Iterator, Mapping

from zelit.trace import calls, records
from zelit.trace.events import Return
from zelit.trace.objects import Objects
from zelit.trace.records import UNKNOWN, Record
from zelit.trace.results import SUCCESS
from zelit.trace.suballocations import Suballocations

_WAIT = re.compile(r"ze(\w+HostSynchronize|CommandQueueSynchronize|DeviceSynchronize)")


class Watch:
    def __init__(self, objects: Objects, devices: Mapping[int | None, str]) -> None:
        self.topics: set[str] = set()
        self.suballocations = Suballocations(objects, devices)
        self._objects = objects
        self._devices = devices
        self._bytes_on_peers = 0

    def accounts(self) -> Iterator[Record]:
        yield from self.suballocations.accounts()
        if "residency" in self.topics:
            yield records.PeerAccount(self._bytes_on_peers)

    def returned(self, event: Return) -> list[Record]:
        found = (see(self, event) for topic, see in _TOPICS.items() if topic in self.topics)
        return list(filter(None, found))

    def _wait(self, event: Return) -> Record | None:
        # With no time to wait, such a call only asks.
        waits = _WAIT.fullmatch(event.call) and event.number("timeout") != 0
        return records.Wait(event.call) if waits else None

    def _timestamp(self, event: Return) -> Record | None:
        return records.Timestamp(event.call) if "Timestamp" in event.call else None

    def _residency(self, event: Return) -> Record | None:
        if event.call != calls.MAKE_RESIDENT or event.result != SUCCESS:
            return None
        memory = self._objects.holding(event.number("ptr"))
        device, size = event.number("hDevice"), event.number("size") or 0
        owner = None
        if memory and memory.memory_type == "device" and memory.device != device:
            self._bytes_on_peers += size
            owner = self._devices.get(memory.device, UNKNOWN)
        name = memory.name if memory else "heap"
        return records.Resident(name, self._devices.get(device, UNKNOWN), size, owner)

    def _execution(self, event: Return) -> Record | None:
        if event.call != calls.EXECUTE:
            return None
        queue = self._objects.live(calls.QUEUE, event.number("hCommandQueue"))
        return records.Execute(queue.name if queue else UNKNOWN)


_TOPICS: dict[str, Callable[[Watch, Return], Record | None]] = {
    "waits": Watch._wait,
    "timestamps": Watch._timestamp,
    "residency": Watch._residency,
    "executions": Watch._execution,
}
