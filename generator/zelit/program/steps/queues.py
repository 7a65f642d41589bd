"""Queues: native command queues and immediate lists, and SYCL's queues over them."""

from dataclasses import dataclass
from typing import Literal, Self

from zelit.program.model import Model
from zelit.program.objects import Context, Device, Handle, Native
from zelit.program.step import Ownership, Step, require
from zelit.program.steps.wrapping import check_wrap
from zelit.trace import records

KINDS = {"command-queue": "queue", "immediate-list": "list"}  # in the ledger's words

Properties = tuple[Literal["in-order", "profiling"], ...]


class Commands(Native):
    noun = "native queue"
    device: Device


class Queue(Handle):
    noun = "queue"
    native: Commands
    properties: Properties = ()

    @classmethod
    def of_the_runtime(cls, name: str, context: Context, device: Device) -> Self:
        commands = Commands("", records.wildcard("queue|list"), context, "runtime")
        commands.device = device
        return cls(name, commands, None)

    @property
    def device(self) -> Device:
        return self.native.device


def submitter(model: Model, name: str) -> Context | Queue:
    """A queue, or a context for its own."""
    found = model.get(name, Queue, Context)
    assert isinstance(found, Context | Queue)
    return found


def is_in_order(queue: Context | Queue) -> bool:
    return isinstance(queue, Queue) and "in-order" in queue.properties


@dataclass(frozen=True)
class CreateQueue(Step):
    """`zeCommandListCreateImmediate`, in order, or `zeCommandQueueCreate`."""

    name: str
    context: str
    kind: Literal["immediate-list", "command-queue"] = "immediate-list"
    device: int | None = None

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        _device(model.get(self.context, Context), self.device)

    def apply(self, model: Model) -> None:
        context = model.get(self.context, Context)
        commands = model.add(Commands(self.name, KINDS[self.kind], context))
        commands.device = _device(context, self.device)
        rule = "S16" if self.kind == "immediate-list" else "S15"
        model.expect.now(records.Create(self.name, commands.kind, context.place, "app"), rule)


@dataclass(frozen=True)
class MakeQueue(Step):
    """`make_queue`, on the device of the native queue. A command queue needs adapter v1."""

    name: str
    commands: str
    ownership: Ownership = "default"
    properties: Properties = ()

    def check(self, model: Model) -> None:
        check_wrap(model, self.name, model.get(self.commands, Commands), self.ownership)

    def apply(self, model: Model) -> None:
        queue = model.add(Queue(self.name, model.get(self.commands, Commands), self.ownership))
        queue.properties = self.properties
        if queue.native.kind == "queue":
            model.features.add("v1")  # as RefuseQueue shows, v2 takes no command queue


@dataclass(frozen=True)
class NewQueue(Step):
    """Has the runtime make a queue."""

    name: str
    context: str
    properties: Properties = ()
    device: int | None = None

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        _device(model.get(self.context, Context), self.device)

    def apply(self, model: Model) -> None:
        context = model.get(self.context, Context)
        queue = model.add(Queue.of_the_runtime(self.name, context, _device(context, self.device)))
        queue.properties = self.properties


@dataclass(frozen=True)
class DescribeQueue(Step):
    """Shows the device and the properties that SYCL says a queue has."""

    queue: str

    def check(self, model: Model) -> None:
        model.get(self.queue, Queue)

    def apply(self, model: Model) -> None:
        queue = model.get(self.queue, Queue)
        properties = "+".join(sorted(set(queue.properties)))
        line = f"queue {queue.name} properties=[{properties}] on={queue.device.name}"
        model.expect.now(
            records.Said(line), "S15" if queue.device == queue.context.device else "S14"
        )


def _device(context: Context, index: int | None) -> Device:
    device = context.device if index is None else Device(index)
    require(device in context.devices, f"{context.name} doesn't have {device.name}")
    return device
