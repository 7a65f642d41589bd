"""IPC memory, in one process or between two."""

from dataclasses import dataclass
from typing import Literal

from zelit.program import work
from zelit.program.model import PARENT, Model
from zelit.program.objects import Context, Object
from zelit.program.step import Refusal, Step, require
from zelit.program.steps.mapped import Mapped, check_end, expect_made
from zelit.program.steps.memory import Allocation, check_known
from zelit.program.steps.usm import Usm
from zelit.trace import records
from zelit.trace.records import Said

_MAX_ROUNDS = 10_000


class Export(Object):
    """It needs no put, since it ends with its memory."""

    noun = "IPC handle"
    fate = "put back"

    def __init__(self, name: str, memory: Allocation, exporter: str) -> None:
        super().__init__(name)
        self.memory = memory
        self.exporter = exporter  # the process

    def has_memory(self, model: Model) -> bool:
        return self.memory.is_alive and (self.exporter == PARENT or model.turn is not None)


class Mapping(Mapped):
    noun = "IPC mapping"
    fate = "closed"

    def __init__(self, name: str, context: Context, export: Export) -> None:
        super().__init__(name, "ipc-mapping", context, export.memory.contents)
        self.export = export
        self.work = export.memory.work  # one list, whichever pointer the work was given
        self.device = context.device if export.memory.device else None

    def check_use(self, model: Model, *, writes: bool) -> None:
        is_valid = not model.has_sycl or self.export.has_memory(model)
        require(is_valid, f"the memory of {self.name} was freed", "E03")

    def promise(self, model: Model) -> str:
        if model.has_sycl:
            return "E01" if self.export.is_alive else "E02"
        return "Z15" if self.export.is_alive and self.export.has_memory(model) else "Z17"


@dataclass(frozen=True)
class GetIpc(Step):
    """Gets an IPC handle: with SYCL of a USM object on a device, and without it of a device or
    host allocation."""

    SYCL = None
    name: str
    memory: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        is_new = not model.other or self.name not in model.other.objects
        require(is_new, f"the other process has used the name {self.name}")
        _exportable(model, self.memory)

    def apply(self, model: Model) -> None:
        memory = _exportable(model, self.memory)
        model.add(Export(self.name, memory, model.process.name))
        memory.contents.shared_by = "E01" if model.has_sycl else "Z15"
        _need_ipc(model)
        if not model.has_sycl:
            record = records.Create(self.name, "ipc-handle", memory.context.place, "app")
            model.expect.now(record, "Z15")


@dataclass(frozen=True)
class PutIpc(Step):
    """Gives a handle back, in the process that got it."""

    SYCL = None
    handle: str

    def check(self, model: Model) -> None:
        model.get(model.get(self.handle, Export).memory.context.name, Context)
        _valid(model, self.handle)

    def apply(self, model: Model) -> None:
        export = model.get(self.handle, Export)
        export.is_alive = False
        if not model.has_sycl:
            record = records.Destroy(self.handle, export.memory.context.place, "app")
            model.expect.now(record, "Z18", "A03")


@dataclass(frozen=True)
class OpenIpc(Step):
    """Opens either process's handle, on a context's device. Kernels and Print take the mapping."""

    SYCL = None
    name: str
    context: str
    handle: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        _valid(model, self.handle)

    def apply(self, model: Model) -> None:
        context, export = model.get(self.context, Context), _valid(model, self.handle)
        is_second = any(each.export.memory is export.memory for each in model.alive(Mapping))
        mapping = model.add(Mapping(self.name, context, export))
        context.has_helpers = True
        _need_ipc(model, export.memory, context)
        if model.has_sycl:  # the runtime may keep its mappings, and give one out again
            model.expect.cite("E03")
            return
        expect_made(model, mapping, "app", "Z18", "Z15")
        if is_second:
            model.expect.now(Said(f"opened {self.name} pointer=new"), "Z16")


@dataclass(frozen=True)
class CloseIpc(Step):
    """Closes a mapping."""

    SYCL = None
    mapping: str

    def check(self, model: Model) -> None:
        check_end(model.get(self.mapping, Mapping))

    def apply(self, model: Model) -> None:
        mapping = model.get(self.mapping, Mapping)
        mapping.is_alive = False
        if not model.has_sycl:
            model.expect.now(mapping.ended("app"), "A03")


