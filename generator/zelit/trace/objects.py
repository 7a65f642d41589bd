"""The objects of a trace. A handle's value is reused after its object is gone; a name is not."""

import copy
from collections import Counter, OrderedDict
from collections.abc import Iterator

from zelit.trace.addresses import Addresses
from zelit.trace.calls import ADDRESSED, CONTEXT, IPC_MAPPING

UNTRACED = "driver"  # who made the default context, which no call creates
HISTORY = 65536  # destroyed objects remembered, to tell a double free from an unknown one


class Object:
    __slots__ = (
        *("kind", "handle", "name", "by", "line", "call"),
        *("context", "parent", "dependents", "device", "size"),
        *("destroyed_by", "destroyed_at", "is_inherited"),
    )

    def __init__(self, kind: str, handle: int, name: str, by: str, line: int) -> None:
        self.kind = kind
        self.handle = handle
        self.name = name
        self.by = by  # who created it
        self.line = line
        self.call: str | None = None  # that created it
        self.context: Object | None = None
        self.parent: Object | None = None  # what it was made from, such as an event's pool
        self.dependents: dict[Object, None] | None = None  # those that end when it does
        self.device: int | None = None
        self.size = 0
        self.destroyed_by: str | None = None
        self.destroyed_at = 0  # the line
        self.is_inherited = False  # from the process that forked this one

    def holds(self, address: int | None) -> bool:
        # A log doesn't give the size of an IPC mapping, so only its start is known to lie in it.
        return self.handle <= (address or 0) < self.handle + (self.size or self.kind == IPC_MAPPING)

    def lineage(self) -> Iterator["Object"]:
        """Itself, what it was made from, and so on up to its context."""
        each: Object | None = self
        while each:
            yield each
            each = each.parent

    @property
    def stem(self) -> str:
        return self.name.partition("#")[0]

    @property
    def is_numbered(self) -> bool:
        """Whether the case has given it no name."""
        return "#" in self.name

    @property
    def place(self) -> str | None:
        return self.context.name if self.context else None

    @property
    def memory_type(self) -> str:
        """Host, shared or device, in lower case. Any other object gives its kind."""
        return (self.call or "").partition("zeMemAlloc")[2].lower() or self.kind


class Objects:
    def __init__(self) -> None:
        # Several for one handle, when a thread logs its creation before another logs the
        # destruction that made room for it. Oldest first.
        self._live: dict[tuple[str, int], list[Object]] = {}
        self._destroyed: OrderedDict[tuple[str, int], Object] = OrderedDict()
        self._addresses = Addresses()  # of the live objects that a pointer can point into
        self._first_context: Object | None = None  # to be used
        self.has_two_contexts = False  # in use; until then no use can be in the wrong one
        self._numbers: Counter[str] = Counter()

    def numbered(self, stem: str) -> str:
        self._numbers[stem] += 1
        return f"{stem}#{self._numbers[stem]}"

    def add(self, created: Object) -> None:
        self._live.setdefault((created.kind, created.handle), []).append(created)
        if created.kind in ADDRESSED:
            self._addresses.add(created.handle)

    def inherit(self, parents: "Objects") -> None:
        """Take copies of the live objects of the process that forked this one."""
        copies = {each: copy.copy(each) for each in parents.all_live()}
        for each in copies.values():
            each.is_inherited, each.dependents = True, None
            each.context = each.context and copies.get(each.context, each.context)
            each.parent = each.parent and copies.get(each.parent)
            self.add(each)
        self._numbers |= parents._numbers

    def move(self, live: Object, handle: int, size: int) -> None:
        self._unlist(live)
        live.handle, live.size = handle, size
        self.add(live)

    def _unlist(self, live: Object) -> None:
        key = (live.kind, live.handle)
        namesakes = self._live[key]
        if namesakes[-1] is live:
            namesakes.pop()
        else:
            namesakes.remove(live)
        if not namesakes:
            del self._live[key]
        if live.kind in ADDRESSED:
            self._addresses.remove(live.handle)

    def remove(self, destroyed: Object) -> None:
        self._unlist(destroyed)
        key = (destroyed.kind, destroyed.handle)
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

    def find(self, kind: str, handle: int | None, line: int) -> Object | None:
        """The object that a call names, live or not. An unknown context is the driver's default."""
        found = self.live(kind, handle) or self.destroyed(kind, handle)
        if kind != CONTEXT:
            return found
        if found is None:
            found = Object(CONTEXT, handle or 0, self.numbered(CONTEXT), UNTRACED, line)
            self.add(found)
        if found is not self._first_context:
            self.has_two_contexts = self._first_context is not None
            self._first_context = self._first_context or found
        return found

    def holding(self, address: int | None) -> Object | None:
        """The live allocation that an address points into."""
        start = self._addresses.at_or_below(address or 0)
        for kind in () if start is None else ADDRESSED:
            if (memory := self.live(kind, start)) and memory.holds(address):
                return memory
        return None

    def once_holding(self, address: int) -> Object | None:
        """The last to be freed of the allocations that held an address. This is a slow search."""
        gone = (each for each in reversed(self._destroyed.values()) if each.kind in ADDRESSED)
        return next((each for each in gone if each.holds(address)), None)

    def forget_destroyed(self) -> None:
        self._destroyed.clear()

    def all_live(self) -> list[Object]:
        everything = (found for objects in self._live.values() for found in objects)
        return sorted(everything, key=lambda found: found.line)
