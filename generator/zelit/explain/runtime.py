"""The layer above the driver, from SYCL_UR_TRACE or SYCL_PI_TRACE."""

from zelit.explain import wording
from zelit.explain.callers import ANYONE, APP, Callers
from zelit.explain.explanation import Item
from zelit.explain.process import Process
from zelit.explain.references import References
from zelit.trace import findings
from zelit.trace.calls import LIFETIMES, MEMORY
from zelit.trace.events import SUCCESS, Return
from zelit.trace.records import RUNTIME
from zelit.trace.remarks import RUNTIME_SUCCESS, RuntimeEntry, RuntimeReturn

_STARTS = ("urAdapterGet", "piPlatformsGet")
_ENDS = ("urAdapterRelease", "urLoaderTearDown", "piTearDown")
# While one thread waits in these, a call to the driver is more likely another thread's own.
_WAITS = ("urEventWait", "urQueueFinish", "piEventsWait", "piQueueFinish")
_MAX_OPEN = 64


class Runtime:
    def __init__(self) -> None:
        self.process = Process("runtime")  # its ledger has SYCL's USM allocations
        self.process.ledger.caller = APP
        self.open: list[RuntimeEntry] = []
        self.has_entries = False
        self.caller = ANYONE
        self.callers = Callers()
        self.references = References()
        self.has_last_calls = False  # from 2026 these go to stderr, wherever the others go
        self.misuses: dict[str, Item] = {}  # by kind

    def entered(self, entry: RuntimeEntry) -> None:
        self.has_entries = True
        self.open.append(entry)
        if len(self.open) > _MAX_OPEN:
            self.callers.closed(self.open.pop(0))
        self._update_caller()

    def returned(self, event: RuntimeReturn) -> RuntimeReturn:
        """Take a return, and give it back with its call's name."""
        if event.is_inner:
            return event
        if event.call is None and self.open:
            event = event._replace(call=self.open[-1].call)
        call = event.call or ""
        for index in reversed(range(len(self.open))):
            if self.open[index].call == call:
                self.callers.closed(self.open.pop(index))
                break
        self._update_caller()
        self.process.has_start |= call in _STARTS
        # An adapter that has no device is released at the start, so the release must come last.
        self.process.has_exit = call in _ENDS or (self.process.has_exit and "Release" in call)
        self.has_last_calls = self.process.has_exit
        if event.arguments and event.result in RUNTIME_SUCCESS:
            self.references.follow(Return(event.line, "", call, SUCCESS, event.arguments))
        if call in LIFETIMES or call == "urMemBufferCreateWithNativeHandle":
            self._follow(event, call)
        return event

    def give_up(self, address: int | None, line: int) -> None:
        """An allocation of SYCL's is freed, or will be, in a way that no line of UR's shows."""
        if memory := self.process.ledger.objects.live(MEMORY, address):
            memory.destroyed_at = line
            self.process.ledger.objects.remove(memory)

    def gap(self) -> None:
        self.open = []
        self.callers.close_all()
        self.process.gap()

    def _update_caller(self) -> None:
        if self.has_entries:
            self.caller = RUNTIME if any(each.call not in _WAITS for each in self.open) else APP

    def _follow(self, event: RuntimeReturn, call: str) -> None:
        ledger = self.process.ledger
        result = SUCCESS if event.result in RUNTIME_SUCCESS else event.result
        returned = Return(event.line, "", call, result, event.arguments)
        if call not in LIFETIMES:
            if returned.number("isNativeHandleOwned"):
                self.give_up(returned.number("hNativeMem"), event.line)
            return
        if "Mem=nullptr" in event.arguments:
            return
        self.process.follow(returned)
        arisen, ledger.findings = ledger.findings, []
        for finding in arisen:
            if finding.kind not in (findings.DOUBLE_FREE, findings.WRONG_CONTEXT):
                continue  # failures.py has the results, and other calls than these allocate too
            if kept := self.misuses.get(finding.kind):
                kept.count += 1
            else:
                self.misuses[finding.kind] = wording.item(finding, returned, ledger.objects)
