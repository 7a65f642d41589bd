"""Allocations that the application makes with Level Zero, and showing any object's data."""

import math
from dataclasses import dataclass
from typing import Literal

from zelit.harness.layout import spell
from zelit.program import work
from zelit.program.expectations import Absent
from zelit.program.model import Model
from zelit.program.objects import Context, Device, Storage, View
from zelit.program.step import Step, require
from zelit.program.steps.events import Signal, shut_gate
from zelit.program.steps.handles import check_destroy
from zelit.program.steps.mapped import Mapped, check_copy
from zelit.program.work import Contents, Values, Work
from zelit.trace import records
from zelit.trace.records import Said

MAX_ELEMENTS = 1 << 26  # the model holds every value

MemoryKind = Literal["host", "shared", "shared-no-device", "device"]
Dtype = Literal["uint8", "int32", "int64", "float32", "float64"]


class Allocation(Storage):
    noun = "allocation"
    type: str  # host, shared or device
    device: Device | None


def check_shape(shape: tuple[int, ...]) -> None:
    require(1 <= len(shape) <= 3 and min(shape) > 0, "a shape has 1 to 3 extents, each 1 or more")
    require(math.prod(shape) <= MAX_ELEMENTS, f"a shape has {MAX_ELEMENTS} elements at most")


def data(name: str, values: Values, *, has_guards: bool) -> records.Data:
    return records.Data(name, spell(values), "guards whole" if has_guards else None)


def check_idle(storage: Storage) -> None:
    """The application is about to use it directly."""
    is_wrapped = any(each.is_tracked for each in storage.wrappers)
    require(not is_wrapped, f"a SYCL object wraps {storage.name}", "S34")
    require(not work.pending(storage.work), f"work on {storage.name} may be pending")


def check_in_no_graph(view: View) -> None:
    """It is about to get a host accessor."""
    is_used = any(graph.is_alive for graph, _ in view.wrapper.outlasts)
    require(not is_used, f"a graph still uses {view.name}", "E23")


def check_known(storage: Storage) -> None:
    require(storage.contents.is_known, f"a buffer has written to {storage.name}", "S37")


@dataclass(frozen=True)
class Alloc(Step):
    """`zeMemAllocHost`, `Shared` or `Device`. It holds `start`, `start + 1` and so on, between
    guard bytes."""

    SYCL = None
    name: str
    context: str
    kind: MemoryKind = "device"
    shape: tuple[int, ...] = (12,)
    start: int = 1
    dtype: Dtype = "int32"
    device: int | None = None

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        model.check_device(self.device)
        check_shape(self.shape)
        require(self.device is None or self._has_device, f"{self.kind} memory has no device")
        is_plain = (len(self.shape), self.dtype, self.device) == (1, "int32", None)
        require(
            model.has_sycl or (is_plain and self.kind != "shared-no-device"),
            "without SYCL an allocation is int32 in one dimension, on its context's device",
        )

    def apply(self, model: Model) -> None:
        context = model.get(self.context, Context)
        contents = Contents(work.ramp(self.start, self.shape, self.dtype))
        memory = model.add(Allocation(self.name, "memory", context, contents))
        memory.type, memory.rule = self.kind.partition("-")[0], "A01"
        device = context.device if self.device is None else model.use_device(self.device)
        memory.device = device if self._has_device else None
        model.features.add(f"{memory.type}-usm")
        if self.dtype == "float64":
            model.features.add("fp64")
        record = records.Alloc(self.name, memory.type, context.place, "app")
        model.expect.now(record, "S21" if model.has_sycl else "A01")

    @property
    def _has_device(self) -> bool:
        return self.kind in ("shared", "device")


@dataclass(frozen=True)
class Free(Step):
    """`zeMemFree`; or without SYCL, `zeMemFreeExt` with a policy."""

    SYCL = None
    name: str
    policy: Literal["immediate", "blocking", "deferred"] | None = None

    def check(self, model: Model) -> None:
        memory = model.get(self.name, Allocation)
        require(not (self.policy and model.has_sycl), "a policy needs WithoutSycl")
        if self.policy == "blocking":
            model.check_no_hang(memory.work, f"a blocking free of {self.name}")
        elif self.policy != "deferred":
            check_destroy(model, memory, "Z01")

    def apply(self, model: Model) -> None:
        memory = model.get(self.name, Allocation)
        memory.is_alive = False
        freed = memory.ended("app")
        if self.policy is None:
            model.expect.now(freed, memory.rule)
            return
        model.features.add(f"{self.policy}-free")
        freeing = Said(f"freeing {self.name} policy={self.policy}")
        if self.policy == "blocking" and model.is_held_by_block(memory.work):
            model.expect.cite("Z10")
        else:
            model.expect.now(freeing, *["Z01"] * (self.policy == "immediate"), "Z10")
        awaited = memory.work if self.policy == "blocking" else []
        is_checked = model.wait_for(awaited, freeing, Absent(memory.ended(), "Z09"))
        model.returned(freed, "Z09", is_checked=is_checked)


