"""The ledger of one process: it takes markers and calls, and gives records and findings."""

from collections.abc import Iterator, Sequence

from zelit.trace import calls, findings, markers, records, statements
from zelit.trace.calls import CONTEXT, MEMORY
from zelit.trace.events import Entry, Marker, Return
from zelit.trace.findings import Finding
from zelit.trace.handles import Handles
from zelit.trace.lifetimes import Claim, Lifetimes
from zelit.trace.objects import UNTRACED, Object, Objects
from zelit.trace.records import RUNTIME, Record
from zelit.trace.results import ANSWERS, OUT_OF_MEMORY, SUCCESS
from zelit.trace.watching import Watch
from zelit.trace.work import Work

_MAX_NAMES = 64  # a damaged log can have any number of names


class ProcessLedger:
    def __init__(self, *, findings_only: bool = False) -> None:
        """With `findings_only` it skips the work that serves only its records."""
        self.findings: list[Finding] = []
        self.unmodelled: dict[str, int] = {}  # the blind spots, with their first lines
        self.looked_up: dict[str, str] = {}  # who asked for each call that can create unseen
        self.stop: Marker | None = None  # how the process stopped; None if it never said
        self.objects = Objects()
        self.entries: dict[str, Entry] = {}  # the call that each thread is in
        self.has_values = False
        self.caller = RUNTIME  # who creates the objects that no marker claims
        self._findings_only = findings_only
        self._devices: dict[int | None, str] = {}
        self._claims: dict[tuple[str, str], Claim] = {}  # by thread and call
        self._tries: set[tuple[str, str]] = set()  # likewise
        self._is_abandoned = False
        self._handles = Handles()
        self._lifetimes = Lifetimes(self.objects, self._handles, self.report, not findings_only)
        self._work = Work(self.objects, self._devices, self.report)
        self._watch = Watch(self.objects, self._devices)

    @property
    def has_ended(self) -> bool:
        return self.stop is not None and self.stop.kind == markers.END

    def report(self, finding: Finding) -> None:
        self.findings.append(finding)

    def inherit(self, parent: "ProcessLedger") -> None:
        """A fork starts with its parent's objects, which stay the parent's to destroy."""
        self.objects.inherit(parent.objects)
        self._devices.update(parent._devices)

    def marked(self, marker: Marker) -> Record | None:
        """Take a marker, and give its record if it has one."""
        match marker.kind, marker.text.split():
            case markers.SAY, _:
                said = statements.read(marker.text)
                self._handles.follow(said)
                return said
            case markers.END, _:
                self.stop = marker
            case kind, _ if kind in markers.STOPS:
                self.stop = marker
                return records.Stop(f"{kind} {marker.text}")
            case markers.NAME, [handle, name]:
                self._devices[_handle(handle)] = name
            case markers.CALL, [call, name, by, *handles]:
                for thread in marker.threads:
                    self._claims[thread, call] = Claim(name, by, _handle("".join(handles)))
            case markers.TRY, [call]:
                self._tries.update((thread, call) for thread in marker.threads)
            case markers.WATCH, [markers.LAUNCHES]:
                self._work.is_exact = True
            case markers.FINALIZE, [moment]:
                self._work.is_finalizing = moment == "begins"
            case markers.WATCH, [topic]:
                self._watch.topics.add(topic)
            case markers.NATIVE, [kind, handle, name]:
                return self._identify(kind, _handle(handle), name)
            case markers.ABANDON, _:
                self._is_abandoned = True
                self._handles.release_all()  # from here on, any handle may go unannounced
            case markers.SHORTAGE, _:
                self._lifetimes.expected_results = OUT_OF_MEMORY
                return records.SHORTAGE
            case markers.USM, _:
                return self._watch.suballocations.marked(marker)
        return None

    def returned(self, event: Return) -> Sequence[Record]:
        """Take a call's return, and give its records."""
        call, key = event.call, (event.thread, event.call)
        entry = self.entries.pop(event.thread, None)
        succeeded = event.result == SUCCESS
        self.has_values |= succeeded
        if self._tries and key in self._tries:
            self._tries.remove(key)
            if not succeeded:
                self._claims.pop(key, None)
                return [records.Refuse(call, event.result)]
        if call in calls.DESTRUCTIONS:
            return self._destroy(event, entry.line if entry else event.line)
        claim = self._claims.pop(key, None)
        if self._lifetimes.has_dead_queues and self._lifetimes.uses_dead_queue(event):
            return ()
        shown: list[Record] = []
        if not succeeded:
            self._lifetimes.check_result(event)
        elif call in calls.PUTS:
            shown += self._lifetimes.put(event, claim)
        elif call == calls.LOOK_UP:
            self._note_look_up(event)
        elif call in calls.MODELLED:
            made = self._lifetimes.create(event, claim, self.caller)
            if made and not self._findings_only:
                shown += filter(None, [self._lifetimes.creation(made, claim is not None)])
        if call not in calls.MODELLED and not calls.is_inert(call):
            self._note_unmodelled(event)
        if self._findings_only:
            if succeeded and self.objects.has_two_contexts:
                self._work.check(event)
            return ()
        if self._watch.topics:
            shown += self._watch.returned(event)
        if succeeded:
            shown += self._work.returned(event, claim)
        return shown

    def check_use(self, event: Return) -> Object | None:
        """Check the context of one of calls.USES, and give the allocation. Cases don't ask this."""
        kind, argument = calls.USES[event.call]
        memory = self.objects.holding(event.number("ptr"))
        if memory and (user := self.objects.find(kind, event.number(argument), event.line)):
            context = user if kind == CONTEXT else user.context
            if wrong := findings.wrong_context(memory, context, findings.USED, event.line):
                self.report(wrong)
        return memory

    def unreturned(self) -> list[Entry]:
        """The calls that are still open. Only a trace with values shows every return."""
        entries = self.entries.values() if self.has_values else ()
        return [entry for entry in entries if entry.call not in calls.ENTRY_ONLY]

    def left(self) -> list[Object]:
        """The objects that a call created and none has destroyed, oldest first."""
        if self._is_abandoned:  # on purpose, so none is a leak
            return []
        live = self.objects.all_live()
        return [each for each in live if each.by != UNTRACED and not each.is_inherited]

    def close(self) -> Iterator[Record]:
        """Add the findings that only the end of the trace shows, and yield the accounts."""
        for call, line in self.unmodelled.items():
            detail = "the ledger doesn't know what it creates or destroys, so it can't show a leak"
            self.report(Finding(findings.UNMODELLED_CALL, call, detail, line))
        for entry in self.unreturned():
            self.report(Finding(findings.UNRETURNED_CALL, entry.call, "never returned", entry.line))
        # What a case leaves behind when it stops early is no leak of the runtime's.
        if self.has_ended:
            self.findings += map(findings.leak, self.left())
        if self.has_values:
            yield from self._lifetimes.accounts()
            yield from self._watch.accounts()

    def _destroy(self, event: Return, entered: int) -> list[Record]:
        kind, argument = calls.DESTRUCTIONS[event.call]
        by, key = RUNTIME, (event.thread, event.call)
        if key in self._claims and self._claims[key].handle == event.number(argument):
            by = self._claims.pop(key).by
        if kind in Work.HOLDERS and event.result == SUCCESS and not self._findings_only:
            self._work.forget(self.objects.live(kind, event.number(argument), before=entered))
        return self._lifetimes.destroy(event, by, entered)

    def _note_unmodelled(self, event: Return) -> None:
        if event.result in ANSWERS and len(self.unmodelled) < _MAX_NAMES:
            self.unmodelled.setdefault(event.call, event.line)

    def _note_look_up(self, event: Return) -> None:
        name = event.arguments.partition('name="')[2].partition('"')[0]
        is_safe = name in calls.DESTRUCTIONS or name in calls.LOGGED_ALL_THE_SAME
        if name and not is_safe and not calls.is_inert(name) and len(self.looked_up) < _MAX_NAMES:
            self.looked_up[name] = self.caller

    def _identify(self, kind: str, handle: int | None, name: str) -> Record:
        """Say which object a handle is. One that had only a number takes the name."""
        found = self.objects.live(kind, handle)
        if found is None and kind == CONTEXT and not self.objects.destroyed(kind, handle):
            found = self.objects.find(kind, handle, 0)
        if found is None:
            return records.StaleNative(name, kind)
        record = records.Native(name, found.name, kind, found.place, found.by)
        if found.is_numbered and kind != MEMORY:
            found.name = name
        return record


def _handle(text: str) -> int | None:
    try:
        return int(text, 16)
    except ValueError:
        return None
