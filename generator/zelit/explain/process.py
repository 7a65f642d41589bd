"""One process as one dialect shows it: its ledger, and how far that can be trusted."""

import re
from collections import Counter

from zelit.explain.callers import APP
from zelit.explain.usage import Usage
from zelit.trace import calls, markers
from zelit.trace.calls import CONTEXT, KERNEL, LIFETIMES, MEMORY, MODULE
from zelit.trace.events import SUCCESS, Entry, Return
from zelit.trace.objects import Object
from zelit.trace.process import ProcessLedger
from zelit.trace.remarks import Death

INITS = ("zeInit", "zeInitDrivers")

_WORK = {*calls.LAUNCHES, *calls.COPIES, "zeCommandListAppendMemoryFill"}
_STACK = 0x7FFC_0000_0000  # where Linux puts the main thread's
_DESCRIPTOR = re.compile(r"stype=(0x7ff[0-9a-f]{9})\b")


class Process:
    def __init__(self, source: str, pid: str = "") -> None:
        self.source = source
        self.pid = pid
        self.ledger = ProcessLedger(findings_only=True)
        self.last: Entry | Return | None = None
        self.not_ready_at = 0  # the line of the latest such answer
        self.has_start = False
        self.has_exit = False
        self.has_gaps = False
        self.has_handles = True  # some loaders print where a new handle goes, and not the handle
        self.death: Death | None = None
        self.entered: Counter[str] = Counter()  # of the calls that create and destroy
        self.live: Counter[str] = Counter()  # by kind, from the calls' names alone
        self.outlived: dict[str, int] = {}  # kind -> the line where its context went first
        self.peer_bytes = 0
        self.usage = Usage()
        self._last_context_end = 0

    @property
    def has_values(self) -> bool:
        return self.ledger.has_values and self.has_handles

    @property
    def is_unbroken(self) -> bool:
        """Whether the ledger knows every object that the process has had so far."""
        return self.has_values and self.has_start and not self.has_gaps

    @property
    def has_end(self) -> bool:
        if self.death:
            return False
        if self.ledger.stop:  # a case says for itself, and what it leaves on an error is no leak
            return self.ledger.stop.kind == markers.END
        # A log has no last line, but a program that has torn everything down has nothing to add.
        is_torn_down = bool(self._last_context_end) and not any(self.live.values())
        return self.has_exit or (is_torn_down and not self.ledger.unreturned())

    def gap(self) -> None:
        """The missing lines may have ended any call, and made any handle anew."""
        self.has_gaps = True
        self.ledger.entries.clear()
        self.ledger.objects.forget_destroyed()

    def follow(self, event: Return) -> Object | None:
        """Give the ledger a return, and give back the object that it created, if any."""
        if event.result == SUCCESS and event.call in LIFETIMES:
            return self._follow_lifetime(event)
        self.usage.work += event.call in _WORK
        self.ledger.returned(event)
        if event.call in calls.USES:
            memory = self.ledger.check_use(event)
            is_resident = event.call == calls.MAKE_RESIDENT and event.result == SUCCESS
            if is_resident and memory and memory.device not in (None, event.number("hDevice")):
                self.peer_bytes += event.number("size") or 0
        return None

    def _follow_lifetime(self, event: Return) -> Object | None:
        self._count(event)
        ledger, kind, handle = self.ledger, LIFETIMES[event.call], self._legible_handle(event)
        if handle is None:  # what the line lacks would mislead the ledger
            ledger.has_values = True
            ledger.entries.pop(event.thread, None)
        elif event.call in calls.CREATIONS:
            ledger.returned(event)
            made = ledger.objects.live(kind, handle)
            if made and kind == MEMORY:
                self.usage.of(made).allocated(made, self.usage.work)
            return made
        else:
            ledger.returned(event)
            if kind == MEMORY and (freed := ledger.objects.destroyed(kind, handle)):
                self.usage.of(freed).freed(freed)
        return None

    def _count(self, event: Return) -> None:
        kind = LIFETIMES[event.call]
        if event.call in calls.CREATIONS:
            self.live[kind] += 1
            self.has_exit = False  # that was another library's farewell
            return
        self.live[kind] -= 1
        if kind == CONTEXT:
            self._last_context_end = event.line
        elif self._last_context_end and kind != MEMORY and (line := self._context_end(event)):
            self.outlived.setdefault(kind, line)

    def _context_end(self, destruction: Return) -> int:
        """The line that destroyed this object's context, or 0."""
        if not self.has_handles:
            return 0 if self.live[CONTEXT] else self._last_context_end
        kind, argument = calls.DESTRUCTIONS[destruction.call]
        target = self.ledger.objects.live(kind, destruction.number(argument))
        if target and kind in (MODULE, KERNEL) and target.by != APP:
            return 0  # runtime 2025.3 empties its cache of programs after its contexts are gone
        return target.context.destroyed_at if target and target.context else 0

    def _legible_handle(self, event: Return) -> int | None:
        if not self.has_handles:
            return None
        creation = calls.CREATIONS.get(event.call)
        handle = event.number(creation.handle if creation else calls.DESTRUCTIONS[event.call][1])
        needs_context = LIFETIMES[event.call] == MEMORY and event.call not in calls.ASYNC
        lacks_context = needs_context and "hContext=" not in event.arguments
        if not handle or lacks_context:
            self.gap()
            return None
        if creation and _STACK <= handle < 1 << 47 and _is_beside_descriptor(handle, event):
            self.has_handles = False
        return handle if self.has_handles else None


def _is_beside_descriptor(handle: int, event: Return) -> bool:
    """Whether a "handle" is the address of a local variable, as the call's descriptor is."""
    descriptor = _DESCRIPTOR.search(event.arguments)
    return descriptor is not None and abs(int(descriptor[1], 16) - handle) < 1 << 16
