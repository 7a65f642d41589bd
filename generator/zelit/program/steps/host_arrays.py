"""Ordinary host memory, which can be prepared for copies."""

from dataclasses import dataclass

from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Storage
from zelit.program.step import Step, require
from zelit.program.steps import operands
from zelit.program.steps.memory import check_alike, check_shape
from zelit.program.steps.queues import submitter
from zelit.program.work import Contents
from zelit.trace.records import Said


class Array(Storage):
    noun = "host array"
    type = "heap"
    is_prepared = False


@dataclass(frozen=True)
class HostArray(Step):
    """Takes ordinary host memory for `count` of `int32`, which hold `start`, `start + 1` and so on
    between guard bytes."""

    SYCL = None
    name: str
    context: str
    count: int = 12
    start: int = 1

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        check_shape((self.count,))

    def apply(self, model: Model) -> None:
        context, values = model.get(self.context, Context), work.ramp(self.start, (self.count,))
        model.add(Array(self.name, "memory", context, Contents(values))).owner = "harness"
        context.has_helpers = True


@dataclass(frozen=True)
class Prepare(Step):
    """`prepare_for_device_copy`, or without SYCL `zexDriverImportExternalPointer`."""

    SYCL = None
    array: str

    def check(self, model: Model) -> None:
        require(not model.get(self.array, Array).is_prepared, f"{self.array} is prepared already")

    def apply(self, model: Model) -> None:
        model.get(self.array, Array).is_prepared = True
        model.features.add("host-import")
        model.expect.now(Said(f"imported {self.array} in full"), "A50")


@dataclass(frozen=True)
class Unprepare(Step):
    """`release_from_device_copy`, or without SYCL `zexDriverReleaseImportedPointer`."""

    SYCL = None
    array: str

    def check(self, model: Model) -> None:
        require(model.get(self.array, Array).is_prepared, f"{self.array} is not prepared")

    def apply(self, model: Model) -> None:
        model.get(self.array, Array).is_prepared = False
        model.expect.now(Said(f"imported {self.array} nowhere"), "A50")


@dataclass(frozen=True)
class Rewrite(Step):
    """Has the host write `start`, `start + 1` and so on to a host array. One that isn't prepared
    gets new pages first, as when its address is allocated again."""

    SYCL = None
    array: str
    start: int

    def check(self, model: Model) -> None:
        model.get(self.array, Array)

    def apply(self, model: Model) -> None:
        array = model.get(self.array, Array)
        array.contents = Contents(work.ramp(self.start, (array.count,)))


@dataclass(frozen=True)
class CopyArray(Step):
    """Copies a host array to a USM object or back, and waits. Without SYCL the other side is an
    allocation."""

    SYCL = None
    queue: str
    source: str
    target: str

    def check(self, model: Model) -> None:
        queue = submitter(model, self.queue)
        array, other = self._sides(model)
        require(not other.is_tracked, f"{other.name} is a buffer or an image")
        operands.check_operands([other], queue)
        check_alike(array.contents.values, other.values)
        model.check_no_hang([*queue.wrapper.work, *queue.native.work], f"work on {self.queue}")

    def apply(self, model: Model) -> None:
        array, other = self._sides(model)
        source, target = (array, other.storage)[:: 1 if array.name == self.source else -1]
        target.contents = Contents(source.contents.values, "E40" if model.has_sycl else "A50")
        if model.has_sycl:
            model.wait_for(submitter(model, self.queue).wrapper.work)

    def _sides(self, model: Model) -> tuple[Array, operands.Operand]:
        is_source = isinstance(model.objects.get(self.source), Array)
        array, other = (self.source, self.target) if is_source else (self.target, self.source)
        return model.get(array, Array), operands.operands(model, [other])[0]
