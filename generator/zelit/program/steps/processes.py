"""A second process. The two take turns, so a program of both is still one list of steps."""

from dataclasses import dataclass
from typing import Literal

from zelit.program.model import PARENT, Model, Process
from zelit.program.objects import Context
from zelit.program.step import Step, require
from zelit.program.steps import process
from zelit.trace.records import Said


@dataclass(frozen=True)
class Fork(Step):
    """Forks the program's one child. Before the first object, each process then starts the stack
    for itself. A later child can only take PrintDrivers, and ends with `_exit`."""

    SYCL, IN_BOTH = None, True
    name: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        require(self.name != PARENT, f"{PARENT} is the name of the first process")
        require(model.other is None, "a program forks once")
        require(not model.is_short_of_memory, "after FailAllocation a program can't fork")
        require(model.gate is None, "Fork can't stand in a block")
        is_first = all(type(step).__module__ == process.__name__ for step in model.steps)
        require(is_first or model.alive(Context), "Fork comes first, or once there is a context")

    def apply(self, model: Model) -> None:
        model.other = Process(self.name, is_late=bool(model.objects))
        model.turn = PARENT


@dataclass(frozen=True)
class Turn(Step):
    """The steps from here on are those of the child, or of `"parent"`, while the other waits. Each
    has its own objects and names, and only an IPC handle is known to both."""

    SYCL, IN_BOTH = None, True
    process: str

    def check(self, model: Model) -> None:
        other = _other(model, "Turn")
        require(self.process in (model.turn, other.name), f"no process is named {self.process!r}")

    def apply(self, model: Model) -> None:
        model.switch_to(self.process)


@dataclass(frozen=True)
class Join(Step):
    """The child ends, and the parent goes on once it has exited. Without this step the child ends
    just before its parent."""

    SYCL, IN_BOTH = None, True

    def check(self, model: Model) -> None:
        _other(model, "Join")

    def apply(self, model: Model) -> None:
        model.switch_to(PARENT)
        model.turn = None


@dataclass(frozen=True)
class PrintDrivers(Step):
    """Starts Level Zero again in a late child, which must find each of its parent's GPUs once. The
    ledger also records whether its drivers are new, which no rule decides."""

    SYCL, IN_LATE_CHILD = None, True
    call: Literal["zeInit", "zeInitDrivers"] = "zeInitDrivers"

    def check(self, model: Model) -> None:
        require(model.process.is_late, "this is for a child that was forked after the first object")

    def apply(self, model: Model) -> None:
        model.expect.now(Said(f"gpus {self.call} missing=0 repeated=0"), "Z23")


def _other(model: Model, step: str) -> Process:
    require(model.turn and model.other, f"{step} needs a child: use Fork first")
    require(model.gate is None, f"{step} can't stand in a block")
    assert model.other
    return model.other
