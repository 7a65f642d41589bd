"""Events, and the gates that hold work back so that it is sure to be pending."""

from dataclasses import dataclass

from zelit.program import work
from zelit.program.expectations import Absent
from zelit.program.model import Model
from zelit.program.objects import Context, Handle, Native, Owner
from zelit.program.step import Ownership, Step, require
from zelit.program.steps.modules import launched_on
from zelit.program.steps.queues import Queue
from zelit.program.steps.wrapping import check_wrap
from zelit.program.work import Work
from zelit.trace import records
from zelit.trace.records import Said


class Signal(Native):
    noun = "native event"

    def __init__(self, name: str, context: Context, owner: Owner, source: Work) -> None:
        super().__init__(name, "event", context, owner)
        self.source = source  # what signals it
        self.work.append(source)
        context.has_helpers |= owner != "runtime"

    @property
    def is_shut(self) -> bool:
        """Whether it is waiting for the host."""
        return bool(self.source.gate) and not self.source.is_done


class Done(Signal):
    """The event of a command, without SYCL. The ledger calls every one `done`."""

    noun = "command's event"


class Event(Handle):
    noun = "event"
    native: Signal


def awaitable(model: Model, name: str) -> Signal:
    """The native event under what work can be made to wait for."""
    found = model.get(name, Event, Signal)
    if isinstance(found, Event):
        return found.native
    assert isinstance(found, Signal)
    require(found.owner == "harness", f"SYCL can't wait for {name} itself: wrap it with MakeEvent")
    return found


def shut_gate(model: Model, name: str) -> Signal:
    gate = model.get(name, Signal)
    require(gate.is_shut, f"{name} is open already, or is a command's to signal")
    require(gate.source is not model.gate, f"{name} is for this block to open")
    return gate


@dataclass(frozen=True)
class CreateGate(Step):
    """Makes an event that work can wait for, and that the host is to open."""

    SYCL = None
    name: str
    context: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)

    def apply(self, model: Model) -> None:
        context = model.get(self.context, Context)
        model.add(Signal(self.name, context, "harness", Work(gate=self.name, place=context.place)))


@dataclass(frozen=True)
class CreateEvent(Step):
    """`zeEventCreate`. It is then opened like a gate, or follows one."""

    name: str
    context: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)

    def apply(self, model: Model) -> None:
        context = model.get(self.context, Context)
        model.add(Signal(self.name, context, "app", Work(gate=self.name, place=context.place)))
        model.expect.now(records.Create(self.name, "event", context.place, "app"), "S17")


@dataclass(frozen=True)
class Open(Step):
    """`zeEventHostSignal`, of a gate or a native event."""

    SYCL = None
    gate: str

    def check(self, model: Model) -> None:
        shut_gate(model, self.gate)

    def apply(self, model: Model) -> None:
        gate = model.get(self.gate, Signal)
        gate.source.is_done = True
        if not model.has_sycl:
            model.expect.now(Said(f"open {self.gate}"), "Z14")


@dataclass(frozen=True)
class Follow(Step):
    """Has the device signal a native event once a gate opens."""

    signal: str
    gate: str

    def check(self, model: Model) -> None:
        signal, gate = shut_gate(model, self.signal), model.get(self.gate, Signal)
        require(signal.made_by == "app", f"{self.signal} is a gate, which the host opens")
        require(gate.made_by == "harness", f"{self.gate} is no gate")
        require(gate.context is signal.context, "the two are in different contexts", "Z12")
        is_circular = signal.source in work.behind([gate.source], surely=False)
        require(not is_circular, f"{self.gate} waits for {self.signal}")

    def apply(self, model: Model) -> None:
        source = model.get(self.signal, Signal).source
        source.gate, source.needs = None, [model.get(self.gate, Signal).source]
        model.features.add("independent-gates")


@dataclass(frozen=True)
class MakeEvent(Step):
    """`make_event`."""

    name: str
    signal: str
    ownership: Ownership = "default"

    def check(self, model: Model) -> None:
        signal = model.get(self.signal, Signal)
        check_wrap(model, self.name, signal, self.ownership)
        require(
            self.ownership == "keep" or not signal.is_shut,
            f"the runtime could destroy {self.signal} before the host signals it",
            "S29",
        )

    def apply(self, model: Model) -> None:
        model.add(Event(self.name, model.get(self.signal, Signal), self.ownership))


@dataclass(frozen=True)
class PrintStatus(Step):
    """Shows the status of an event that a shut gate holds back, or that was waited for."""

    SYCL = None
    event: str

    def check(self, model: Model) -> None:
        source = _source(model, self.event)
        shut = work.gates([source], surely=True) - {model.gate and model.gate.gate}
        require(source.is_done or shut, f"{self.event} may be complete or not at this point")

    def apply(self, model: Model) -> None:
        is_done = _source(model, self.event).is_done
        if model.has_sycl:
            status = "complete" if is_done else "pending"
            model.expect.now(Said(f"status {self.event} {status}"), "A13")
        else:
            model.expect.now(Said(f"status done {'signalled' if is_done else 'pending'}"), "Z14")


@dataclass(frozen=True)
class Wait(Step):
    """Waits for an event, or for all the work of a queue."""

    SYCL = None
    target: str

    def check(self, model: Model) -> None:
        model.check_no_hang(self._awaited(model), f"waiting for {self.target}")

    def apply(self, model: Model) -> None:
        if isinstance(model.objects[self.target], Event):
            entered, returned = Said(f"await {self.target}"), Said(f"awaited {self.target}")
            if model.wait_for(self._awaited(model), entered, Absent(returned, "A13")):
                model.returned(returned, "A13", is_checked=True)
        else:
            model.wait_for(self._awaited(model))
            if isinstance(queue := model.objects[self.target], Handle):
                for kernel in launched_on(model, queue):
                    kernel.users = [user for user in kernel.users if user is not queue.wrapper]

    def _awaited(self, model: Model) -> list[Work]:
        if model.has_sycl and not isinstance(model.objects.get(self.target), Event):
            return model.get(self.target, Queue, Context, Event).wrapper.work
        return [_source(model, self.target)]


@dataclass(frozen=True)
class OpenWhenBlocked(Step):
    """Begins a block of steps. Another thread opens the gate once one of them is stuck, or when
    the block ends, and the order of the ledger then shows whether a call blocked."""

    SYCL = None
    gate: str

    def check(self, model: Model) -> None:
        require(model.gate is None, "one block can't stand in another")
        shut_gate(model, self.gate)

    def apply(self, model: Model) -> None:
        model.gate = model.get(self.gate, Signal).source
        model.expect.begin_block(self.gate)


@dataclass(frozen=True)
class EndBlock(Step):
    """Ends the block. In a template, `{% endcall %}` does that."""

    SYCL = None

    def check(self, model: Model) -> None:
        require(model.gate, "there is no block to end")

    def apply(self, model: Model) -> None:
        assert model.gate
        model.open_block()
        model.gate.is_done = True
        model.gate = None


def _source(model: Model, name: str) -> Work:
    return (model.get(name, Event).native if model.has_sycl else model.get(name, Done)).source
