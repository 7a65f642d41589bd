"""One handle to a SYCL object, which has reference semantics."""

import copy
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, ClassVar, Self

from zelit.harness import bridge, native
from zelit.harness.ownership import Custody, Native

if TYPE_CHECKING:
    from zelit.harness.context import Context


class Handle:
    _KIND: ClassVar[str]  # as the bridge's entry points spell it

    def __init__(
        self, context: "Context", name: str, pointer: int, custody: Custody | None = None
    ) -> None:
        """`custody` is None if the runtime made the native object itself."""
        self._context = context
        self._custody = custody
        self._hold(name, pointer)

    def copy(self, name: str) -> Self:
        """Another handle to the same object."""
        native.say(f"share {self.name} as={name}")
        return self._relative(name, bridge.make(f"copy_{self._KIND}", self._live))

    def release(self) -> None:
        """Drop this handle. Dropping the last one runs the object's destructor."""
        pointer = self._live
        self._context._handles.remove(self)
        native.say(f"release {self.name}")
        with self._custody.releasing() if self._custody else nullcontext():
            bridge.call(f"release_{self._KIND}", pointer)
        native.say(f"released {self.name}")

    @classmethod
    def _wrapping(
        cls,
        context: "Context",
        name: str,
        wrapped: Native,
        ownership: str,
        make: Callable[[int], int],
    ) -> Self:
        """`make` takes the ownership's number, and gives a pointer to the SYCL object."""
        custody = Custody(wrapped, ownership)
        with custody.wrapping(name) as code:
            return cls(context, name, make(code), custody)

    @property
    def _live(self) -> int:
        if self not in self._context._handles:
            raise RuntimeError(f"{self.name} was released already")
        return self._pointer

    def _relative(self, name: str, pointer: int) -> Self:
        relative = copy.copy(self)
        relative._hold(name, pointer)
        return relative

    def _hold(self, name: str, pointer: int) -> None:
        self.name = name
        self._pointer = pointer
        self._context._handles.append(self)
        if self._custody:
            self._custody.handles += 1
