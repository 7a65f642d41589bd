"""Calls that the runtime must refuse. A refusal transfers nothing."""

from dataclasses import dataclass
from typing import Literal

from zelit.program.expectations import Absent
from zelit.program.model import Model
from zelit.program.objects import Context, Handle, Native, View
from zelit.program.step import Ownership, Step, require
from zelit.program.steps.memory import Allocation
from zelit.program.steps.queues import Commands
from zelit.trace.records import Said


@dataclass(frozen=True)
class RefuseBuffer(Step):
    """Gives `make_buffer` a pointer into an allocation, a copy of it on the heap, or an allocation
    on a device that the context doesn't have."""

    memory: str
    pointer: Literal["interior", "heap", "other-device"]
    ownership: Ownership = "default"

    def check(self, model: Model) -> None:
        memory = _unwrapped(model, model.get(self.memory, Allocation))
        if self.pointer == "other-device":
            assert isinstance(memory, Allocation)
            is_foreign = memory.device not in (None, *memory.context.devices)
            require(is_foreign, f"{self.memory} is on no other device")

    def apply(self, model: Model) -> None:
        memory = model.get(self.memory, Allocation)
        memory.rule = memory.contents.rule = "A04"
        model.expect.now(_threw("make_buffer"), "A04", absent=[Absent(memory.ended(), "A04")])


@dataclass(frozen=True)
class RefuseQueue(Step):
    """Gives `make_queue` the property `compute_index`, or adapter v2 a command queue."""

    commands: str
    cause: Literal["compute-index", "command-queue-on-v2"]
    ownership: Ownership = "default"

    def check(self, model: Model) -> None:
        commands = _unwrapped(model, model.get(self.commands, Commands))
        is_refused = self.cause == "compute-index" or commands.kind == "queue"
        require(is_refused, f"{self.commands} is no command queue")

    def apply(self, model: Model) -> None:
        model.get(self.commands, Commands).rule = "A04"
        if self.cause == "compute-index":
            model.expect.now(_threw("make_queue"), "S15")
        else:
            model.features.add("v2")
            model.expect.now(_threw("make_queue"), "S16", "A04")


@dataclass(frozen=True)
class RefuseDevice(Step):
    """Gives `make_device` the handle of another native object."""

    native: str

    def check(self, model: Model) -> None:
        _unwrapped(model, model.get(self.native, Native))

    def apply(self, model: Model) -> None:
        model.get(self.native, Native).rule = "A04"
        model.expect.now(_threw("make_device"), "S12")


@dataclass(frozen=True)
class RefuseOpenclNative(Step):
    """Asks a handle, or the first `"device"` or its `"platform"`, for its OpenCL handle."""

    source: str

    def check(self, model: Model) -> None:
        self._noun(model)

    def apply(self, model: Model) -> None:
        model.expect.now(_threw(f"opencl_{self._noun(model)}", "backend_mismatch"), "S06")

    def _noun(self, model: Model) -> str:
        if self.source in ("platform", "device") and self.source not in model.objects:
            return self.source
        source = model.get(self.source, Handle)
        require(not isinstance(source, View), f"get_native doesn't take {self.source}", "S09")
        require(source.HAS_NATIVE, f"get_native doesn't take {self.source}")
        return source.noun


def _unwrapped(model: Model, native: Native) -> Native:
    model.get(native.context.name, Context)
    is_free = native.owner == "app" and not native.wrappers
    require(is_free, f"{native.name} is wrapped, or is not the application's")
    return native


def _threw(call: str, code: str = "") -> Said:
    return Said(f"threw {call} errc={code}")
