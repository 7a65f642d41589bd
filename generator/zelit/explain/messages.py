"""Tying a rank's messages and backtraces to the findings that they explain."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from zelit.explain.backtraces import Backtrace, Backtraces
from zelit.explain.explanation import Item, counted
from zelit.explain.failures import MAX_ITEMS, Failures
from zelit.explain.kernel import KernelLog
from zelit.trace import findings, layers, remarks
from zelit.trace.remarks import CRASH, DRIVER_ABORT, Message, Raised, Unexplained, Weight

_NEAR = 12  # lines between a cause and its effect
_NEXT_TO = 3  # the same, for a line whose meaning is not known
_UNWINDING = 100
_UNEXPLAINED_SHOWN = 3
_ABOUT_THE_STACK = re.compile(
    r"(?i:xpu|sycl|level.?zero|dpctl|oneccl|onemkl)"
    r"|\b(?:UR|PI|ZE|L0|GPU)\b|Native API|ZeError|what\(\)"
)
_FROM_THE_ADAPTER = re.compile(r"\b(?:UR|PI) (?:error|backend)|Native API")
_DEATHS = (CRASH, DRIVER_ABORT)


class _Ends(list[Any]):
    """Keeps what a log has at its start and at its end, however much it has between."""

    def keep(self, event: object) -> None:
        if len(self) >= 4 * MAX_ITEMS:
            del self[MAX_ITEMS : 3 * MAX_ITEMS]
        self.append(event)


class Messages:
    def __init__(self, failures: Failures) -> None:
        self.notes: list[str] = []
        self.ignored: set[int] = set()  # lines whose exception is no finding
        self.kernel = KernelLog()
        self._failures = failures
        self._backtraces = Backtraces()
        self._messages: dict[tuple[str, str], Message] = {}  # the first of each meaning
        self._counts: dict[tuple[str, str], int] = {}
        self._raised = _Ends()
        self._unexplained = _Ends()
        self.handlers: dict[type, Callable[[Any], object]] = {
            Message: self._heard,
            Raised: self._raised.keep,
            Unexplained: self._unexplained.keep,
            remarks.KernelReport: self.kernel.reported,
            remarks.BacktraceStart: self._backtraces.started,
            remarks.Frame: self._backtraces.add,
        }

    def weave(self, traced: Iterable[Item], works_at: int, was_stopped: bool) -> list[Item]:
        """All the findings. `works_at` is the last line that shows a Level Zero device."""
        items = [*traced, *self.kernel.items()]
        at_line = {item.line: item for item in items if item.kind != findings.LEAK}
        at_line |= {line: item for line, item in self._failures.by_line.items() if item.count}
        for key, message in self._messages.items():
            if message.kind == remarks.SETUP and message.line < works_at:
                message = message._replace(weight=Weight.NOTE)
            if item := self._place(message, at_line):
                item.count = self._counts[key]
                items.append(item)
        traces = self._backtraces.all
        items += self._exceptions(traces, at_line)
        items += self._of_native(traces, at_line, was_stopped)
        for each in self._unexplained:
            if item := _nearest(at_line, each.line, _NEXT_TO):
                item.quote(each.quote)
        return items

    def unexplained(self) -> Iterator[str]:
        """For a log without a finding."""
        for each in self._unexplained[:_UNEXPLAINED_SHOWN]:
            yield f"Line {each.line} may report an error that zelit does not know: {each.quote}"
        if len(self._unexplained) > _UNEXPLAINED_SHOWN:
            yield "There are more such lines."

    def _heard(self, message: Message) -> None:
        key = (message.kind, message.what)
        if message.weight is Weight.HARMLESS:
            self._failures.harmless += 1
        elif key in self._messages or len(self._messages) < MAX_ITEMS:
            self._messages.setdefault(key, message)
            self._counts[key] = self._counts.get(key, 0) + 1
        else:
            self._failures.dropped += 1

    def _place(self, message: Message, at_line: dict[int, Item]) -> Item | None:
        """Add a message to the finding that it explains, or give it as a new one."""
        if message.weight is Weight.NOTE:
            self.notes.append(f"At line {message.line}, {message.what}. {message.next_step}")
            return None
        reach = _NEAR if message.weight is Weight.CAUSE else 0
        item = _nearest(at_line, message.line, reach, lambda each: each.kind not in _DEATHS)
        new = None
        if item is None:
            item = new = Item(message.kind, message.line, message.what)
        elif message.what not in item.detail:
            item.detail = "; ".join(filter(None, [item.detail, message.what]))
        item.layer, item.next_step = message.layer, message.next_step
        item.quote(message.quote)
        at_line[message.line] = item
        return new

    def _exceptions(self, traces: list[Backtrace], at_line: dict[int, Item]) -> Iterator[Item]:
        tracebacks = deque(each for each in traces if each.is_traceback)
        seen: dict[str, Item] = {}
        for raised in self._raised:
            if raised.line in self.ignored:
                continue
            trace = None
            while tracebacks and tracebacks[0].end <= raised.line:
                trace = tracebacks.popleft()
            if trace and raised.line - trace.end > _NEAR:
                trace = None
            item = at_line.get(raised.line) or _thrown(raised, at_line) or seen.get(raised.quote)
            if raised.name == "KeyboardInterrupt":
                self.notes.append(f"The program was interrupted at line {raised.line}.")
                continue
            is_about_the_stack = _ABOUT_THE_STACK.search(raised.quote)
            if item is None and is_about_the_stack:
                item = _failed_before(trace.line if trace else raised.line, at_line)
            if item is None and (trace or is_about_the_stack):
                what = f"{raised.name} was raised" if raised.name else "an exception was thrown"
                item = seen[raised.quote] = Item(remarks.EXCEPTION, raised.line, what)
                item.layer = layers.ADAPTER if _FROM_THE_ADAPTER.search(raised.quote) else None
                yield item
            if item is None:
                self._unexplained.append(Unexplained(raised.line, raised.quote))
                continue
            at_line[raised.line] = item
            item.quote(raised.quote)
            if trace and not item.backtrace:
                _describe(trace, item)
        for cut in list(tracebacks)[:1]:
            self.notes.append(f"The traceback at line {cut.line} is cut off before its exception.")

    def _of_native(
        self, traces: list[Backtrace], at_line: dict[int, Item], was_stopped: bool
    ) -> Iterator[Item]:
        """A dump of all threads has many backtraces, of which one tells."""
        traces = [each for each in traces if not (each.is_breakpoint or each.is_traceback)]
        if not traces:
            return
        trace = min(traces, key=lambda each: (not each.is_dying, not each.is_in_the_stack))
        ends = (*_DEATHS, findings.UNRETURNED_CALL)
        death = _nearest(at_line, trace.line, 1 << 62, lambda each: each.kind in ends)
        if death and not trace.is_dying:  # a debugger shows the thread that died first
            trace = next((each for each in traces if each.end >= death.line), trace)
        item = death or _nearest(at_line, trace.line, _NEAR)
        if item is None and (trace.is_dying or trace.is_in_the_stack):
            what = "a thread crashed, hung or threw; the log does not say which"
            if trace.is_dying:
                what = "a thread aborted or crashed"
            elif was_stopped:
                what = "a thread was inside the stack when the process was stopped, as in a hang"
            item = Item(CRASH if trace.is_dying else remarks.BACKTRACE, trace.line, what)
            yield item
        if item:
            _describe(trace, item)
        else:
            frames = counted(len(trace.frames), "frame")
            self.notes.append(
                f"The backtrace at line {trace.line} has {frames}, and none in SYCL or Level Zero."
            )


def _describe(trace: Backtrace, item: Item) -> None:
    layer = trace.describe(item)
    if item.kind == remarks.RUNTIME_ERROR and item.result and item.call:
        is_own = item.result[:2].lower() == item.call[:2]
        item.kind = findings.FAILED_CALL if is_own else item.kind
        if not is_own:  # the result is another layer's than the call
            item.backtrace = f"{item.backtrace}, in {item.call}" if item.backtrace else None
            item.call = item.runtime_call = None
    # A result says more of the layer at fault than the place where it surfaced.
    if layer != layers.UNKNOWN and not (item.layer or item.result):
        item.layer = layer


def _failed_before(line: int, at_line: dict[int, Item]) -> Item | None:
    """The failure that an exception reports again. Cleaning up puts a few calls between them."""
    failures = (findings.FAILED_CALL, remarks.RUNTIME_ERROR)
    before = (at_line.get(at) for at in range(line, line - _UNWINDING, -1))
    return next((item for item in before if item and item.kind in failures), None)


def _thrown(raised: Raised, at_line: dict[int, Item]) -> Item | None:
    """The crash that a `what():` line belongs to."""
    is_what = "what():" in raised.quote
    return _nearest(at_line, raised.line, _NEXT_TO, lambda each: is_what and each.kind == CRASH)


def _nearest(
    at_line: dict[int, Item], line: int, reach: int, fits: Callable[[Item], bool] = bool
) -> Item | None:
    lines = range(line - reach, line + reach + 1) if reach <= _NEAR else at_line
    near = [at for at in lines if at in at_line and fits(at_line[at])]
    return at_line[min(near, key=lambda at: abs(at - line))] if near else None
