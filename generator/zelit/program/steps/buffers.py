"""Buffers over allocations, images over native ones, and the native memory behind both."""

import copy
from dataclasses import dataclass

from zelit.harness.layout import CHANNELS
from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Handle, Lifetime, Object, Storage, View, Wrapper
from zelit.program.step import Ownership, Step, require
from zelit.program.steps.events import Event, awaitable
from zelit.program.steps.handles import share
from zelit.program.steps.memory import Allocation, check_known, check_shape, data
from zelit.program.steps.process import NO_POOLING
from zelit.program.steps.wrapping import check_wrap
from zelit.program.work import Contents
from zelit.trace import records
from zelit.trace.records import Said, wildcard


class Buffer(View):
    noun = "buffer"
    LIFETIME = Lifetime(transfer="S23", pending="S38", blocks="S36")
    native: Allocation


class Range(Object):
    noun = "range of a buffer"

    def __init__(self, name: str, buffer: Buffer, first: int, rows: int) -> None:
        super().__init__(name)
        self.buffer = buffer
        first += buffer.rows.start or 0
        self.rows, self.count = slice(first, first + rows), rows

    @property
    def view(self) -> Buffer:
        """Its buffer's handle, narrowed to these rows."""
        require(self.buffer.is_alive, f"{self.buffer.name} was released already")
        narrowed = copy.copy(self.buffer)
        narrowed.rows = self.rows
        return narrowed


class Pixels(Storage):
    noun = "native image"


class Image(View):
    noun = "image"
    LIFETIME = Lifetime(transfer="S27", keep="S28", pending="S27", blocks="S28")
    native: Pixels


@dataclass(frozen=True)
class MakeBuffer(Step):
    """`make_buffer`. `available` is an event that it must wait for before it uses the memory."""

    name: str
    memory: str
    ownership: Ownership = "default"
    available: str | None = None

    def check(self, model: Model) -> None:
        memory = model.get(self.memory, Allocation)
        _check_wrap(model, self.name, memory, self.ownership, self.available)
        context = memory.context
        require(len(context.devices) == 1, f"{context.name} has several devices", "S21")
        require(memory.device in (None, context.device), "it is another device's memory", "S21")

    def apply(self, model: Model) -> None:
        memory = model.get(self.memory, Allocation)
        holds = _make_available(model, memory, self.available)
        model.add(Buffer(self.name, memory, self.ownership, *holds))
        memory.context.has_scratch |= memory.type != "device"


@dataclass(frozen=True)
class SubBuffer(Step):
    """Makes a handle to `rows` rows of a buffer, from `first` on."""

    name: str
    source: str
    first: int
    rows: int

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        source = model.get(self.source, Buffer)
        require(source.rows == slice(None), "SYCL makes no sub-buffer of a sub-buffer")
        _check_rows(source, self.first, self.rows)

    def apply(self, model: Model) -> None:
        share(model, self.name, model.get(self.source, Buffer))
        model.get(self.name, Buffer).rows = slice(self.first, self.first + self.rows)


@dataclass(frozen=True)
class Rows(Step):
    """Names `rows` rows of a buffer or a sub-buffer, from `first` on. Work on them uses a ranged
    accessor. The name is no handle, and keeps nothing alive."""

    name: str
    source: str
    first: int
    rows: int

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        _check_rows(model.get(self.source, Buffer), self.first, self.rows)

    def apply(self, model: Model) -> None:
        model.add(Range(self.name, model.get(self.source, Buffer), self.first, self.rows))


@dataclass(frozen=True)
class CreateImage(Step):
    """`zeImageCreate`. A pixel is four `int32`, and `shape` has the width last."""

    name: str
    context: str
    shape: tuple[int, ...] = (3, 5)
    start: int = 1

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        check_shape(self.shape)

    def apply(self, model: Model) -> None:
        context = model.get(self.context, Context)
        contents = Contents(work.ramp(self.start, (*self.shape, CHANNELS)))
        model.add(Pixels(self.name, "image", context, contents))
        model.features.add("images")
        model.expect.now(records.Create(self.name, "image", context.place, "app"), "S26", "S25")


