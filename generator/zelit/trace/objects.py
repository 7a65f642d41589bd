"""The objects of a trace. A handle's value is reused after its object is gone; a name is not."""

from collections import Counter, OrderedDict

from zelit.trace.addresses import Addresses
from zelit.trace.calls import MEMORY

HISTORY = 65536  # destroyed objects remembered, to tell a double free from an unknown one


class Object:
    __slots__ = (
        *("kind", "handle", "name", "by", "line", "call"),
        *("context", "device", "size", "destroyed_by", "destroyed_at"),
    )

    def __init__(self, kind: str, handle: int, name: str, by: str, line: int) -> None:
        self.kind = kind
        self.handle = handle
        self.name = name
        self.by = by  # who created it
        self.line = line
        self.call: str | None = None  # that created it
        self.context: Object | None = None
        self.device: int | None = None
        self.size = 0
        self.destroyed_by: str | None = None
        self.destroyed_at = 0  # the line

    def holds(self, address: int | None) -> bool:
        return self.handle <= (address or 0) < self.handle + self.size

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
        self._addresses = Addresses()  # of live memory
        self._numbers: Counter[str] = Counter()

    def numbered(self, stem: str) -> str:
        self._numbers[stem] += 1
        return f"{stem}#{self._numbers[stem]}"

    def add(self, created: Object) -> None:
        self._live.setdefault((created.kind, created.handle), []).append(created)
        if created.kind == MEMORY:
            self._addresses.add(created.handle)

    def remove(self, destroyed: Object) -> None:
        key = (destroyed.kind, destroyed.handle)
        namesakes = self._live[key]
        if namesakes[-1] is destroyed:
            namesakes.pop()
        else:
            namesakes.remove(destroyed)
        if not namesakes:
            del self._live[key]
        if destroyed.kind == MEMORY:
            self._addresses.remove(destroyed.handle)
        self._destroyed[key] = destroyed
        self._destroyed.move_to_end(key)
        if len(self._destroyed) > HISTORY:
            self._destroyed.popitem(last=False)

    def live(self, kind: str, handle: int | None, before: int | None = None) -> Object | None:
        """The newest live object with this handle, of those created before that line if any."""
        candidates = self._live.get((kind, handle or 0))
        if not candidates:
            return None
        if before is not None:
            for found in reversed(candidates):
                if found.line < before:
                    return found
        return candidates[-1]

    def destroyed(self, kind: str, handle: int | None) -> Object | None:
        return self._destroyed.get((kind, handle or 0))

    def holding(self, address: int | None) -> Object | None:
        """The live allocation that an address points into."""
        start = self._addresses.at_or_below(address or 0)
        memory = None if start is None else self.live(MEMORY, start)
        return memory if memory and memory.holds(address) else None

    def once_holding(self, address: int) -> Object | None:
        """The last to be freed of the allocations that held an address. This is a slow search."""
        return next(
            (gone for gone in reversed(self._destroyed.values()) if gone.holds(address)), None
        )

    def forget_destroyed(self) -> None:
        self._destroyed.clear()

    def all_live(self) -> list[Object]:
        everything = (found for objects in self._live.values() for found in objects)
        return sorted(everything, key=lambda found: found.line)
