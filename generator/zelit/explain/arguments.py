"""Kernel arguments that were set to null, which explain a page fault near address 0."""

import re

from zelit.explain.explanation import Item
from zelit.trace import layers
from zelit.trace.events import Entry, Return

SET = "zeKernelSetArgumentValue"
_NEAR_NULL = 1 << 32  # no allocation lies this low, and an index can carry a null pointer so far

# With any other size, a null value asks for that much local memory.
_NULL = re.compile(r"argSize=8, pArgValue=(?:nullptr|(?:0x)?0+)\b")
_MAX_KERNELS = 4096


class NullArguments:
    def __init__(self) -> None:
        self.by_kernel: dict[int | None, dict[int | None, int]] = {}  # each index, and its line
        self._last_launch: str | None = None  # as a clause, if it had a null argument

    def set(self, event: Return, entry: Entry | None) -> None:
        if entry and entry.arguments:
            event = event._replace(arguments=entry.arguments)
        if not (self.by_kernel or _NULL.search(event.arguments)):
            return
        kernel, index = event.number("hKernel"), event.number("argIndex")
        if _NULL.search(event.arguments):
            if len(self.by_kernel) < _MAX_KERNELS:
                self.by_kernel.setdefault(kernel, {})[index] = event.line
        elif kernel in self.by_kernel:
            self.by_kernel[kernel].pop(index, None)

    def launched(self, event: Return) -> None:
        for index, line in list(self.by_kernel.get(event.number("hKernel"), {}).items())[:1]:
            name = re.search(r"kernelName=([^,]+)", event.arguments)
            self._last_launch = (
                f"line {event.line} launches {name[1] if name else 'a kernel'}, "
                f"whose argument {index} was set to null at line {line}"
            )

    def explain(self, fault: Item, address: int) -> None:
        if address < _NEAR_NULL:
            fault.detail += "; so low an address comes from a null pointer"
            fault.detail += f"; {self._last_launch}" if self._last_launch else ""
            fault.layer = layers.APPLICATION
            fault.next_step = "Check that each pointer that the kernel gets was allocated."
