"""SYCL's contexts, queues and buffers, by the references to them that UR's trace shows."""

import re
from dataclasses import dataclass

from zelit.trace.events import Return

CONTEXT, QUEUE, BUFFER = "SYCL context", "SYCL queue", "SYCL buffer"

_KINDS = {"Context": CONTEXT, "Queue": QUEUE, "Mem": BUFFER}
_CALL = re.compile(r"ur(Context|Queue|Mem)(?:Buffer|Image)?(Create|Partition|Retain$|Release$)")
_MAX_LIVE = 1 << 16


@dataclass
class Reference:
    kind: str
    handle: int
    line: int
    call: str
    context: "Reference | None"
    count: int = 1
    has_worked: bool = False  # of a queue


class References:
    def __init__(self) -> None:
        self._live: dict[tuple[str, int | None], Reference] = {}
        self._newest_queue: Reference | None = None  # if nothing was allocated or queued since
        self._placeholders: dict[int, Reference] = {}  # by the allocation's line

    def follow(self, event: Return) -> None:
        """Take a call of UR's that succeeded."""
        if event.call.startswith(("urEnqueue", "urCommandBufferEnqueue")):
            self._newest_queue = None
            if queue := self._live.get((QUEUE, event.number("hQueue"))):
                queue.has_worked = True
        elif event.call.startswith("urUSM") and event.call.endswith("Alloc"):
            is_tiny = event.call == "urUSMHostAlloc" and event.number("size") == 1
            if is_tiny and self._newest_queue and len(self._placeholders) < _MAX_LIVE:
                self._placeholders[event.line] = self._newest_queue
            self._newest_queue = None
        elif match := _CALL.match(event.call):
            self._count(event, match[1], match[2])

    def is_placeholder(self, line: int) -> bool:
        """Whether the allocation at a line is one host byte, made with a queue that stayed idle."""
        queue = self._placeholders.get(line)
        return queue is not None and queue.count > 0 and not queue.has_worked

    def unreleased(self) -> list[Reference]:
        """Not the idle queues that libraries keep, nor the runtime's default contexts."""
        return [each for each in self._live.values() if each.has_worked or each.kind == BUFFER]

    def _count(self, event: Return, name: str, verb: str) -> None:
        kind = _KINDS[name]
        if verb in ("Retain", "Release"):
            if held := self._live.get((kind, event.number(f"h{name}"))):
                held.count += 1 if verb == "Retain" else -1
                if not held.count:
                    del self._live[kind, held.handle]
        elif handle := event.number(f"ph{name}") or event.number("phBuffer"):
            context = self._live.get((CONTEXT, event.number("hContext")))
            made = Reference(kind, handle, event.line, event.call, context)
            if len(self._live) < _MAX_LIVE:
                self._live[kind, handle] = made
            self._newest_queue = made if kind == QUEUE else self._newest_queue
