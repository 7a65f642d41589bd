"""Virtual memory: ranges, physical memory and the maps between them, all measured in chunks."""

from dataclasses import dataclass
from typing import Literal

from zelit.harness.virtual import COUNT
from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Native
from zelit.program.step import Step, require
from zelit.program.steps.mapped import Maker, Mapped, check_copy, check_end, expect_made
from zelit.program.work import Contents
from zelit.trace.records import Said

Access = Literal["read-write", "read-only", "none"]

_MAX_CHUNKS = 64
_SPAN = 64  # values
# What a map holds, what its access is, what the application must do, and that each part ends.
_RULES = {"app": ("Z19", "Z20", "Z22", "A03"), "runtime": ("E05", "E06", "E07", "E08")}


class _Part(Native):
    def __init__(self, name: str, kind: str, context: Context, by: Maker, chunks: int) -> None:
        super().__init__(name, kind, context)
        self.made_by = self.by = by
        self.chunks = chunks
        self.of_data, self.of_access, self.of_use, self.rule = _RULES[by]
        self.maps: list[VirtualMap] = []


class Reservation(_Part):
    noun = "virtual range"
    fate = "freed"
    ended_with_it: "tuple[VirtualMap, ...]" = ()

    def at(self, chunk: int) -> "VirtualMap | None":
        require(0 <= chunk < self.chunks, f"{self.name} has no chunk {chunk}")
        return next((each for each in self.maps if each.at == chunk), None)


class Physical(_Part):
    noun = "physical allocation"
    written: dict[int, Contents]  # by chunk


class VirtualMap(Mapped):
    noun = "virtual map"
    fate = "unmapped"

    def __init__(self, step: "Map", within: Reservation, physical: Physical) -> None:
        super().__init__(step.name, "virtual-map", within.context, physical.written[step.offset])
        self.within, self.physical, self.at, self.access = within, physical, step.at, step.access
        self.device = physical.context.device
        self.spans: list[Span] = []

    def check_use(self, model: Model, *, writes: bool) -> None:
        is_allowed = self.access == "read-write" or (self.access == "read-only" and not writes)
        require(is_allowed, f"the access of {self.name} is {self.access}", self.within.of_use)

    def promise(self, model: Model) -> str:
        return self.within.of_data

    def check_unused(self) -> None:
        for each in (self, *self.spans):
            check_end(each)

    def leave(self) -> None:
        for each in (self, *self.spans):
            each.is_alive = False
        self.within.maps.remove(self)
        self.physical.maps.remove(self)


class Span(Mapped):
    noun = "span"
    fate = "unmapped"

    def __init__(self, name: str, maps: tuple[VirtualMap, VirtualMap], contents: Contents) -> None:
        super().__init__(name, "span", maps[0].context, contents)
        self.maps, self.device = maps, maps[0].device
        self.owner = "harness"  # it ends with either map

    def check_use(self, model: Model, *, writes: bool) -> None:
        for each in self.maps:
            each.check_use(model, writes=writes)

    def promise(self, model: Model) -> str:
        return self.maps[0].promise(model)


@dataclass(frozen=True)
class _Make(Step):
    SYCL = None
    name: str
    context: str
    chunks: int = 1
    native: bool = False

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        require(0 < self.chunks <= _MAX_CHUNKS, f"there are 1 to {_MAX_CHUNKS} chunks")

    def _add(self, model: Model, part: type[_Part], kind: str) -> None:
        context = model.get(self.context, Context)
        by: Maker = "runtime" if model.has_sycl and not self.native else "app"
        made = model.add(part(self.name, kind, context, by, self.chunks))
        context.has_helpers = True
        model.features.add("virtual-memory" if by == "app" else "sycl-virtual-memory")
        expect_made(model, made, by, made.of_data)


@dataclass(frozen=True)
class Reserve(_Make):
    """Reserves a range of `chunks`, each of 2 MiB. With SYCL, `native` has Level Zero do it, and
    all that follows for the range."""

    def apply(self, model: Model) -> None:
        self._add(model, Reservation, "virtual-range")


@dataclass(frozen=True)
class CreatePhysical(_Make):
    """Makes physical memory on a context's device, with `chunks` and `native` as for a range."""

    def apply(self, model: Model) -> None:
        self._add(model, Physical, "physical-memory")
        model.get(self.name, Physical).written = {}


