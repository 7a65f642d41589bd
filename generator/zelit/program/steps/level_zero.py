"""What only a program without SYCL does with memory and devices."""

import copy
from dataclasses import dataclass
from typing import Literal

from zelit.harness.large import SIZE
from zelit.harness.layout import Layout
from zelit.program.model import Model
from zelit.program.objects import Context, Object
from zelit.program.step import Step, require
from zelit.program.steps.large import Large
from zelit.program.steps.memory import Allocation
from zelit.trace import records
from zelit.trace.records import Said

_HEAP_BYTES = 64
_VALIDATION = "ZE_ENABLE_PARAMETER_VALIDATION"


class Heap(Object):
    noun = "heap block"


@dataclass(frozen=True)
class OnDevice(Step):
    """Names the same native context as another of its devices works in it."""

    SYCL = False
    name: str
    context: str
    device: int

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        model.check_device(self.device)

    def apply(self, model: Model) -> None:
        other = copy.copy(model.get(self.context, Context))
        other.name, other.context, other.device = self.name, other, model.use_device(self.device)
        other.devices = [other.device]
        model.add(other)


@dataclass(frozen=True)
class MakeResident(Step):
    """`zeContextMakeMemoryResident`, after which this device can reach its peer's memory."""

    SYCL = False
    context: str
    memory: str

    def check(self, model: Model) -> None:
        context, memory = model.get(self.context, Context), model.get(self.memory, Allocation)
        require(memory.context.native is context.native, "it is another context's memory", "Z04")

    def apply(self, model: Model) -> None:
        context, memory = model.get(self.context, Context), model.get(self.memory, Allocation)
        if memory.device and memory.device != context.device:
            context.peers.add((context.device, memory.device))
            model.features.add("peer-access")


@dataclass(frozen=True)
class TryAlloc(Step):
    """Asks for memory that may be refused, and frees it if it isn't. An alignment that is no power
    of two needs the validation layer, to which a driver may leave it."""

    SYCL = False
    name: str
    context: str
    kind: Literal["host", "shared", "device"]
    size: int
    alignment: int

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        require(min(self.size, self.alignment) >= 0, "a size and an alignment are not negative")
        if self._is_crooked:
            require(self.size, "with two bad arguments, either may be the one that is refused")
            require(model.variables.get(_VALIDATION) == "1", f"this needs {_VALIDATION}=1")

    def apply(self, model: Model) -> None:
        model.features.add(f"{self.kind}-usm")
        if not self.size or self._is_crooked:
            result = f"ZE_RESULT_ERROR_UNSUPPORTED_{'ALIGNMENT' if self.size else 'SIZE'}"
            model.expect.now(records.Refuse(f"zeMemAlloc{self.kind.title()}", result), "Z06")
            return
        place = model.get(self.context, Context).place
        model.expect.now(records.Alloc(self.name, self.kind, place, "app", self.size), "Z06")
        model.expect.now(Said(f"granted {self.name} aligned"), "Z06")

    @property
    def _is_crooked(self) -> bool:
        return self.alignment.bit_count() > 1


@dataclass(frozen=True)
class AllocHeap(Step):
    """Takes ordinary host memory, of which Level Zero knows nothing."""

    SYCL = False
    name: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)

    def apply(self, model: Model) -> None:
        model.add(Heap(self.name))


@dataclass(frozen=True)
class _Query(Step):
    SYCL = False
    context: str
    memory: str
    at: tuple[int, ...] = (0,)

    def check(self, model: Model) -> None:
        model.get(self.context, Context)
        memory = model.get(self.memory, Allocation, Large, Heap)
        size = SIZE if isinstance(memory, Large) else _HEAP_BYTES
        if isinstance(memory, Allocation):
            size = Layout.around(memory.contents.values).size
        is_inside = self.at and all(-size <= at < size for at in self.at)
        require(is_inside, f"`at` needs one byte or more of the {size} that {self.memory} has")

    def _own(self, model: Model) -> Allocation | Large | None:
        """The allocation, if it is one of the context's."""
        memory, context = model.objects[self.memory], model.get(self.context, Context)
        if isinstance(memory, Allocation | Large) and memory.context.native is context.native:
            return memory
        return None


@dataclass(frozen=True)
class PrintType(_Query):
    """Shows what `zeMemGetAllocProperties` says of the bytes `at`. A negative one counts from
    the end."""

    def apply(self, model: Model) -> None:
        context, memory = model.get(self.context, Context), self._own(model)
        answer = memory.type if memory else "unknown"
        if memory and memory.device == context.device:
            answer += f" on={context.device.name}"
        for at in self.at:
            line = f"type {self.memory} at={at} in={context.place} is {answer}"
            model.expect.now(Said(line), "Z07")


@dataclass(frozen=True)
class PrintRange(_Query):
    """Shows what `zeMemGetAddressRange` says of the bytes `at`."""

    def check(self, model: Model) -> None:
        super().check(model)
        is_defined = self._own(model) or isinstance(model.objects[self.memory], Heap)
        require(is_defined, f"{self.memory} belongs to another context", "Z04")

    def apply(self, model: Model) -> None:
        for at in self.at:
            whole = Said(f"range {self.memory} at={at} base=+0 whole")
            refused = records.Refuse("zeMemGetAddressRange")
            model.expect.now(whole if self._own(model) else refused, "Z08")
