"""The objects of a trace. A handle's value is reused after its object is gone; a name is not."""

import bisect
from collections import Counter, OrderedDict

from zelit.trace.calls import MEMORY

_HISTORY = 65536  # destroyed objects remembered, to tell a double free from an unknown one


class Object:
    def __init__(self, kind: str, handle: int, name: str, by: str, line: int) -> None:
        self.kind = kind
        self.handle = handle
        self.name = name
        self.by = by  # who created it
        self.line = line
        self.context: Object | None = None
        self.device: int | None = None
        self.size = 0
        self.destroyed_by: str | None = None

    @property
    def stem(self) -> str:
        return self.name.partition("#")[0]

    @property
    def place(self) -> str:
        return f" in={self.context.name}" if self.context else ""


class Objects:
    def __init__(self) -> None:
        # Several for one handle, when a thread logs its creation before another logs the
        # destruction that made room for it. Oldest first.
        self._live: dict[tuple[str, int], list[Object]] = {}
        self._destroyed: OrderedDict[tuple[str, int], Object] = OrderedDict()
        self._addresses: list[int] = []  # of live memory, sorted
        self._numbers: Counter[str] = Counter()

    def numbered(self, stem: str) -> str:
        self._numbers[stem] += 1
        return f"{stem}#{self._numbers[stem]}"

    def add(self, created: Object) -> None:
        self._live.setdefault((created.kind, created.handle), []).append(created)
        if created.kind == MEMORY:
            bisect.insort(self._addresses, created.handle)

    def remove(self, destroyed: Object) -> None:
        key = (destroyed.kind, destroyed.handle)
        self._live[key].remove(destroyed)
        if not self._live[key]:
            del self._live[key]
        if destroyed.kind == MEMORY:
            del self._addresses[bisect.bisect_left(self._addresses, destroyed.handle)]
        self._destroyed[key] = destroyed
        self._destroyed.move_to_end(key)
        if len(self._destroyed) > _HISTORY:
            self._destroyed.popitem(last=False)

    def live(self, kind: str, handle: int | None, before: int | None = None) -> Object | None:
        """The newest live object with this handle, of those created before that line if any."""
        candidates = self._live.get((kind, handle or 0))
        if not candidates:
            return None
        earlier = [found for found in candidates if before is None or found.line < before]
        return (earlier or candidates)[-1]

    def destroyed(self, kind: str, handle: int | None) -> Object | None:
        return self._destroyed.get((kind, handle or 0))

    def holding(self, address: int | None) -> Object | None:
        """The live allocation that an address points into."""
        index = bisect.bisect_right(self._addresses, address or 0)
        memory = self.live(MEMORY, self._addresses[index - 1]) if index else None
        return memory if memory and (address or 0) < memory.handle + memory.size else None

    def all_live(self) -> list[Object]:
        everything = (found for objects in self._live.values() for found in objects)
        return sorted(everything, key=lambda found: found.line)
