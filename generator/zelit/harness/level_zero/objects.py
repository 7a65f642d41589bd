"""What all Level Zero objects have in common, and the context that they are made in."""

from contextlib import ExitStack
from typing import ClassVar, TypeVar

from zelit.harness.level_zero import calls
from zelit.ze.bindings import struct


class Object:
    """A Level Zero object, under the name that the ledger knows it by."""

    DESTROY: ClassVar[str]  # the call that destroys it

    def __init__(self, name: str, handle: int, *, is_ours: bool = True) -> None:
        """One that the runtime created is not ours, which means the application's."""
        self.name = name
        self.handle = handle
        self.is_ours = is_ours  # until it is destroyed or transferred

    @property
    def destroy_arguments(self) -> tuple[int, ...]:
        return (self.handle,)

    def destroy(self) -> None:
        self.require_ours()
        self.is_ours = False
        calls.destroy(self.DESTROY, self.name, *self.destroy_arguments)

    def require_ours(self) -> None:
        if not self.is_ours:
            raise RuntimeError(f"{self.name} was destroyed already, or belongs to the runtime")


_O = TypeVar("_O", bound=Object)


class Context(Object):
    """Its `cleanup` ends what the harness made in it, and must be closed before it is destroyed."""

    DESTROY = "zeContextDestroy"

    def __init__(self, name: str, handle: int, driver: int, *, is_ours: bool = True) -> None:
        super().__init__(name, handle, is_ours=is_ours)
        self.driver = driver
        self.cleanup = ExitStack()
        self.build_flags = ""  # for the modules that the harness builds in it

    @classmethod
    def create(cls, name: str, driver: int, cleanup: ExitStack | None = None) -> "Context":
        """Of all the driver's devices. With `cleanup`, closing that ends it and all that it has."""
        handle = calls.create("zeContextCreate", name, driver, struct("ze_context_desc_t"))
        context = cls(name, handle, driver)
        if cleanup is not None:
            context.cleanup = cleanup
            context.adopt(context)
        return context

    def adopt(self, made: _O) -> _O:
        """Destroy `made` at the clean-up, which goes from the newest object to the oldest."""
        self.cleanup.callback(made.destroy)
        return made