@dataclass(frozen=True)
class Print(Step):
    """Shows data and guards: a buffer's or a USM object's through SYCL, and an allocation's or a
    native image's directly."""

    SYCL = None
    source: str

    def check(self, model: Model) -> None:
        source = model.get(self.source, View, Storage)
        if isinstance(source, View):
            require(source.native.kind == "memory", "release the image, and print its native one")
            check_in_no_graph(source)
            model.check_no_hang(source.native.in_the_way, f"reading {self.source}")
            if not source.wrapper.is_tracked:
                require(not source.contents.writers, f"work on {self.source} may be pending")
                is_held = work.gates(source.native.in_the_way, surely=False)
                require(not is_held, "a block doesn't see dpctl's copy wait, so it would never end")
        elif isinstance(source, Storage):
            require(source.made_by == "app", f"{self.source} is the runtime's")
            check_known(source)
            if isinstance(source, Mapped):
                source.check_use(model, writes=False)
                check_copy(model, source.context)
            if _while_held(model, source) is None:
                check_idle(source)

    def apply(self, model: Model) -> None:
        source = model.get(self.source, View, Storage)
        assert isinstance(source, View | Storage)
        contents = source.contents
        if isinstance(source, View):
            source.context.has_scratch = True  # for a mapping
            if source.rows == slice(None):  # a part needn't wait for work on the other rows
                model.wait_for(contents.writers)
            values, has_guards = contents.values[source.rows], source.rows == slice(None)
        else:
            held = _while_held(model, source)
            values, has_guards = contents.values if held is None else held, source.kind != "image"
        rule = source.promise(model) if isinstance(source, Mapped) else contents.shared_by
        model.expect.now(data(self.source, values, has_guards=has_guards), rule or contents.rule)


@dataclass(frozen=True)
class PrintKept(Step):
    """Shows that a kept allocation is still there. Once its buffer is gone, its guards must be
    whole. Its contents may be the buffer's or not."""

    memory: str

    def check(self, model: Model) -> None:
        memory = model.get(self.memory, Allocation)
        require(memory.owner == "app", f"{self.memory} was transferred", "S29")
        require(not work.pending(memory.work), f"work on {self.memory} may be pending")

    def apply(self, model: Model) -> None:
        memory = model.get(self.memory, Allocation)
        if memory.wrappers:
            model.expect.now(Said(f"kept {self.memory} guards"), "S34")
            return
        whole = Said(f"kept {self.memory} guards whole"), "S37"
        absent = [Absent(memory.ended(), "S30")]
        model.expect.now(Said(f"kept {self.memory}"), "S30", absent=absent, in_full=whole)


@dataclass(frozen=True)
class WriteAfter(Step):
    """Has the device write `start`, `start + 1` and so on to an allocation or a native image once
    a gate opens. `name` is the event which says that it has."""

    name: str
    target: str
    gate: str
    start: int

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        target, gate = model.get(self.target, Storage), shut_gate(model, self.gate)
        require(not isinstance(target, Mapped), f"{self.target} is no allocation or image")
        require(not target.wrappers, f"a SYCL object wraps {self.target}", "S34")
        require(target.owner == "app", f"{self.target} is not from Level Zero")
        check_idle(target)
        require(gate.made_by == "harness", f"{self.gate} is no gate")
        require(gate.context is target.context, "the gate is in another context", "Z12")

    def apply(self, model: Model) -> None:
        target = model.get(self.target, Storage)
        write = Work([model.get(self.gate, Signal).source], place=target.context.place)
        model.add(Signal(self.name, target.context, "harness", write))
        target.work.append(write)
        values = target.contents.values
        target.contents.write(work.ramp(self.start, values.shape, values.dtype), write)
        target.contents.is_known = True
        model.features.add("independent-gates")


@dataclass(frozen=True)
class CopyThroughHost(Step):
    """Copies one allocation to another through the host, which works between contexts too."""

    source: str
    target: str

    def check(self, model: Model) -> None:
        source, target = model.get(self.source, Allocation), model.get(self.target, Allocation)
        check_idle(source)
        check_idle(target)
        check_known(source)
        check_alike(source.contents.values, target.contents.values)

    def apply(self, model: Model) -> None:
        values = model.get(self.source, Allocation).contents.values
        model.get(self.target, Allocation).contents = Contents(values)
        model.expect.cite("Z12")


def check_alike(*arrays: Values) -> None:
    forms = {(each.dtype, each.shape) for each in arrays}
    require(len(forms) == 1, "the operands differ in element type or shape")


def _while_held(model: Model, storage: Storage) -> Values | None:
    """What the host sees of host memory, if a shut gate holds back the write that is pending."""
    if model.has_sycl or model.gate or getattr(storage, "type", None) != "host":
        return None
    writes = [each for each in storage.contents.writes if not each[0].is_done]
    return writes[0][1] if writes and work.gates([writes[0][0]], surely=True) else None