@dataclass(frozen=True)
class Map(Step):
    """Maps a range's chunk `at` to the physical memory's chunk `offset`. A chunk's first map writes
    twelve values to it, from `start` on. Kernels and Print take the map."""

    SYCL = None
    name: str
    within: str
    physical: str
    at: int = 0
    offset: int = 0
    access: Access = "read-write"
    start: int | None = None

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        within, physical = model.get(self.within, Reservation), model.get(self.physical, Physical)
        is_near = within.context.native is physical.context.native
        require(is_near, f"{self.physical} belongs to another context", within.of_use)
        require(within.by == physical.by, "only one of the range and the memory is native")
        require(not within.at(self.at), f"chunk {self.at} of {self.within} is mapped already")
        require(0 <= self.offset < physical.chunks, f"{self.physical} has no chunk {self.offset}")
        # Neither specification says that it can be, and Intel's driver refuses.
        require(not physical.maps, f"{self.physical} is mapped already")
        if self.start is None:
            require(self.offset in physical.written, "a chunk's first map needs a `start`")
        else:
            require(self.access == "read-write", "`start` needs a map that is read-write")
            check_copy(model, within.context)

    def apply(self, model: Model) -> None:
        within, physical = model.get(self.within, Reservation), model.get(self.physical, Physical)
        if self.start is not None:
            physical.written[self.offset] = Contents(work.ramp(self.start, (COUNT,)))
        made = model.add(VirtualMap(self, within, physical))
        within.maps.append(made)
        physical.maps.append(made)
        expect_made(model, made, within.by, within.of_use, within.of_data)


@dataclass(frozen=True)
class WriteAcross(Step):
    """Writes 64 values across the seam of two neighbouring maps, from `start` on. Kernels and Print
    take `name` until one of the two is unmapped."""

    SYCL = None
    name: str
    first: str
    second: str
    start: int = 1

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        first, second = self._maps(model)
        is_next = (second.within, second.at, second.device) == (
            first.within,
            first.at + 1,
            first.device,
        )
        require(is_next, f"{self.second} doesn't follow {self.first} on the same device")
        require(first.device == first.context.device, f"{self.first} is another device's memory")
        is_free = not any(each.is_alive and each.maps[0] is first for each in first.spans)
        require(is_free, "that seam has its values already")
        check_copy(model, first.context)
        for each in (first, second):
            each.check_use(model, writes=True)

    def apply(self, model: Model) -> None:
        maps = self._maps(model)
        span = model.add(Span(self.name, maps, Contents(work.ramp(self.start, (_SPAN,)))))
        for each in maps:
            each.spans.append(span)

    def _maps(self, model: Model) -> tuple[VirtualMap, VirtualMap]:
        return model.get(self.first, VirtualMap), model.get(self.second, VirtualMap)


@dataclass(frozen=True)
class SetAccess(Step):
    """Changes a map's access."""

    SYCL = None
    map: str
    access: Access

    def check(self, model: Model) -> None:
        model.get(self.map, VirtualMap).check_unused()

    def apply(self, model: Model) -> None:
        model.get(self.map, VirtualMap).access = self.access


@dataclass(frozen=True)
class PrintAccess(Step):
    """Shows the access of a range's chunk. Only Level Zero can be asked about one with no map."""

    SYCL = None
    within: str
    at: int = 0

    def check(self, model: Model) -> None:
        within = model.get(self.within, Reservation)
        require(within.at(self.at) or within.by == "app", f"chunk {self.at} has no map", "E07")

    def apply(self, model: Model) -> None:
        within = model.get(self.within, Reservation)
        access = found.access if (found := within.at(self.at)) else "none"
        model.expect.now(Said(f"access {self.within} at={self.at} is {access}"), within.of_access)


@dataclass(frozen=True)
class Unmap(Step):
    """Ends a map. The physical memory keeps its values."""

    SYCL = None
    map: str

    def check(self, model: Model) -> None:
        model.get(self.map, VirtualMap).check_unused()

    def apply(self, model: Model) -> None:
        ended = model.get(self.map, VirtualMap)
        ended.leave()
        model.expect.now(ended.ended(ended.within.by), ended.within.rule)


@dataclass(frozen=True)
class FreeRange(Step):
    """Frees a range. SYCL wants no map left in it. Level Zero must unmap each, and then know
    nothing of its address."""

    SYCL = None
    name: str

    def check(self, model: Model) -> None:
        within = model.get(self.name, Reservation)
        for each in within.maps:
            require(within.by == "app", f"{each.name} must be unmapped first", "E07")
            each.check_unused()

    def apply(self, model: Model) -> None:
        within = model.get(self.name, Reservation)
        within.is_alive = False
        model.expect.now(within.ended(within.by), within.rule)
        within.ended_with_it = tuple(within.maps)
        for each in within.ended_with_it:
            each.leave()
            model.expect.now(Said(f"type {each.name} is unknown"), "Z21")


@dataclass(frozen=True)
class DestroyPhysical(Step):
    """Destroys physical memory that has no map left."""

    SYCL = None
    name: str

    def check(self, model: Model) -> None:
        physical = model.get(self.name, Physical)
        left = " and ".join(each.name for each in physical.maps)
        require(not left, f"{left} must be unmapped first", physical.of_use)

    def apply(self, model: Model) -> None:
        physical = model.get(self.name, Physical)
        physical.is_alive = False
        model.expect.now(physical.ended(physical.by), physical.rule)