@dataclass(frozen=True)
class CycleIpc(Step):
    """The `exporter`, which has the turn, gets a handle; the `importer` opens it in `context` and
    closes it; and it is put back. After `rounds` of that, neither may have more descriptors."""

    SYCL, IN_BOTH = None, True
    exporter: str
    memory: str
    importer: str
    context: str
    rounds: int = 200

    def check(self, model: Model) -> None:
        _exportable(model, self.memory)
        self._context(model)
        require(model.gate is None, "CycleIpc can't stand in a block")
        require(0 < self.rounds <= _MAX_ROUNDS, f"there are 1 to {_MAX_ROUNDS} rounds")

    def apply(self, model: Model) -> None:
        _need_ipc(model, _exportable(model, self.memory), self._context(model))
        for _ in range(2):
            model.expect.now(Said(f"descriptors {model.turn} left=0"), self.rule or "A14")
            if model.turn != PARENT:
                model.process.held += model.expect.take()
            model.switch()

    def _context(self, model: Model) -> Context:
        other = model.other
        if not (other and (model.turn, other.name) == (self.exporter, self.importer)):
            raise Refusal(f"this needs the turn of {self.exporter}, and a process {self.importer}")
        found = other.objects.get(self.context)
        if not (isinstance(found, Context) and found.is_alive):
            raise Refusal(f"the other process has no context named {self.context!r}")
        return found


@dataclass(frozen=True)
class RefuseGetIpc(Step):
    """Asks for the first handle of a USM object while the process is out of file descriptors. The
    driver refuses, so SYCL must throw."""

    memory: str

    def check(self, model: Model) -> None:
        _exportable(model, self.memory)
        # The runtime exports a whole slab, and keeps its handle.
        is_first = not any(isinstance(each, Export) for each in model.objects.values())
        require(is_first, "after a GetIpc the runtime may need no descriptor")

    def apply(self, model: Model) -> None:
        _need_ipc(model)
        model.expect.now(records.Refuse("zeMemGetIpcHandle"), "A15")
        model.expect.now(Said("threw ipc_get errc="), "A15")


@dataclass(frozen=True)
class RefuseOpenIpc(Step):
    """Opens a handle that lacks its last byte, or the other process's while this one is out of
    file descriptors. SYCL must throw."""

    context: str
    handle: str
    cause: Literal["cut-handle", "no-descriptors"]

    def check(self, model: Model) -> None:
        model.get(self.context, Context)
        export = _valid(model, self.handle)
        if self.cause == "no-descriptors":
            require(export.exporter != model.process.name, f"{self.handle} is this process's own")
            is_first = not any(isinstance(each, Mapping) for each in model.natives)
            require(is_first, "after an OpenIpc the runtime may need no descriptor")

    def apply(self, model: Model) -> None:
        if self.cause == "cut-handle":
            model.expect.now(Said("threw ipc_open errc=invalid"), "E04")
        else:
            model.expect.now(Said("threw ipc_open errc="), "A15")


def _exportable(model: Model, name: str) -> Allocation:
    if model.has_sycl:
        memory = model.get(name, Usm).native
        is_fit = memory.made_by == "runtime" and memory.type == "device"
        require(is_fit, f"{name} is no device memory that SYCL has allocated", "E03")
    else:
        memory = model.get(name, Allocation)
        require(memory.type != "shared", f"{name} is shared memory", "Z18")
    model.get(memory.context.name, Context)
    check_known(memory)
    require(not work.pending(memory.work), f"work on {name} may be pending")
    return memory


def _valid(model: Model, name: str) -> Export:
    """A handle of either process that can still be opened."""
    theirs = model.other.objects.get(name) if model.other else None
    export = theirs if isinstance(theirs, Export) else model.get(name, Export)
    rule = "E03" if model.has_sycl else "Z18"
    require(export.is_alive, f"{name} was put back already", rule)
    require(export.has_memory(model), f"the memory of {name} was freed", rule)
    return export


def _need_ipc(
    model: Model, memory: Allocation | None = None, opener: Context | None = None
) -> None:
    model.features.add("sycl-ipc-memory" if model.has_sycl else "ipc-memory")
    if memory and opener and memory.device not in (None, opener.device):
        model.features.add("peer-access")
