"""Following each object of a process from the call that creates it to the one that destroys it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from zelit.trace import calls, findings, records, results
from zelit.trace.calls import BUILD_LOG, CONTEXT, GRAPH, IPC_HANDLE, MAP, MEMORY, PHYSICAL, RANGE
from zelit.trace.events import Return
from zelit.trace.findings import Finding, Report
from zelit.trace.handles import Handles
from zelit.trace.objects import Object, Objects
from zelit.trace.records import PROBE, RUNTIME, SCRATCH, Record
from zelit.trace.results import SUCCESS

# The runtime's other objects vary in number from run to run, so they appear in findings alone.
_ALWAYS_SHOWN = {
    *(CONTEXT, calls.MODULE, calls.KERNEL, *calls.ADDRESSED),
    *(MAP, PHYSICAL, IPC_HANDLE, GRAPH, calls.EXECUTABLE, calls.IMPORTED),
}
_FREED_IN_A_CONTEXT = {*calls.ADDRESSED, PHYSICAL}


class Claim(NamedTuple):
    """A marker's word on whose a call is, and on the name of its object."""

    name: str
    by: str
    handle: int | None = None


class Lifetimes:
    def __init__(
        self, objects: Objects, handles: Handles, report: Report, has_records: bool
    ) -> None:
        self._has_records = has_records
        self.has_dead_queues = False  # of the application's
        self.expected_results: tuple[str, ...] = ()  # errors that the case has brought about
        self._objects = objects
        self._handles = handles
        self._report = report
        self._exported: dict[Object, None] = {}  # the live IPC handles, oldest first
        self._named_memory: list[Object] = []
        self._housekeeping: Counter[tuple[str, str]] = Counter()  # by stem, and alloc or free

    def create(self, event: Return, claim: Claim | None, caller: str) -> Object | None:
        """Take a call that has succeeded, and give the object that it made."""
        objects = self._objects
        made = None
        if event.call in calls.CREATIONS:
            kind, argument, source = calls.CREATIONS[event.call]
            handle = event.number(argument)
            if event.call in calls.CAPTURE_ENDS and (not handle or objects.live(GRAPH, handle)):
                return None
            parent = (
                objects.find(source[0], event.number(source[1]), event.line) if source else None
            )
            if kind == MAP:
                parent = objects.holding(handle) or parent
            made = self._add(kind, handle, parent, event, claim, caller)
        elif event.call in calls.EXPORTS:
            kind, argument = calls.EXPORTS[event.call]
            handle = event.number(argument)
            parent = objects.holding(handle) if kind == MEMORY else objects.live(kind, handle)
            parent = parent or objects.live(PHYSICAL, handle)
            if parent:
                made = self._add(IPC_HANDLE, handle, parent, event, claim, caller)
                self._exported[made] = None
        if event.call in calls.BUILD_LOGS and (log := event.number(calls.BUILD_LOGS[event.call])):
            self._add(BUILD_LOG, log, made, event, None, claim.by if claim else caller)
        return made

    def creation(self, made: Object, is_claimed: bool) -> Record | None:
        """The record of a new object, if the ledger shows it."""
        if made.kind != MEMORY:
            is_shown = is_claimed or made.kind in _ALWAYS_SHOWN
            return records.Create(made.name, made.kind, made.place, made.by) if is_shown else None
        if is_claimed:
            self._named_memory.append(made)
        else:
            self._housekeeping[made.stem, "alloc"] += 1
        return records.Alloc(made.name, made.memory_type, made.place, made.by, made.size)

    def destroy(self, event: Return, by: str, entered: int) -> list[Record]:
        """Take a call that destroys, whatever its result. It was entered at that line."""
        kind, argument = calls.DESTRUCTIONS[event.call]
        handle = event.number(argument)
        if kind == MAP:
            return self._unmap(handle or 0, event, by)
        live = self._objects.live(kind, handle, before=entered)
        # The log of a build that failed has no creation in the trace, and may reuse a handle.
        target = live or (None if kind == BUILD_LOG else self._objects.destroyed(kind, handle))
        if target is None:
            # Only for memory is every creation sure to be traced: extensions make the other kinds.
            if kind == MEMORY:
                detail = f"the {by} freed an address that no allocation has"
                self._report(Finding(findings.UNKNOWN_FREE, records.UNKNOWN, detail, event.line))
            self.check_result(event)
            return []

        context = target.context
        if kind in _FREED_IN_A_CONTEXT and event.call not in calls.ASYNC:
            context = self._objects.find(CONTEXT, event.number("hContext"), event.line)
        if live:
            self._check_end(live, context, by, event)
        else:
            detail = f"first by={target.destroyed_by}, again by={by}"
            self._find(findings.DOUBLE_FREE, target, detail, event.line)
        return _destruction(target, context, by, event) if self._has_records else []

    def put(self, event: Return, claim: Claim | None) -> list[Record]:
        """An IPC handle is given back: the one that a marker names, or else the newest."""
        context = self._objects.find(CONTEXT, event.number("hContext"), event.line)
        is_of_pool = calls.PUTS[event.call] == calls.POOL
        candidates = (
            each
            for each in reversed(self._exported)
            if each.context is context
            and each.parent
            and (each.parent.kind == calls.POOL) == is_of_pool
            and (claim is None or claim.name == each.name)
        )
        # There may be none: a handle made from a file descriptor is put too.
        if (handle := next(candidates, None)) is None:
            return []
        by = claim.by if claim else RUNTIME
        self._end(handle, by, event.line)
        return _destruction(handle, context, by, event)

    def uses_dead_queue(self, event: Return) -> bool:
        """A driver need not notice that, so the call's result doesn't tell."""
        for kind, argument in calls.QUEUE_ARGUMENTS.items():
            handle = event.number(argument)
            dead = self._objects.destroyed(kind, handle)
            if dead and dead.destroyed_by != RUNTIME and not self._objects.live(kind, handle):
                detail = f"given to {event.call} after the {dead.destroyed_by} destroyed it"
                self._find(findings.USE_AFTER_DESTROY, dead, detail, event.line)
                return True
        return False

    def check_result(self, event: Return) -> None:
        if event.result in self.expected_results:
            return
        if not results.is_harmless(event.call, event.result):
            detail = f"returned {event.result}"
            self._report(
                Finding(findings.FAILED_CALL, event.call, detail, event.line, event.result)
            )

    def accounts(self) -> Iterator[Record]:
        """What became of each allocation, in an order that doesn't depend on when it was freed."""
        for memory in self._named_memory:
            if memory.destroyed_by:
                yield records.Account(memory.name, "freed", memory.place, memory.destroyed_by)
            else:
                yield records.Account(memory.name, "live")
        for stem in (SCRATCH, PROBE):
            allocs, frees = self._housekeeping[stem, "alloc"], self._housekeeping[stem, "free"]
            yield records.Housekeeping(stem, allocs - frees, allocs)

    def _add(
        self,
        kind: str,
        handle: int | None,
        parent: Object | None,
        event: Return,
        claim: Claim | None,
        caller: str,
    ) -> Object:
        size = event.number("size") or 0
        # Allocators learn the page size from an allocation of one byte.
        stem = kind if kind != MEMORY else PROBE if size == 1 else SCRATCH
        name, by = (claim.name, claim.by) if claim else (self._objects.numbered(stem), caller)
        made = Object(kind, handle or 0, name, by, event.line)
        made.call, made.size, made.device = event.call, size, event.number("hDevice")
        if parent:
            made.parent = parent
            made.context = parent if parent.kind == CONTEXT else parent.context
            if kind == IPC_HANDLE or (kind == MAP and parent.kind == RANGE):
                parent.dependents = parent.dependents or {}
                parent.dependents[made] = None
        self._objects.add(made)
        return made

    def _unmap(self, start: int, event: Return, by: str) -> list[Record]:
        """One call may unmap several neighbouring maps, or only the front of one."""
        self.check_result(event)
        end = start + (event.number("size") or 0) if event.result == SUCCESS else start
        ended = []
        while start < end and (found := self._objects.live(MAP, start)):
            start += found.size
            if start > end:
                self._objects.move(found, end, start - end)
            else:
                self._end(found, by, event.line)
                ended += _destruction(found, found.context, by, event)
        return ended

    def _check_end(self, target: Object, context: Object | None, by: str, event: Return) -> None:
        if target.kind in _FREED_IN_A_CONTEXT and context and context.destroyed_by:
            detail = f"freed after {context.name} was destroyed"
            kind, use = findings.WRONG_CONTEXT, findings.FREED
            self._report(Finding(kind, target.name, detail, event.line, use, target, context))
        elif wrong := findings.wrong_context(target, context, findings.FREED, event.line):
            self._report(wrong)
        else:
            self.check_result(event)
        if event.result == SUCCESS:
            if handle := self._handles.holder(target.name):
                detail = f"freed by={by} while {handle} still wraps it"
                self._find(findings.EARLY_FREE, target, detail, event.line)
            if target.kind == MEMORY and target.by == RUNTIME and not target.is_inherited:
                self._housekeeping[target.stem, "free"] += 1
            self.has_dead_queues |= target.kind in calls.QUEUE_ARGUMENTS and by != RUNTIME
            self._end(target, by, event.line)

    def _end(self, target: Object, by: str, line: int) -> None:
        target.destroyed_by, target.destroyed_at = by, line
        self._objects.remove(target)
        self._exported.pop(target, None)
        if target.parent and target.parent.dependents:
            target.parent.dependents.pop(target, None)
        while target.dependents:
            self._end(next(reversed(target.dependents)), by, line)

    def _find(self, kind: str, about: Object, detail: str, line: int) -> None:
        self._report(Finding(kind, about.name, detail, line, about=about))


def _destruction(target: Object, context: Object | None, by: str, event: Return) -> list[Record]:
    is_runtimes = target.by == RUNTIME and target.is_numbered
    if target.kind == BUILD_LOG or (is_runtimes and target.kind not in _ALWAYS_SHOWN):
        return []
    record = records.Free if target.kind == MEMORY else records.Destroy
    result = None if event.result == SUCCESS else event.result
    return [record(target.name, context.name if context else None, by, result)]
