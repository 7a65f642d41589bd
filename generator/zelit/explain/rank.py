"""All that the lines with one prefix say: of the driver's calls, the runtime's, and the end."""

import re
from collections.abc import Callable
from typing import Any

from zelit.explain import arguments, wording
from zelit.explain.callers import APP
from zelit.explain.explanation import Item
from zelit.explain.failures import MAX_ITEMS, Failures, failed_call
from zelit.explain.messages import Messages
from zelit.explain.process import INITS, Process
from zelit.explain.runtime import Runtime
from zelit.explain.stack import Stack
from zelit.trace import calls, findings, layers, markers, remarks, results
from zelit.trace.calls import KERNEL, LIFETIMES, MODULE, is_inert
from zelit.trace.dialects import deaths, threads
from zelit.trace.events import SUCCESS, Entry, Marker, MissingCall, Return
from zelit.trace.remarks import (
    DRIVER_ABORT,
    PAGE_FAULT,
    Balance,
    Complaint,
    Death,
    Remark,
    RuntimeReturn,
)

_MAX_THREADS = 4096  # remembered; more only cost a look-up
_STILL_BUSY = 1.0  # seconds: a call entered less long before a stop is no hang
_ASKED = {
    *INITS,
    "zeDriverGetProperties",
    *(call for call, kind in LIFETIMES.items() if kind in (MODULE, KERNEL)),
}
_WORK = {*calls.LAUNCHES, *calls.COPIES}
_FOLLOWED = {*calls.MODELLED, *calls.LAUNCHES, *calls.COPIES, *calls.USES, *_ASKED}


