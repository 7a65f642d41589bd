"""A native object, and who is to destroy it once SYCL wraps it.

The ownership faults are planted here, between the case and the runtime. The runtime is told to keep
the object, and the fault plays the runtime's part: with calls that have no marker, so that the
ledger takes them for the runtime's.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from zelit.harness import bridge, native
from zelit.harness.faults import planted
from zelit.ze.bindings import ZeError


class Native:
    """A Level Zero object. One that get_native gave is not the application's to destroy."""

    def __init__(self, name: str, handle: int, destroyer: str, *, is_ours: bool = True) -> None:
        self.name = name
        self._handle = handle
        self._destroyer = destroyer
        self._is_ours = is_ours  # until it is destroyed or transferred

    def destroy(self) -> None:
        if not self._is_ours:
            raise RuntimeError(f"{self.name} was destroyed already, or is the runtime's")
        self._is_ours = False
        native.destroy(self._destroyer, self.name, *self._destroyer_arguments)

    @property
    def _destroyer_arguments(self) -> tuple[int, ...]:
        return (self._handle,)

    def _faulty_ends(self) -> int | None:
        """How many times the planted fault destroys it, or None if that is left to the runtime."""
        if planted("transfer-leaks"):
            return 0
        return 2 if planted("double-free") else 1 if planted("free-while-in-use") else None

    def _end_unmarked(self) -> None:
        with suppress(ZeError):
            native.call(self._destroyer, *self._destroyer_arguments)


class Custody:
    """What the SYCL handles to one wrapped object share."""

    def __init__(self, wrapped: Native, ownership: str, handles: int = 0) -> None:
        self.handles = handles
        self._wrapped = wrapped
        self._ownership = ownership
        if ownership == "keep":
            self._ends = 1 if planted("keep-freed") else None
        else:
            self._ends = wrapped._faulty_ends()

    @contextmanager
    def wrapping(self, name: str) -> Iterator[int]:
        """Around a make_* call, which is to be given the ownership that this yields."""
        code = bridge.ownership(self._ownership)
        if self._ends is not None:
            code = bridge.ownership("keep")
        native.say(f"wrap {self._wrapped.name} as={name} ownership={self._ownership}")
        try:
            yield code
        except bridge.SyclError:
            native.say(f"unwrap {name}")
            raise
        self._wrapped._is_ours &= self._ownership == "keep"

    @contextmanager
    def releasing(self) -> Iterator[None]:
        """Around the release of one handle."""
        if planted("free-while-in-use"):
            self._end()
        yield
        self.handles -= 1
        if not self.handles:
            self._end()

    def _end(self) -> None:
        ends, self._ends = self._ends, None
        for _ in range(ends or 0):
            self._wrapped._end_unmarked()
