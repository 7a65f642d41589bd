"""How the process starts and ends."""

import re
from dataclasses import dataclass
from typing import Literal

from zelit.program.model import Model
from zelit.program.step import Step, require
from zelit.trace import records

NO_POOLING = "SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR"


@dataclass(frozen=True)
class WithoutSycl(Step):
    """Makes this a program of Level Zero alone. It is the first step."""

    def check(self, model: Model) -> None:
        require(not model.entries, "WithoutSycl must be the first step")

    def apply(self, model: Model) -> None:
        model.has_sycl = False


@dataclass(frozen=True)
class SetVariable(Step):
    """Sets a variable of the process's environment."""

    SYCL = None
    name: str
    value: str

    def check(self, model: Model) -> None:
        _check_start(model)
        require(re.fullmatch(r"[A-Za-z_]\w*", self.name, re.ASCII), f"{self.name!r} is no variable")
        is_plain = re.fullmatch(r"[\w.,:;*/=+ -]*", self.value, re.ASCII)
        require(is_plain, f"a RUN line can't carry the value {self.value!r}")

    def apply(self, model: Model) -> None:
        model.variables[self.name] = self.value


@dataclass(frozen=True)
class DisablePooling(Step):
    """Turns the runtime's pools off, so that each of its allocations shows in the trace."""

    def check(self, model: Model) -> None:
        _check_start(model)

    def apply(self, model: Model) -> None:
        model.variables[NO_POOLING] = "1"


@dataclass(frozen=True)
class Account(Step):
    """Has the end of the case account for every allocation, the runtime's own too."""

    def check(self, model: Model) -> None:
        require(model.gate is None, "Account can't stand in a block")

    def apply(self, model: Model) -> None:
        model.accounts_for_all = True


@dataclass(frozen=True)
class FailAllocation(Step):
    """Has the emulated card fail the driver's Nth allocation from here on. A later step may then
    end in an error, so none of them has checks."""

    SYCL = None
    number: int = 1

    def check(self, model: Model) -> None:
        require(self.number > 0, "allocations are counted from 1")
        require(not model.is_short_of_memory, "one allocation fails in a program, and no more")
        require(model.gate is None, "FailAllocation can't stand in a block")
        require(model.other is None, "FailAllocation is for a program of one process")

    def apply(self, model: Model) -> None:
        model.features.add("emulated")
        model.expect.now(records.SHORTAGE, "A40")
        model.is_short_of_memory = True


@dataclass(frozen=True)
class Exit(Step):
    """Ends a test of the exit: with the objects released, alive, or in C++ globals."""

    objects: Literal["released", "alive", "in-globals"] = "released"

    def check(self, model: Model) -> None:
        require(model.gate is None, "Exit can't stand in a block")
        require(model.other is None, "Exit is for a program of one process")

    def apply(self, model: Model) -> None:
        model.exit, model.has_ended = self.objects, True


def _check_start(model: Model) -> None:
    require(not model.objects, "the environment is set before the program makes its first object")
