"""Tying USM that the runtime gave out to the allocation that holds it: its own, or a slab."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from zelit.trace import records
from zelit.trace.events import Marker
from zelit.trace.handles import Handles
from zelit.trace.objects import Object, Objects
from zelit.trace.records import Record


class _Suballocation:
    def __init__(self, name: str, start: int, size: int, holder: Object) -> None:
        self.name = name
        self.start, self.end = start, start + size
        self.holder = holder
        # The lines between which its last handle went.
        self.release_at: int | None = None
        self.released_at: int | None = None

    @property
    def account(self) -> records.Account:
        holder = self.holder
        if not holder.destroyed_by:
            return records.Account(self.name, "live")
        if self.release_at is None or holder.destroyed_at < self.release_at:
            return records.Account(self.name, "freed-early", holder.place, holder.destroyed_by)
        is_late = self.released_at is not None and holder.destroyed_at > self.released_at
        when = "later" if is_late else "released"
        return records.Account(self.name, "freed", holder.place, holder.destroyed_by, when)


class Suballocations:
    def __init__(self, objects: Objects, devices: Mapping[int | None, str]) -> None:
        self._objects = objects
        self._devices = devices
        self._handles = Handles()  # here a handle wraps the USM of the name that it was given by
        self._given: list[_Suballocation] = []
        self._in_use: dict[str, _Suballocation] = {}  # by name

    def marked(self, marker: Marker) -> Record | None:
        record: Record
        match marker.text.split():
            case ["given", name, pointer, size]:
                with suppress(ValueError):
                    return self._give(name, int(pointer, 16), int(size))
                return None
            case ["share", name, other]:
                record = records.Share(name, other)
            case ["release", name]:
                record = records.Release(name)
            case ["released", name]:
                record = records.Released(name)
            case _:
                return None
        self._handles.follow(record)
        usm = self._in_use.get(self._handles.native(name))
        if usm and not self._handles.holder(usm.name):
            if isinstance(record, records.Release):
                usm.release_at = marker.line
            else:
                usm.released_at = marker.line
                del self._in_use[usm.name]
        return record

    def accounts(self) -> Iterator[Record]:
        return (usm.account for usm in self._given)

    def _give(self, name: str, start: int, size: int) -> Record:
        holder = self._objects.holding(start)
        if holder is None or not holder.holds(start + size - 1):
            return records.StrayUsm(name)
        usm = _Suballocation(name, start, size, holder)
        for other in self._in_use.values():
            if other.holder is holder and other.start < usm.end and usm.start < other.end:
                return records.OverlappingUsm(name, other.name)
        self._given.append(usm)
        self._in_use[name] = usm
        self._handles.add(name, name)
        device = self._devices.get(holder.device, records.UNKNOWN) if holder.device else None
        return records.Usm(name, holder.memory_type, holder.place, device, holder.name)
