"""The objects of a program: Level Zero's, the SYCL objects that wrap them, and handles to those."""

from collections import Counter
from collections.abc import Iterable
from typing import ClassVar, Literal, NamedTuple

from zelit.program.expectations import Later
from zelit.program.step import Ownership
from zelit.program.work import Contents, Work
from zelit.trace import records

Owner = Literal["app", "runtime", "harness"]  # the harness ends what it makes for a program


class Device(NamedTuple):
    index: int  # type: ignore[assignment]
    sub_device: int | None = None

    @property
    def name(self) -> str:
        return f"device{self.index}" + ("" if self.sub_device is None else f".{self.sub_device}")


class Object:
    """Anything that a step can name."""

    noun: ClassVar[str] = "object"
    fate = "gone"

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_alive = True


class Native(Object):
    """A Level Zero object. One that the runtime made has no name until get_native gives it."""

    noun = "native object"

    def __init__(self, name: str, kind: str, context: "Context", owner: Owner = "app") -> None:
        super().__init__(name)
        self.kind = kind  # in the ledger's word
        self.context = context
        self.parent: Native | None = None  # a kernel's module
        self.made_by: Owner = owner
        self.owner: Owner = owner  # who is to destroy it
        self.wrappers: list[Wrapper] = []
        self.work: list[Work] = []  # all that refers to it
        self.rule = "A03"  # the one that leaves it to the application
        self.was_asked_for = False  # with get_native
        self.end: Later | None = None  # its destruction by the runtime

    @property
    def fate(self) -> str:  # type: ignore[override]
        verb = "freed" if self.kind == "memory" else "destroyed"
        return f"{verb} with its last handle" if self.owner == "runtime" else verb

    def is_within(self, other: "Native") -> bool:
        return self is not other and other in (self.parent, self.context.native)

    def ended(self, by: str | None = None) -> records.Destroy:
        """The record of its end. With no `by` it is the start of any such line, and of no other."""
        if self.kind == "context":
            return records.Destroy(self.name, by=by or "")
        kind = records.Free if self.kind == "memory" else records.Destroy
        return kind(self.name, self.context.place if by else "", by)


class Storage(Native):
    """An allocation or an image."""

    noun = "allocation or native image"

    def __init__(
        self, name: str, kind: str, context: "Context", contents: Contents, owner: Owner = "app"
    ) -> None:
        super().__init__(name, kind, context, owner)
        self.contents = contents
        self.count = contents.values.size
        self.visited: list[Context] = []  # the other contexts that its buffer was used in
        self.carriers: list[Wrapper] = []  # the queues on which the runtime may move its data

    @property
    def in_the_way(self) -> list[Work]:
        """All that a use of it may wait for."""
        return [*self.work, *(each for queue in self.carriers for each in queue.work)]


class Lifetime(NamedTuple):
    """The rules for the end of a native object under one class of SYCL object."""

    transfer: str = "S05"
    keep: str = "S30"
    pending: str = "Z11"  # nothing destroys it while work refers to it
    blocks: str | None = None  # under keep, the destructor waits for that work


class Wrapper:
    """A SYCL object. It lasts while it has a handle, or while another one holds it."""

    def __init__(
        self,
        native: Native,
        ownership: Ownership | None,
        lifetime: Lifetime,
        holds: Iterable["Wrapper"] = (),
    ) -> None:
        """`ownership` is None if the runtime made the native object."""
        self.native = native
        self.ownership = ownership
        self.lifetime = lifetime
        self.handles = 0
        self.holders = 0
        self.holds: list[Wrapper] = []
        self.outlasts: list[tuple[Wrapper, str]] = []  # those that must end first, by which rule
        self.work: list[Work] = []  # what a queue was given, or what wrote to a buffer
        for other in holds:
            self.hold(other)
        native.wrappers.append(self)
        if self.owns:
            native.owner = "runtime"
        else:
            native.rule = lifetime.keep

    @property
    def owns(self) -> bool:
        return self.ownership != "keep"

    @property
    def is_tracked(self) -> bool:
        """Whether it is a buffer or an image, whose work the runtime keeps track of."""
        return self.lifetime.blocks is not None

    @property
    def is_buffer(self) -> bool:
        return self.is_tracked and self.native.kind == "memory"

    @property
    def is_alive(self) -> bool:
        return bool(self.handles or self.holders)

    def hold(self, other: "Wrapper") -> None:
        if other not in self.holds:
            self.holds.append(other)
            other.holders += 1

    def ending_with_a_handle(self) -> list["Wrapper"]:
        """The SYCL objects that would end if one of its handles went, each before what it holds."""
        ending, losing, lost = [], [self], Counter[Wrapper]()
        for wrapper in losing:
            lost[wrapper] += 1
            if lost[wrapper] == wrapper.handles + wrapper.holders:
                ending.append(wrapper)
                losing += wrapper.holds
        return ending


class Handle(Object):
    """A variable that refers to a SYCL object."""

    noun = "SYCL handle"
    fate = "released"
    LIFETIME: ClassVar[Lifetime] = Lifetime()
    HAS_NATIVE: ClassVar[bool] = True  # whether SYCL has a get_native for its class
    ENDED_BY: ClassVar[str | None] = None  # the step that takes the place of its release

    def __init__(
        self, name: str, native: Native, ownership: Ownership | None, *holds: Wrapper
    ) -> None:
        super().__init__(name)
        self.native = native
        self.context = native.context
        within = [] if self.context is self else [self.context.wrapper]
        self.wrapper: Wrapper = Wrapper(native, ownership, self.LIFETIME, [*holds, *within])
        self.wrapper.handles = 1


class Context(Handle):
    """A context, with a queue of its own on its first device."""

    noun = "context"

    def __init__(
        self,
        name: str,
        devices: Iterable[Device],
        made_by: Owner = "app",
        ownership: Ownership | None = None,
    ) -> None:
        """One whose ownership isn't stated is scaffolding, which the harness destroys."""
        owner: Owner = "app" if ownership else "harness"
        super().__init__(name, Native(name, "context", self, owner), ownership or "keep")
        self.native.made_by = made_by
        self.stated = ownership
        self.devices = list(devices)
        self.device = self.devices[0]
        self.native_queue: Native | None = None  # under its own queue, if the application made it
        self.has_helpers = False  # events and kernels that the harness keeps in it to the end
        self.has_scratch = False  # whether the runtime may have memory of its own in it
        self.peers: set[tuple[Device, Device]] = set()  # the first may reach the second's memory

    @property
    def place(self) -> str:
        return self.native.name


class View(Handle):
    """A handle through which kernels reach an allocation or an image."""

    noun = "buffer, image or USM object"
    native: Storage
    rows = slice(None)

    @property
    def contents(self) -> Contents:
        return self.native.contents

    @property
    def count(self) -> int:
        """Of the elements that it reaches."""
        return int(self.native.contents.values[self.rows].size)
