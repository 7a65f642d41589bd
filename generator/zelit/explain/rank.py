"""All that the lines with one prefix say. Each event goes to the part that follows its kind."""

import re
from collections.abc import Callable
from typing import Any

from zelit.explain.driver import Driver
from zelit.explain.explanation import Item
from zelit.explain.failures import MAX_ITEMS, Failures
from zelit.explain.messages import Messages
from zelit.explain.process import Process
from zelit.explain.processes import NewProcess, Processes
from zelit.explain.runtime import Runtime
from zelit.explain.stack import Stack
from zelit.trace import markers, remarks
from zelit.trace.dialects import deaths
from zelit.trace.events import Entry, Marker, MissingCall, Return
from zelit.trace.remarks import DRIVER_ABORT, Balance, Complaint, Death, Remark, RuntimeReturn

_STILL_BUSY = 1.0  # seconds: a call entered less long before a stop is no hang


class Rank:
    def __init__(self, name: str | None, stack: Stack, new_process: NewProcess) -> None:
        self.name = name
        self.processes = Processes(new_process)
        self.runtime = Runtime()
        self.failures = Failures()
        self.driver = Driver(self.processes, self.runtime, self.failures, stack)
        self.messages = Messages(self.failures)
        self.table: list[Balance] = []  # the rows that don't balance
        self.has_table = False
        self.was_busy = False  # when it was stopped
        self.death: Death | None = None
        self.last_words = Item(remarks.CRASH, 0, "")  # holds the quotes of every death
        self.abort: Item | None = None
        self.cut: str | None = None
        self._stack = stack
        self.handlers: dict[type, Callable[[Any], object]] = {
            Entry: self.driver.entered,
            Return: self.driver.returned,
            MissingCall: self.driver.missed,
            remarks.PageFault: self.driver.faulted,
            remarks.Start: self.processes.started,
            remarks.Fact: stack.learn,
            Marker: self._marked,
            remarks.RuntimeEntry: self._runtime_entered,
            remarks.RuntimeReturn: self._runtime_returned,
            remarks.End: self._ended,
            remarks.Gap: self._skipped,
            remarks.Death: self._died,
            remarks.DriverAbort: self._aborted,
            remarks.DriverSource: self._located,
            remarks.Complaint: self._complained,
            remarks.Balance: self._balanced,
            **self.messages.handlers,
        }

    @property
    def witnesses(self) -> list[Process]:
        return self.processes.witnesses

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
        for process in self.processes.current:
            process.has_exit = True

    def _skipped(self, _: Remark) -> None:
        self.runtime.gap()
        for process in self.processes.current:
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
        for process in self.processes.current:
            process.death = process.death or death

    def _aborted(self, abort: remarks.DriverAbort) -> None:
        detail = f"the driver aborted at its source line {abort.source_line}"
        self.abort = self.failures.add(Item(DRIVER_ABORT, abort.line, detail), "message")
        self._died(Death(abort.line, "the driver's abort"))

    def _located(self, source: remarks.DriverSource) -> None:
        if self.abort and source.line - self.abort.line <= 2 and " of " not in self.abort.detail:
            self.abort.detail = self.abort.detail.replace("its source ", "") + f" of {source.path}"

    def _marked(self, marker: Marker) -> None:
        if marker.kind == markers.LOADED:
            self._stack.learn_library(marker.line, marker.text)
        elif marker.kind == markers.CUT:
            self.cut = marker.text
            self._skipped(marker)
        elif marker.kind == markers.EXIT:
            self._exited(marker)
        else:
            self.driver.is_case = True
            self.processes.of_marker(marker).ledger.marked(marker)

    def _exited(self, marker: Marker) -> None:
        match = re.fullmatch(r"(status|signal) (\d{1,3}) (\d{1,9}\.\d{1,9})", marker.text)
        if not match:
            return
        number, self.was_busy = int(match[2]), float(match[3]) < _STILL_BUSY
        if match[1] == "signal":
            self._died(deaths.by_signal(marker.line, number))
        elif 128 < number < 160 and (self.processes.all or self.runtime.has_entries):
            death = deaths.by_signal(marker.line, number - 128)
            self._died(death._replace(how=f"{death.how}, to judge by exit status {number}"))
        else:
            self.runtime.process.has_exit = True
            for process in self.processes.all:
                process.has_exit = True