@dataclass(frozen=True)
class MakeImage(Step):
    """`make_image`, with `available` as for a buffer."""

    name: str
    pixels: str
    ownership: Ownership = "default"
    available: str | None = None

    def check(self, model: Model) -> None:
        pixels = model.get(self.pixels, Pixels)
        _check_wrap(model, self.name, pixels, self.ownership, self.available)

    def apply(self, model: Model) -> None:
        pixels = model.get(self.pixels, Pixels)
        holds = _make_available(model, pixels, self.available)
        model.add(Image(self.name, pixels, self.ownership, *holds))


@dataclass(frozen=True)
class GetNativeMem(Step):
    """`get_native_mem` of a buffer or an image, in a host task of `context`. For a buffer it shows
    the pointer's type and data, and needs DisablePooling: the trace has only a pool's slabs."""

    name: str
    source: str
    context: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        source, context = model.get(self.source, Buffer, Image), model.get(self.context, Context)
        if isinstance(source, Image):
            require(context is source.context, f"{self.source} is another context's", "S26")
        else:
            require(NO_POOLING in model.variables, "this needs DisablePooling")
            require(source.rows == slice(None), "the harness reads no sub-buffer this way")
        awaited = [*source.native.in_the_way, *context.wrapper.work]
        model.check_no_hang(awaited, f"a host task on {self.source}")

    def apply(self, model: Model) -> None:
        source, context = model.get(self.source, Buffer, Image), model.get(self.context, Context)
        native = source.native
        model.wait_for(source.contents.writers)
        visit(source, context)
        itself = records.Native(self.name, native.name, native.kind, context.place, "app")
        if not isinstance(native, Allocation):
            model.expect.now(itself, "S09", "S04")
            return
        if context is source.context and native.type == "device":
            model.expect.now(itself, "S09", "A12")
        else:
            any_memory = records.Native(self.name, wildcard("[a-z#0-9]+"), "memory", context.place)
            model.expect.now(any_memory, "S09", "S10")
        model.expect.now(Said(f"type {self.name} is {wildcard('host|shared|device')}"), "S10")
        model.expect.now(data(self.name, source.contents.values, has_guards=True), "S10")


def visit(view: View, queue: Handle) -> None:
    """A buffer holds on to every context that it was used in."""
    context = queue.context
    view.wrapper.hold(context.wrapper)
    context.has_scratch = view.context.has_scratch = True  # a mapping can take some at home
    if context is not view.context and context not in view.native.visited:
        view.native.visited.append(context)
    if context is not view.context:
        view.native.carriers.append(queue.wrapper)


def _check_rows(buffer: Buffer, first: int, rows: int) -> None:
    is_inside = 0 <= first < first + rows <= len(buffer.contents.values[buffer.rows])
    require(is_inside, f"{buffer.name} has no rows {first} to {first + rows - 1}")


def _check_wrap(
    model: Model, name: str, storage: Storage, ownership: Ownership, available: str | None
) -> None:
    check_wrap(model, name, storage, ownership)
    check_known(storage)
    sources = []
    if available:
        signal = awaitable(model, available)
        require(signal.context is storage.context, f"{available} is another context's", "Z12")
        sources.append(signal.source)
        model.check_no_hang(sources, f"making {name}")
    awaited = list(work.behind(sources, surely=True))
    require(
        all(each in awaited for each in work.pending(storage.work)),
        f"work on {storage.name} may be pending: give its event as `available`",
        "S24",
    )


def _make_available(model: Model, storage: Storage, available: str | None) -> list[Wrapper]:
    """Give the SYCL event that the new object holds, if there is one."""
    storage.contents.rule = "S24" if available else "S33"
    if not available:
        return []
    source = awaitable(model, available).source
    storage.work.append(source)
    storage.contents.writes.append((source, storage.contents.values))
    event = model.objects[available]
    return [event.wrapper] if isinstance(event, Event) else []
