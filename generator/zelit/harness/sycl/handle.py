"""One handle to a SYCL object, which has reference semantics."""

import copy
from collections.abc import Callable
from contextlib import nullcontext
from typing import ClassVar, NamedTuple, Self

from zelit.harness import ledger
from zelit.harness.level_zero.objects import Object
from zelit.harness.sycl import bridge
from zelit.harness.sycl.context import SyclContext
from zelit.harness.sycl.ownership import Ownership


class Made(NamedTuple):
    """A SYCL object that the bridge has just made, for a handle to take."""

    context: SyclContext
    name: str
    pointer: int
    ownership: Ownership | None = None  # None if the runtime created the native object itself


def wrap(
    context: SyclContext, name: str, native: Object, stated: str, make: Callable[[int], int]
) -> Made:
    """`make` takes the ownership's number, and gives a pointer to the SYCL object."""
    ownership = Ownership(native, stated)
    with ownership.wrapping(name) as code:
        return Made(context, name, make(code), ownership)


class Handle:
    KIND: ClassVar[str]  # as the bridge's entry points spell it

    def __init__(self, made: Made) -> None:
        self.context, self.name, self._pointer, self._ownership = made
        self.context.handles.append(self)

    @property
    def pointer(self) -> int:
        if self not in self.context.handles:
            raise RuntimeError(f"{self.name} was released already")
        return self._pointer

    def copy(self, name: str) -> Self:
        """Another handle to the same object."""
        ledger.say(f"share {self.name} as={name}")
        pointer, twin = bridge.make(f"copy_{self.KIND}", self.pointer), copy.copy(self)
        Handle.__init__(twin, self._sharing(name, pointer))
        return twin

    def release(self) -> None:
        """Drop this handle. Dropping the last one runs the object's destructor."""
        pointer = self.pointer
        self.context.handles.remove(self)
        ledger.say(f"release {self.name}")
        with self._ownership.releasing() if self._ownership else nullcontext():
            bridge.call(f"release_{self.KIND}", pointer)
        ledger.say(f"released {self.name}")

    def _sharing(self, name: str, pointer: int) -> Made:
        """For a new handle that keeps the same native object alive."""
        if self._ownership:
            self._ownership.add_handle()
        return Made(self.context, name, pointer, self._ownership)
