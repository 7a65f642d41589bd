"""USM through dpctl: what it allocates, and native memory that it is shown."""

from dataclasses import dataclass
from typing import Literal

from zelit.harness.layout import Layout
from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Lifetime, View
from zelit.program.step import Step, require
from zelit.program.steps.memory import Allocation, check_idle, check_known, check_shape
from zelit.program.steps.queues import submitter
from zelit.program.work import Contents
from zelit.trace import records


class Usm(View):
    noun = "USM object"
    LIFETIME = Lifetime(transfer="A07", keep="A07")
    native: Allocation


@dataclass(frozen=True)
class UsmAlloc(Step):
    """Has dpctl allocate `count` of `int32` through a queue. The case then ends with accounts."""

    name: str
    queue: str
    kind: Literal["host", "shared", "device"] = "device"
    count: int = 12
    start: int = 1

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.check_no_hang(submitter(model, self.queue).wrapper.work, f"filling {self.name}")
        check_shape((self.count,))

    def apply(self, model: Model) -> None:
        queue = submitter(model, self.queue)
        context, contents = queue.context, Contents(work.ramp(self.start, (self.count,)))
        memory = Allocation(self.name, "memory", context, contents, "runtime")
        memory.type, memory.device = self.kind, None if self.kind == "host" else queue.device
        memory.carriers.append(queue.wrapper)
        model.add(Usm(self.name, memory, None, queue.wrapper))
        context.has_helpers = context.has_scratch = model.accounts_for_all = True
        model.features.add(f"{self.kind}-usm")
        device = memory.device.name if memory.device else None
        record = records.Usm(self.name, self.kind, context.place, device, records.SCRATCH)
        model.expect.now(record, "A07")


@dataclass(frozen=True)
class Import(Step):
    """Shows dpctl an allocation, with its context's queue or with the context itself."""

    name: str
    memory: str
    through: Literal["queue", "context"] = "queue"

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        memory = model.get(self.memory, Allocation)
        model.get(memory.context.name, Context)
        check_idle(memory)
        check_known(memory)
        require(memory.device in (None, *memory.context.devices), "it is another device's memory")
        values = memory.contents.values
        require((values.ndim, values.dtype.name) == (1, "int32"), "USM is int32 in one dimension")

    def apply(self, model: Model) -> None:
        memory = model.get(self.memory, Allocation)
        memory.carriers += [memory.context.wrapper] * (self.through == "queue")
        model.add(Usm(self.name, memory, "keep"))
        memory.context.has_helpers = True
        size = Layout.around(memory.contents.values).size
        line = f"import {self.name} {memory.type} bytes={size} pointer=same"
        model.expect.now(records.Said(line), "A07")
