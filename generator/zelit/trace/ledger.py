"""The ledger: a trace reduced to stable lines about named objects, and its findings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zelit.trace import calls, dialects, findings, markers, results
from zelit.trace.calls import CONTEXT, KERNEL, LIST, MEMORY, MODULE
from zelit.trace.events import SUCCESS, Entry, Marker, MissingCall, Return
from zelit.trace.findings import Finding
from zelit.trace.objects import Object, Objects
from zelit.trace.watching import Watch
from zelit.trace.wrapping import Wrapping

RUNTIME = "runtime"
SCRATCH, PROBE = "scratch", "probe"  # the memory that the runtime allocates for itself
_UNTRACED = "driver"

# The runtime's other objects vary in number from run to run, so they appear in findings alone.
_ALWAYS_SHOWN = {CONTEXT, MEMORY, MODULE, KERNEL}


class _Claim(NamedTuple):
    """A marker's word that a call is the application's."""

    name: str
    by: str
    handle: int | None


class Ledger:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.stop: Marker | None = None  # how the case stopped; None if it never said
        self.objects = Objects()
        self.entries: dict[str, Entry] = {}  # the call that each thread is in
        self.has_values = False
        self.caller = RUNTIME  # who creates the objects that no marker claims
        self._devices: dict[int | None, str] = {}
        self._claims: dict[tuple[str, str], _Claim] = {}  # by thread and call
        self._tries: set[tuple[str, str]] = set()  # likewise
        self._is_abandoned = False
        self._has_dead_queues = False  # of the application's
        self._watch = Watch(self.objects, self._devices)
        self._wrapping = Wrapping()
        self._named_memory: list[Object] = []
        self._housekeeping: Counter[tuple[str, str]] = Counter()  # by stem, and alloc or free

    def read(self, trace: Iterable[bytes]) -> Iterator[str]:
        """Yield the ledger's lines. Only a whole trace ends with `end of trace`."""
        for event in dialects.parse(trace):
            if isinstance(event, Entry):
                self.entries[event.thread] = event
            elif isinstance(event, Return):
                if line := self.returned(event):
                    yield line
            elif isinstance(event, MissingCall):
                detail = "the reference device lacks it"
                self._find(findings.MISSING_CALL, event.call, detail, event.line)
            elif (line := self.marked(event)) is not None:
                yield line
        yield from self._close()

    def marked(self, marker: Marker) -> str | None:
        """Take a marker, and give its line if it has one."""
        match marker.kind, marker.text.split():
            case markers.SAY, _:
                self._wrapping.hear(marker.text)
                return marker.text
            case markers.END, _:
                self.stop = marker
            case markers.REFUSED | markers.BROKEN | markers.ACCEPTED, _:
                self.stop = marker
                return f"{marker.kind} {marker.text}"
            case markers.NAME, [handle, name]:
                self._devices[_handle(handle)] = name
            case markers.CALL, [call, name, by, *handles]:
                for thread in marker.threads:
                    self._claims[thread, call] = _Claim(name, by, _handle("".join(handles)))
            case markers.TRY, [call]:
                self._tries.update((thread, call) for thread in marker.threads)
            case markers.WATCH, [topic]:
                self._watch.topics.add(topic)
            case markers.NATIVE, [kind, handle, name]:
                return self._identify(kind, _handle(handle), name)
            case markers.ABANDON, _:
                self._is_abandoned = True
                self._wrapping = Wrapping()  # from here on, any handle may go unannounced
            case _:
                return self._watch.marked(marker)
        return None

    def returned(self, event: Return) -> str | None:
        """Take a call's return, and give its line if it has one."""
        entry = self.entries.pop(event.thread, None)
        self.has_values |= event.result == SUCCESS
        if self._tries and (event.thread, event.call) in self._tries:
            self._tries.remove((event.thread, event.call))
            if event.result != SUCCESS:
                self._claims.pop((event.thread, event.call), None)
                return f"refuse {event.call} result={event.result}"
        if event.call in calls.DESTRUCTIONS:
            return self._destroy(event, entry.line if entry else event.line)
        claim = self._claims.pop((event.thread, event.call), None)
        if self._has_dead_queues and self._uses_dead_queue(event):
            return None
        if event.result != SUCCESS:
            self._check_result(event)
        elif event.call in calls.CREATIONS:
            return self._create(event, claim)
        elif event.call in calls.LAUNCHES:
            return self._launch(event)
        elif event.call in calls.COPIES:
            return self._copy(event)
        return self._watch.line(event) if self._watch.topics else None

    def check_use(self, event: Return) -> Object | None:
        """Check the context of one of calls.USES, and give the allocation. Cases don't ask this."""
        kind, argument = calls.USES[event.call]
        memory = self.objects.holding(event.number("ptr"))
        if memory:
            context = self._context_of(kind, event.number(argument), event.line)
            self._is_foreign(memory, context, findings.USED, event.line)
        return memory

    def unreturned(self) -> list[Entry]:
        """The calls that are still open. Only a trace with values shows every return."""
        entries = self.entries.values() if self.has_values else ()
        return [entry for entry in entries if entry.call not in calls.ENTRY_ONLY]

    def left(self) -> list[Object]:
        """The objects that a call created and none has destroyed, oldest first."""
        if self._is_abandoned:  # on purpose, so none is a leak
            return []
        return [live for live in self.objects.all_live() if live.by != _UNTRACED]

    def _identify(self, kind: str, handle: int | None, name: str) -> str:
        """Say which object a handle is. One that had only a number takes the name."""
        found = self.objects.live(kind, handle)
        if found is None and kind == CONTEXT and not self.objects.destroyed(kind, handle):
            found = self._context_of(kind, handle, 0)
        if found is None:
            return f"native {name} is no live {kind}"
        line = f"native {name} is {found.name} {kind}{found.place} by={found.by}"
        if "#" in found.name and kind != MEMORY:
            found.name = name
        return line

    def _create(self, event: Return, claim: _Claim | None) -> str | None:
        kind, argument, parent = calls.CREATIONS[event.call]
        size = event.number("size") or 0
        # Allocators learn the page size from an allocation of one byte.
        stem = kind if kind != MEMORY else PROBE if size == 1 else SCRATCH
        name, by = (claim.name, claim.by) if claim else (self.objects.numbered(stem), self.caller)
        created = Object(kind, event.number(argument) or 0, name, by, event.line)
        created.call, created.size, created.device = event.call, size, event.number("hDevice")
        if parent:
            created.context = self._context_of(parent[0], event.number(parent[1]), event.line)
        self.objects.add(created)
        if kind == MEMORY:
            if claim:
                self._named_memory.append(created)
            else:
                self._housekeeping[stem, "alloc"] += 1
            memory_type = event.call.removeprefix("zeMemAlloc").lower()
            return f"alloc {name} {memory_type}{created.place} by={by} bytes={size}"
        if claim or kind in _ALWAYS_SHOWN:
            return f"create {name} {kind}{created.place} by={by}"
        return None

    def _destroy(self, event: Return, entered: int) -> str | None:
        kind, argument = calls.DESTRUCTIONS[event.call]
        handle = event.number(argument)
        by = self._destroyer(event, handle)
        live = self.objects.live(kind, handle, before=entered)
        target = live or self.objects.destroyed(kind, handle)
        if target is None:
            # Only for memory is every creation sure to be traced: extensions make the other kinds.
            if kind == MEMORY:
                detail = f"the {by} freed an address that no allocation has"
                self._find(findings.UNKNOWN_FREE, "unknown", detail, event.line)
            self._check_result(event)
            return None

        context = target.context
        if kind == MEMORY:
            context = self._context_of(CONTEXT, event.number("hContext"), event.line)
        if live:
            self._end(live, context, by, event)
        else:
            detail = f"first by={target.destroyed_by}, again by={by}"
            self._find(findings.DOUBLE_FREE, target.name, detail, event.line, about=target)
        if kind not in _ALWAYS_SHOWN and target.by == RUNTIME and "#" in target.name:
            return None
        place = f" in={context.name}" if context else ""
        outcome = "" if event.result == SUCCESS else f" result={event.result}"
        return f"{'free' if kind == MEMORY else 'destroy'} {target.name}{place} by={by}{outcome}"

    def _end(self, target: Object, context: Object | None, by: str, event: Return) -> None:
        if target.kind == MEMORY and context and context.destroyed_by:
            detail = f"freed after {context.name} was destroyed"
            self._misuse(target, context, findings.FREED, detail, event.line)
        elif not self._is_foreign(target, context, findings.FREED, event.line):
            self._check_result(event)
        if event.result == SUCCESS:
            if handle := self._wrapping.handle_to(target.name):
                detail = f"freed by={by} while {handle} still wraps it"
                self._find(findings.EARLY_FREE, target.name, detail, event.line, about=target)
            target.destroyed_by, target.destroyed_at = by, event.line
            self._housekeeping[target.stem, "free"] += target.by == RUNTIME
            self._has_dead_queues |= target.kind in calls.QUEUE_ARGUMENTS and by != RUNTIME
            self.objects.remove(target)

    def _uses_dead_queue(self, event: Return) -> bool:
        """A driver need not notice that, so the call's result doesn't tell."""
        for kind, argument in calls.QUEUE_ARGUMENTS.items():
            handle = event.number(argument)
            dead = self.objects.destroyed(kind, handle)
            if dead and dead.destroyed_by != RUNTIME and not self.objects.live(kind, handle):
                detail = f"given to {event.call} after the {dead.destroyed_by} destroyed it"
                self._find(findings.USE_AFTER_DESTROY, dead.name, detail, event.line, about=dead)
                return True
        return False

    def _destroyer(self, event: Return, handle: int | None) -> str:
        claim = self._claims.get((event.thread, event.call))
        if claim is None or claim.handle != handle:
            return RUNTIME
        return self._claims.pop((event.thread, event.call)).by

    def _launch(self, event: Return) -> str:
        kernel = self.objects.live(KERNEL, event.number("hKernel"))
        name = kernel.name if kernel else "unknown"
        commands = self.objects.live(LIST, event.number("hCommandList"))
        if commands is None:
            return f"launch {name} in=unknown"
        if kernel:
            self._is_foreign(kernel, commands.context, findings.LAUNCHED, event.line)
        via = "" if "#" in commands.name else f" via={commands.name}"
        device = self._devices.get(commands.device, "unknown")
        return f"launch {name}{commands.place} on={device}{via}"

    def _copy(self, event: Return) -> str:
        commands = self.objects.live(LIST, event.number("hCommandList"))
        names = []
        for argument in ("srcptr", "dstptr"):
            memory = self.objects.holding(event.number(argument))
            names.append(memory.name if memory else "heap")
            if memory and commands:
                self._is_foreign(memory, commands.context, findings.COPIED, event.line)
        return f"copy {names[0]} to {names[1]}{commands.place if commands else ''}"

    def _context_of(self, kind: str, handle: int | None, line: int) -> Object | None:
        found = self.objects.live(kind, handle) or self.objects.destroyed(kind, handle)
        if kind != CONTEXT:
            return found.context if found else None
        if found is None:  # the driver's default context, which no call creates
            found = Object(CONTEXT, handle or 0, self.objects.numbered(CONTEXT), _UNTRACED, line)
            self.objects.add(found)
        return found

    def _is_foreign(self, used: Object, context: Object | None, use: str, line: int) -> bool:
        """Whether `used` belongs to another context, which is a finding."""
        if context is None or used.context in (None, context):
            return False
        self._misuse(used, context, use, f"made{used.place}, {use} in={context.name}", line)
        return True

    def _misuse(self, used: Object, context: Object, use: str, detail: str, line: int) -> None:
        finding = Finding(findings.WRONG_CONTEXT, used.name, detail, line, use, used, context)
        self.findings.append(finding)

    def _check_result(self, event: Return) -> None:
        if not results.is_harmless(event.call, event.result):
            detail = f"returned {event.result}"
            self._find(findings.FAILED_CALL, event.call, detail, event.line, event.result)

    def _find(
        self,
        kind: str,
        subject: str,
        detail: str,
        line: int,
        cause: str | None = None,
        about: Object | None = None,
    ) -> None:
        self.findings.append(Finding(kind, subject, detail, line, cause, about))

    def _accounts(self) -> Iterator[str]:
        """What became of each allocation, in an order that doesn't depend on when it was freed."""
        for memory in self._named_memory:
            fate = (
                f"freed{memory.place} by={memory.destroyed_by}" if memory.destroyed_by else "live"
            )
            yield f"account {memory.name} {fate}"
        for stem in (SCRATCH, PROBE):
            allocs, frees = self._housekeeping[stem, "alloc"], self._housekeeping[stem, "free"]
            yield f"account {stem} live={allocs - frees} allocs={allocs}"
        yield from self._watch.accounts()

    def _close(self) -> Iterator[str]:
        ended = self.stop is not None and self.stop.kind == markers.END
        for entry in self.unreturned():
            self._find(findings.UNRETURNED_CALL, entry.call, "never returned", entry.line)
        # What a case leaves behind when it stops early is no leak of the runtime's.
        for left in self.left() if ended else []:
            detail = f"{left.kind} made{left.place} by={left.by}, still there at exit"
            self._find(findings.LEAK, left.name, detail, left.line)
        yield from self._accounts() if self.has_values else []
        yield from map(str, self.findings)
        if not ended:
            yield "trace cut: the case did not reach its end"
        elif not self.has_values:
            yield "end of trace: no values"
        else:
            yield f"end of trace: {len(self.findings)} findings"


def _handle(text: str) -> int | None:
    try:
        return int(text, 16)
    except ValueError:
        return None