class Rank:
    def __init__(
        self, name: str | None, stack: Stack, new_process: Callable[[str, str], Process]
    ) -> None:
        self.name = name
        self.processes: list[Process] = []
        self.runtime = Runtime()
        self.failures = Failures()
        self.messages = Messages(self.failures)
        self.table: list[Balance] = []  # the rows that don't balance
        self.has_table = False
        self.is_case = False
        self.was_busy = False  # when it was stopped
        self.death: Death | None = None
        self.last_words = Item(remarks.CRASH, 0, "")  # holds the quotes of every death
        self.abort: Item | None = None
        self.failed_init: Item | None = None  # stands only if no other attempt succeeds
        self.cut: str | None = None
        self.like_dpctls: set[tuple[str, int | None]] = set()  # live modules and kernels
        self._has_driver = False
        self._nulls = arguments.NullArguments()
        self._stack = stack
        self._new_process = new_process
        self._current: dict[tuple[str, str], Process] = {}  # by source and process id
        self._by_thread: dict[str, Process] = {}
        self.handlers: dict[type, Callable[[Any], object]] = {
            Entry: self._entered,
            Return: self._returned,
            Marker: self._marked,
            MissingCall: self._missed,
            remarks.RuntimeEntry: self._runtime_entered,
            remarks.RuntimeReturn: self._runtime_returned,
            remarks.Start: self._started,
            remarks.End: self._ended,
            remarks.Gap: self._skipped,
            remarks.Death: self._died,
            remarks.DriverAbort: self._aborted,
            remarks.DriverSource: self._located,
            remarks.PageFault: self._faulted,
            remarks.Complaint: self._complained,
            remarks.Balance: self._balanced,
            remarks.Fact: stack.learn,
            **self.messages.handlers,
        }

    @property
    def witnesses(self) -> list[Process]:
        """The processes as the best dialect shows them, since several may show the same calls."""
        by_source = [
            [each for each in self.processes if each.source == source and each.last]
            for source in (threads.LOADER, threads.TRACER, threads.ADAPTER)
        ]
        with_values = (group for group in by_source if any(each.has_values for each in group))
        return next(with_values, None) or next(filter(None, by_source), [])

    def _process(self, thread: str) -> Process:
        process = self._latest(threads.origin(thread))
        if len(self._by_thread) >= _MAX_THREADS:
            self._by_thread.clear()
        self._by_thread[thread] = process
        return process

    def _latest(self, origin: tuple[str, str]) -> Process:
        return self._current.get(origin) or self._begin(origin)

    def _begin(self, origin: tuple[str, str]) -> Process:
        self._current[origin] = self._new_process(*origin)
        self.processes.append(self._current[origin])
        return self._current[origin]

    def _started(self, start: remarks.Start) -> None:
        origin = threads.origin(start.thread)
        earlier = self._current.get(origin)
        if earlier and earlier.last:
            # Its named threads stay its own, in case it is still running beside the new one.
            self._by_thread = {
                thread: process
                for thread, process in self._by_thread.items()
                if process is not earlier or (threads.is_named(thread) and not earlier.pid)
            }
            self._begin(origin)
        self._process(start.thread).has_start = True

    def _entered(self, entry: Entry) -> None:
        process = self._by_thread.get(entry.thread) or self._process(entry.thread)
        entries = process.ledger.entries
        process.last = entries[entry.thread] = entry
        if self.runtime.open:
            self._called_within_ur(process, entry)
        if entry.call in LIFETIMES:
            process.entered[entry.call] += 1
        if len(entries) > _MAX_THREADS:  # in a log without returns
            entries.clear()

    def _returned(self, event: Return) -> None:
        process = self._by_thread.get(event.thread) or self._process(event.thread)
        process.last = event
        if self.runtime.open:
            self._called_within_ur(process, event)
        ledger = process.ledger
        if event.call not in _FOLLOWED and event.result in results.ANSWERS and is_inert(event.call):
            if event.result == SUCCESS:
                ledger.has_values = True
            else:
                process.not_ready_at = event.line
            entry = ledger.entries.pop(event.thread, None)
            if event.call == arguments.SET:
                self._nulls.set(event, entry)
            return
        if event.call in _WORK and event.result == SUCCESS and self._is_routine(process):
            process.usage.work += 1
            ledger.entries.pop(event.thread, None)
            return
        entry = ledger.entries.get(event.thread)
        if entry and entry.call != event.call:  # one that has no return line
            del ledger.entries[event.thread]
        elif entry and entry.arguments:
            event = event._replace(arguments=f"{event.arguments}, {entry.arguments}")
        if event.call in _ASKED:
            self._learn(event, process)
        elif self._nulls.by_kernel and event.call in calls.LAUNCHES:
            self._nulls.launched(event)
        ledger.caller = self.runtime.caller
        if ledger.caller == APP and event.call.startswith("zeMemFree"):
            self.runtime.give_up(event.number("ptr"), event.line)
        if (made := process.follow(event)) and self.runtime.has_entries:
            self.runtime.callers.made(made, event.thread, self.runtime.open)
        if ledger.findings:
            self._collect(process, event)
        elif event.result not in results.ANSWERS:
            self.failures.driver_declined(event)

    def _is_routine(self, process: Process) -> bool:
        """With one context and no markers, a launch or a copy can't be a finding."""
        ledger = process.ledger
        is_watched = self.is_case or ledger.objects.has_two_contexts or self._nulls.by_kernel
        return ledger.has_values and not is_watched

    def _called_within_ur(self, process: Process, event: Entry | Return) -> None:
        thread, runtime = event.thread, self.runtime
        if len(runtime.open) == 1 and process.source == threads.LOADER and threads.is_named(thread):
            runtime.callers.called(runtime.open[0], thread, event.call)

    def _learn(self, event: Return, process: Process) -> None:
        if event.call in INITS:
            process.has_start = True
            self._has_driver |= event.result == SUCCESS
            if self._has_driver:
                self.failed_init = None
            elif self.failed_init is None:
                self.failed_init = failed_call(event)
                self.failed_init.detail = "so the program has no GPU"
            elif event.call != self.failed_init.call:
                self.failed_init.detail = f"{event.call} failed too, so the program has no GPU"
        elif event.call == "zeModuleCreate":
            if "phBuildLog=nullptr" in event.arguments:  # the runtime always asks for one
                self.like_dpctls.add((MODULE, event.number("phModule")))
        elif event.call == "zeKernelCreate":
            if (MODULE, event.number("hModule")) in self.like_dpctls:
                self.like_dpctls.add((KERNEL, event.number("phKernel")))
        elif event.call in ("zeModuleDestroy", "zeKernelDestroy"):
            kind, argument = calls.DESTRUCTIONS[event.call]
            self.like_dpctls.discard((kind, event.number(argument)))
        elif packed := re.search(r"driverVersion=(\d{1,10})\b", event.arguments):
            self._stack.learn_driver_number(event.line, int(packed[1]))

    def _collect(self, process: Process, event: Return) -> None:
        """Move the ledger's new findings to where their number is bounded."""
        arisen, process.ledger.findings = process.ledger.findings, []
        for finding in arisen:
            if finding.kind == findings.UNKNOWN_FREE and not process.is_unbroken:
                continue
            item = wording.item(finding, event, process.ledger.objects)
            item.pid = process.pid or None
            if finding.kind != findings.FAILED_CALL and self.runtime.caller == APP:
                item.layer = layers.APPLICATION
            if item.result:
                self.failures.driver_failed(item, process.source, finding.cause)
                break  # the rest would only say again that the call failed
            self.failures.add(item, process.source, finding.cause)

    def _runtime_entered(self, entry: remarks.RuntimeEntry) -> None:
        self.runtime.entered(entry)
        self.failures.runtime_entered()

    def _runtime_returned(self, event: RuntimeReturn) -> None:
        event = self.runtime.returned(event)
        if not self._is_tables_verdict(event.result):
            self.failures.runtime_returned(event)

    def _complained(self, complaint: Complaint) -> None:
        if self._is_tables_verdict(complaint.result):
            self.messages.ignored.add(complaint.line)
        else:
            self.failures.complained(complaint)

    def _is_tables_verdict(self, result: str) -> bool:
        """UR reports an unbalanced table as this error, on which SYCL aborts."""
        return bool(self.table) and result.endswith("INVALID_MEM_OBJECT")

    def _balanced(self, row: Balance) -> None:
        self.has_table = True
        self._ended(row)
        if row.surplus and len(self.table) < MAX_ITEMS:
            self.table.append(row)

    def _ended(self, _: Remark) -> None:
        for process in self._current.values():
            process.has_exit = True

    def _skipped(self, _: Remark) -> None:
        self.runtime.gap()
        for process in self._current.values():
            process.gap()

    def _died(self, death: Death) -> None:
        if death.how.startswith((deaths.UNCAUGHT, "SIGABRT")):
            if self.table:
                return  # as above
            self.failures.aborted()
        self.last_words.quote(death.quote)
        if self.death is None or (death.is_crash and not self.death.is_crash):
            self.death = death
        elif death.how == deaths.IN_NATIVE_CODE and "native" not in self.death.how:
            self.death = self.death._replace(how=f"{self.death.how} in native code, called from Go")
        for process in self._current.values():
            process.death = process.death or death

    def _aborted(self, abort: remarks.DriverAbort) -> None:
        detail = f"the driver aborted at its source line {abort.source_line}"
        self.abort = self.failures.add(Item(DRIVER_ABORT, abort.line, detail), "message")
        self._died(Death(abort.line, "the driver's abort"))

    def _located(self, source: remarks.DriverSource) -> None:
        if self.abort and source.line - self.abort.line <= 2 and " of " not in self.abort.detail:
            self.abort.detail = self.abort.detail.replace("its source ", "") + f" of {source.path}"

    def _faulted(self, fault: remarks.PageFault) -> None:
        verb = {"write": "writing", "read": "reading"}.get(fault.access or "", "at")
        detail = f"a page fault on the GPU, {verb} address {fault.address:#x}"
        item = Item(PAGE_FAULT, fault.line, detail)
        if self.failures.add(item, "message") is not item:
            return
        for objects in (process.ledger.objects for process in self.witnesses):
            if memory := objects.holding(fault.address) or objects.once_holding(fault.address):
                fate = f"freed at line {memory.destroyed_at}" if memory.destroyed_at else "live"
                item.detail += f", in {wording.label(memory)} ({fate})"
                return
        self._nulls.explain(item, fault.address)

    def _missed(self, missing: MissingCall) -> None:
        detail = "the reference device lacks this call"
        self.failures.add(Item(findings.MISSING_CALL, missing.line, detail, missing.call), "")

    def _marked(self, marker: Marker) -> None:
        if marker.kind == markers.LOADED:
            self._stack.learn_library(marker.line, marker.text)
        elif marker.kind == markers.CUT:
            self.cut = marker.text
            self._skipped(marker)
        elif marker.kind == markers.EXIT:
            self._exited(marker)
        else:
            self.is_case = True
            known = next(filter(None, map(self._by_thread.get, marker.threads)), None)
            (known or self._latest((threads.LOADER, marker.pid))).ledger.marked(marker)

    def _exited(self, marker: Marker) -> None:
        match = re.fullmatch(r"(status|signal) (\d{1,3}) (\d{1,9}\.\d{1,9})", marker.text)
        if not match:
            return
        number, self.was_busy = int(match[2]), float(match[3]) < _STILL_BUSY
        if match[1] == "signal":
            self._died(deaths.by_signal(marker.line, number))
        elif 128 < number < 160 and (self.processes or self.runtime.has_entries):
            death = deaths.by_signal(marker.line, number - 128)
            self._died(death._replace(how=f"{death.how}, to judge by exit status {number}"))
        else:
            self.runtime.process.has_exit = True
            for process in self.processes:
                process.has_exit = True
