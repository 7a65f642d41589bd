"""Launches and copies: where each runs, and how often a closed list or a graph is executed."""

from collections.abc import Callable, Mapping, Sequence

from zelit.trace import calls, findings, records
from zelit.trace.calls import EXECUTABLE, GRAPH, KERNEL, LIST, QUEUE
from zelit.trace.events import Return
from zelit.trace.findings import Report
from zelit.trace.lifetimes import Claim
from zelit.trace.objects import Object, Objects
from zelit.trace.records import UNKNOWN, Record

_Kernels = list[Object | None]  # None for one that the trace doesn't identify


class Work:
    """A launch that is appended to a regular list is shown at once, and that record stands for
    the list's first execution. With `is_exact` it is shown only when the list is executed.
    """

    HOLDERS = (LIST, GRAPH, EXECUTABLE)  # the kinds of object that hold launches

    def __init__(self, objects: Objects, devices: Mapping[int | None, str], report: Report) -> None:
        self.is_exact = False
        self.is_finalizing = False  # SYCL is filling the lists of a graph
        self._objects = objects
        self._devices = devices
        self._report = report
        self._contents: dict[Object, _Kernels] = {}  # of regular lists and of graphs
        self._shown: dict[Object, int] = {}  # how many of a list's launches were shown ahead
        self._captures: dict[Object, _Kernels] = {}  # by the list that is capturing
        self._closed: dict[Object, str | None] = {}  # the thread that closed it, until it is run
        self._last_calls: dict[str, str] = {}  # by thread

    def returned(self, event: Return, claim: Claim | None) -> Sequence[Record]:
        """Take any call that has succeeded."""
        handler = _HANDLERS.get(event.call)
        shown = handler(self, event, claim) if handler else ()
        self._last_calls[event.thread] = event.call
        return shown

    def check(self, event: Return) -> None:
        """Only check the contexts of a launch or a copy."""
        if event.call in calls.LAUNCHES:
            self._check_launch(event)
        elif event.call in calls.COPIES:
            self._check_copy(event)

    def forget(self, emptied: Object | None) -> None:
        """A list is reset, or a list or a graph destroyed."""
        if emptied:
            for table in (self._contents, self._shown, self._captures, self._closed):
                table.pop(emptied, None)

    def _check_launch(self, event: Return) -> tuple[Object | None, Object | None]:
        """Check the kernel's context against the list's, and give both objects."""
        kernel, commands = self._objects.live(KERNEL, event.number("hKernel")), self._list(event)
        if kernel and commands:
            self._check(kernel, commands, findings.LAUNCHED, event.line)
        return kernel, commands

    def _check_copy(self, event: Return) -> tuple[list[Object | None], Object | None]:
        """Likewise for the source and the target of a copy."""
        commands = self._list(event)
        ends = [self._objects.holding(event.number(each)) for each in ("srcptr", "dstptr")]
        for memory in ends:
            if memory and commands:
                self._check(memory, commands, findings.COPIED, event.line)
        return ends, commands

    def _check(self, used: Object, commands: Object, use: str, line: int) -> None:
        if wrong := findings.wrong_context(used, commands.context, use, line):
            self._report(wrong)

    def _list(self, event: Return) -> Object | None:
        return self._objects.live(LIST, event.number("hCommandList"))

    def _launch(self, event: Return, _: Claim | None) -> list[Record]:
        kernel, commands = self._check_launch(event)
        if commands is None:
            return [records.Launch(kernel.name if kernel else UNKNOWN, UNKNOWN)]
        return self._submit([kernel], commands)

    def _copy(self, event: Return, _: Claim | None) -> list[Record]:
        ends, commands = self._check_copy(event)
        source, target = (memory.name if memory else "heap" for memory in ends)
        return [records.Copy(source, target, commands.place if commands else None)]

    def _submit(self, kernels: _Kernels, commands: Object) -> list[Record]:
        """Launches are given to a list or a queue."""
        names = [kernel.name if kernel else UNKNOWN for kernel in kernels]
        is_held = commands in self._captures
        if is_held:
            self._captures[commands] += kernels
        elif commands.kind == LIST and commands.call != calls.IMMEDIATE_LIST:
            self._contents.setdefault(commands, []).extend(kernels)
            is_held = self.is_exact or self.is_finalizing
            if not is_held:
                self._shown[commands] = len(self._contents[commands])
        if is_held:
            return [records.Capture(name, commands.place) for name in names]
        device = self._devices.get(commands.device, UNKNOWN)
        via = None if commands.is_numbered else commands.name
        return [records.Launch(name, commands.place, device, via) for name in names]

    def _close(self, event: Return, _: Claim | None) -> list[Record]:
        if commands := self._list(event):
            self._closed[commands] = event.thread
        return []

    def _reset(self, event: Return, _: Claim | None) -> list[Record]:
        self.forget(self._list(event))
        return []

    def _replace_kernels(self, event: Return, _: Claim | None) -> list[Record]:
        if (commands := self._list(event)) and commands in self._contents:
            self._contents[commands] = [None] * len(self._contents[commands])
        return []

    def _execute(self, event: Return, claim: Claim | None) -> list[Record]:
        if event.call == calls.EXECUTE:
            target = self._objects.live(QUEUE, event.number("hCommandQueue"))
        else:
            target = self._objects.live(LIST, event.number("hCommandListImmediate"))
        if target is None:
            return []
        closed = [
            each
            for each in self._closed
            if (each.context, each.device) == (target.context, target.device)
        ]
        executed = self._identify(closed, event, claim)
        if executed is None:
            may_launch = any(self._contents.get(each) for each in closed)
            return [records.UnknownExecution(target.place)] if may_launch else []
        kernels: _Kernels = []
        for commands in executed:
            self._closed[commands] = None
            kernels += self._contents.get(commands, [])[self._shown.pop(commands, 0) :]
        return self._submit(kernels, target)

    def _identify(
        self, closed: list[Object], event: Return, claim: Claim | None
    ) -> list[Object] | None:
        """Which of the closed lists a call executes. The log has only their array's address."""
        count = event.number("numCommandLists")
        if claim:
            closed = [c for c in closed if c.handle == claim.handle or c.name == claim.name]
        if len(closed) == count:
            return closed
        # A runtime closes a batch and executes it in one go.
        if event.call == calls.EXECUTE and self._last_calls.get(event.thread) == calls.CLOSE:
            fresh = [each for each in closed if self._closed[each] == event.thread]
            if len(fresh) == count:
                return fresh
        return None

    def _begin_capture(self, event: Return, _: Claim | None) -> list[Record]:
        if commands := self._list(event):
            graph = self._objects.live(GRAPH, event.number("hGraph"))
            self._captures[commands] = self._contents.setdefault(graph, []) if graph else []
        return []

    def _end_capture(self, event: Return, _: Claim | None) -> list[Record]:
        commands, graph = self._list(event), self._objects.live(GRAPH, event.number("phGraph"))
        if commands and commands in self._captures:
            captured = self._captures.pop(commands)
            if graph:
                self._contents[graph] = captured
        return []

    def _duplicate(self, event: Return, _: Claim | None) -> list[Record]:
        """A clone of a list, or an executable graph, holds what its source holds now."""
        kind, argument, _source = calls.CREATIONS[event.call]
        made = self._objects.live(kind, event.number(argument))
        if made and made.parent:
            self._contents[made] = list(self._contents.get(made.parent, []))
            if kind == LIST:
                made.device = made.parent.device
                self._closed[made] = event.thread
        return []

    def _append_graph(self, event: Return, _: Claim | None) -> list[Record]:
        commands, graph = self._list(event), self._objects.live(EXECUTABLE, event.number("hGraph"))
        if commands is None or graph is None or graph not in self._contents:
            return [records.UnknownExecution(commands.place if commands else UNKNOWN)]
        return self._submit(self._contents[graph], commands)


_HANDLERS: dict[str, Callable[[Work, Return, Claim | None], list[Record]]] = {
    **dict.fromkeys(calls.LAUNCHES, Work._launch),
    **dict.fromkeys(calls.COPIES, Work._copy),
    calls.CLOSE: Work._close,
    "zeCommandListReset": Work._reset,
    "zeCommandListUpdateMutableCommandKernelsExp": Work._replace_kernels,
    calls.EXECUTE: Work._execute,
    "zeCommandListImmediateAppendCommandListsExp": Work._execute,
    "zeCommandListImmediateAppendCommandListsWithParameters": Work._execute,
    **dict.fromkeys(calls.both("zeCommandListBeginGraphCapture"), Work._begin_capture),
    **dict.fromkeys(calls.both("zeCommandListBeginCaptureIntoGraph"), Work._begin_capture),
    **dict.fromkeys(calls.CAPTURE_ENDS, Work._end_capture),
    **dict.fromkeys((calls.CLONE, *calls.INSTANTIATIONS), Work._duplicate),
    **dict.fromkeys(calls.both("zeCommandListAppendGraph"), Work._append_graph),
}
