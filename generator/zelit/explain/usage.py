"""How much memory a process holds on each device, and whether that grows from round to round."""

from collections import Counter
from typing import NamedTuple

from zelit.explain.explanation import Growth
from zelit.trace.objects import Object

_STEPS = 5  # at least, to call it growth
_SMALLEST_STEP = 4096  # bytes; allocators probe with less
_PARTS = 4  # of the time, each of which must have a step


class _Held(NamedTuple):
    line: int
    size: int
    work: int  # the launches and copies before it


class DeviceUsage:
    def __init__(self) -> None:
        self.live = self.peak = self.peak_line = 0
        self._held: dict[Object, _Held] = {}
        self._freed: list[_Held] = []  # since the last allocation
        self._first_line = self._last_line = 0
        self._earlier: Growth | None = None

    def allocated(self, memory: Object, work: int) -> None:
        if len(self._freed) >= max(_STEPS, len(self._held)):  # this may have been the clean-up
            self._earlier = _longer(self._earlier, self._growth(work))
        self._freed.clear()
        self._held[memory] = _Held(memory.line, memory.size, work)
        self.live += memory.size
        if self.live > self.peak:
            self.peak, self.peak_line = self.live, memory.line
        if memory.size >= _SMALLEST_STEP:
            self._first_line, self._last_line = self._first_line or memory.line, memory.line

    def freed(self, memory: Object) -> None:
        if held := self._held.pop(memory, None):
            self.live -= held.size
            self._freed.append(held)

    def growth(self, work: int) -> Growth | None:
        """Only what lasts for most of the program counts, and not what each round frees again."""
        found = _longer(self._earlier, self._growth(work))
        lasts = found and 2 * (found.last_line - found.line) >= self._last_line - self._first_line
        return found if lasts else None

    def _growth(self, work: int) -> Growth | None:
        held = (*self._held.values(), *self._freed)
        steps = sorted(each for each in held if each.size >= _SMALLEST_STEP)
        if len(steps) < _STEPS:
            return None
        ((usual, count),) = Counter(each.size for each in steps).most_common(1)
        if is_uniform := count >= max(_STEPS, len(steps) / 2):
            steps = [each for each in steps if each.size == usual]
        first, last = steps[0], steps[-1]
        parts = {
            (each.line - first.line) * _PARTS // (last.line - first.line + 1) for each in steps
        }
        # A program that allocates its arrays and then works on them is only starting up.
        is_start_up = (work - last.work) * (len(steps) - 1) > 2 * (last.work - first.work)
        if len(parts) < _PARTS or is_start_up:
            return None
        total = sum(each.size for each in steps)
        return Growth(first.line, last.line, len(steps), total, usual if is_uniform else None)


def _longer(one: Growth | None, other: Growth | None) -> Growth | None:
    found = filter(None, [one, other])
    return max(found, key=lambda each: each.last_line - each.line, default=None)


class Usage:
    def __init__(self) -> None:
        self.by_device: dict[int | None, DeviceUsage] = {}  # the host's is None's
        self.work = 0

    def of(self, memory: Object) -> DeviceUsage:
        device = memory.device or None
        return self.by_device.get(device) or self.by_device.setdefault(device, DeviceUsage())
