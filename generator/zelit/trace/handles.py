"""Which SYCL handle wraps what."""

from collections.abc import Iterable

from zelit.trace.records import NewHandle, Record, Release, Unwrap, Wrap


class Handles:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._wraps: dict[str, str] = {}  # the native object, by any handle that there has been
        self._held: dict[str, None] = {}  # the handles not yet released, oldest first
        for record in records:
            self.follow(record)

    def follow(self, record: Record) -> None:
        if isinstance(record, NewHandle):
            source = record.name if isinstance(record, Wrap) else self.native(record.name)
            self.add(record.handle, source)
        elif isinstance(record, Release | Unwrap):
            self._held.pop(record.name, None)

    def add(self, handle: str, native: str) -> None:
        self._wraps[handle] = native
        self._held[handle] = None

    def release_all(self) -> None:
        self._held.clear()

    def native(self, name: str) -> str:
        """What a handle wraps, through any copies and slices. Any other name stands for itself."""
        return self._wraps.get(name, name)

    def holder(self, native: str) -> str | None:
        """A handle that still wraps the object."""
        for handle in self._held:
            if self._wraps[handle] == native:
                return handle
        return None

    def aliases(self, names: Iterable[str]) -> set[str]:
        """These names, the objects that they wrap, and every other handle to those."""
        natives = set(map(self.native, names))
        return natives | {handle for handle, native in self._wraps.items() if native in natives}
