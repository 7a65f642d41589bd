"""The driver's calls in a rank: each goes to its process's ledger, and may give a finding."""

import re

from zelit.explain import arguments, wording
from zelit.explain.callers import APP
from zelit.explain.explanation import Item
from zelit.explain.failures import Failures, failed_call
from zelit.explain.process import INITS, Process
from zelit.explain.processes import MAX_THREADS, Processes
from zelit.explain.runtime import Runtime
from zelit.explain.stack import Stack
from zelit.trace import calls, findings, layers, remarks, results
from zelit.trace.calls import KERNEL, LIFETIMES, MODULE, is_inert
from zelit.trace.dialects import threads
from zelit.trace.events import SUCCESS, Entry, MissingCall, Return
from zelit.trace.remarks import PAGE_FAULT

_ASKED = {
    *INITS,
    "zeDriverGetProperties",
    *(call for call, kind in LIFETIMES.items() if kind in (MODULE, KERNEL)),
}
_WORK = {*calls.LAUNCHES, *calls.COPIES}
_FOLLOWED = {*calls.MODELLED, *calls.LAUNCHES, *calls.COPIES, *calls.USES, *_ASKED}


class Driver:
    def __init__(
        self, processes: Processes, runtime: Runtime, failures: Failures, stack: Stack
    ) -> None:
        self.is_case = False  # so its markers make every call count
        self.failed_init: Item | None = None  # stands only if no other attempt succeeds
        self.like_dpctls: set[tuple[str, int | None]] = set()  # live modules and kernels
        self._processes = processes
        self._runtime = runtime
        self._failures = failures
        self._stack = stack
        self._has_driver = False
        self._nulls = arguments.NullArguments()

    def entered(self, entry: Entry) -> None:
        process = self._processes.by_thread[entry.thread]
        entries = process.ledger.entries
        process.last = entries[entry.thread] = entry
        if self._runtime.open:
            self._called_within_ur(process, entry)
        if entry.call in LIFETIMES:
            process.entered[entry.call] += 1
        if len(entries) > MAX_THREADS:  # in a log without returns
            entries.clear()

    def returned(self, event: Return) -> None:
        process = self._processes.by_thread[event.thread]
        process.last = event
        if self._runtime.open:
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
        ledger.caller = self._runtime.caller
        if ledger.caller == APP and event.call.startswith("zeMemFree"):
            self._runtime.give_up(event.number("ptr"), event.line)
        if (made := process.follow(event)) and self._runtime.has_entries:
            self._runtime.callers.made(made, event.thread, self._runtime.open)
        if ledger.findings:
            self._collect(process, event)
        elif event.result not in results.ANSWERS:
            self._failures.driver_declined(event)

    def _is_routine(self, process: Process) -> bool:
        """With one context and no markers, a launch or a copy can't be a finding."""
        ledger = process.ledger
        is_watched = self.is_case or ledger.objects.has_two_contexts or self._nulls.by_kernel
        return ledger.has_values and not is_watched

    def _called_within_ur(self, process: Process, event: Entry | Return) -> None:
        thread, runtime = event.thread, self._runtime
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
            if finding.kind != findings.FAILED_CALL and self._runtime.caller == APP:
                item.layer = layers.APPLICATION
            if item.result:
                self._failures.driver_failed(item, process.source, finding.cause)
                break  # the rest would only say again that the call failed
            self._failures.add(item, process.source, finding.cause)

    def faulted(self, fault: remarks.PageFault) -> None:
        verb = {"write": "writing", "read": "reading"}.get(fault.access or "", "at")
        detail = f"a page fault on the GPU, {verb} address {fault.address:#x}"
        item = Item(PAGE_FAULT, fault.line, detail)
        if self._failures.add(item, "message") is not item:
            return
        for objects in (process.ledger.objects for process in self._processes.witnesses):
            if memory := objects.holding(fault.address) or objects.once_holding(fault.address):
                fate = f"freed at line {memory.destroyed_at}" if memory.destroyed_at else "live"
                item.detail += f", in {wording.label(memory)} ({fate})"
                return
        self._nulls.explain(item, fault.address)

    def missed(self, missing: MissingCall) -> None:
        detail = "the reference device lacks this call"
        self._failures.add(Item(findings.MISSING_CALL, missing.line, detail, missing.call), "")
