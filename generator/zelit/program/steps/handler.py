"""Work that needs no kernel: a handler's fills, copies and host tasks, and the host's own writes.

The ledger has no line for any of these, so they show in the data.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from zelit.program import work
from zelit.program.model import Model
from zelit.program.step import Step, require
from zelit.program.steps import operands
from zelit.program.steps.buffers import Buffer
from zelit.program.steps.command import Command
from zelit.program.steps.memory import Allocation, check_in_no_graph
from zelit.program.steps.operands import Operand
from zelit.program.steps.queues import is_in_order
from zelit.program.work import Work


@dataclass(frozen=True)
class SubmitFill(Step):
    """`handler::fill` of a buffer or its rows, with a ranged accessor. It doesn't wait."""

    queue: str
    target: str
    value: int
    after: str | None = None
    event: str | None = None

    def check(self, model: Model) -> None:
        command = self._command(model)
        _check_buffer(command.operands[0], self.value)
        command.check(self.event)

    def apply(self, model: Model) -> None:
        command = self._command(model)
        command.submit(np.full_like(command.operands[0].values, self.value), command.rule())
        command.end(self.event)

    def _command(self, model: Model) -> Command:
        return Command(model, self.queue, (self.target,), self.after, waits=False)


@dataclass(frozen=True)
class SubmitCopy(Step):
    """`handler::copy` between buffers, their rows and USM objects. It doesn't wait. USM that is
    copied to or from a buffer must be host or shared memory."""

    queue: str
    source: str
    target: str
    after: str | None = None
    event: str | None = None

    def check(self, model: Model) -> None:
        command = self._command(model)
        _check_flat(*command.operands)
        if any(each.is_tracked for each in command.operands):
            _check_on_host(*command.operands)
        elif is_in_order(command.queue):  # Intel's driver may copy on the CPU, inside the call
            model.check_no_hang(command.queue.wrapper.work, f"a copy on {self.queue}")
        command.check(self.event)

    def apply(self, model: Model) -> None:
        command = self._command(model)
        command.submit(command.operands[0].values, command.rule())
        command.end(self.event)

    def _command(self, model: Model) -> Command:
        return Command(model, self.queue, (self.source, self.target), self.after, waits=False)


@dataclass(frozen=True)
class SubmitHostTask(Step):
    """Does in a host task what the kernel would do, and doesn't wait. The operands are buffers,
    their rows, or USM objects that the host can reach."""

    queue: str
    kernel: Literal["affine", "fill", "copy"]
    operands: tuple[str, ...]
    scalars: tuple[int, ...] = ()
    after: str | None = None
    event: str | None = None

    def check(self, model: Model) -> None:
        command = self._command(model)
        _check_flat(*command.operands)
        _check_on_host(*command.operands)
        operands.check_arguments(self.kernel, command.operands, self.scalars)
        command.check(self.event)

    def apply(self, model: Model) -> None:
        command = self._command(model)
        values = operands.compute(self.kernel, command.operands, self.scalars)
        command.submit(values, command.rule())
        command.end(self.event)

    def _command(self, model: Model) -> Command:
        return Command(model, self.queue, self.operands, self.after, waits=False, on_host=True)


@dataclass(frozen=True)
class Write(Step):
    """Writes `start`, `start + 1` and so on to a buffer or its rows, through a host accessor."""

    target: str
    start: int

    def check(self, model: Model) -> None:
        (target,) = operands.operands(model, [self.target])
        _check_buffer(target, self.start)
        assert target.view
        check_in_no_graph(target.view)
        model.check_no_hang(target.storage.in_the_way, f"writing {self.target}")

    def apply(self, model: Model) -> None:
        (target,) = operands.operands(model, [self.target])
        assert target.view
        if target.rows == slice(None):  # a part needn't wait for work on the other rows
            model.wait_for(target.storage.work)
        target.view.context.has_scratch = True  # for a mapping
        write = Work(is_done=True)
        contents = target.storage.contents
        contents.write(work.ramp(self.start, target.values.shape), write, target.rows)
        target.view.wrapper.work.append(write)


def _check_buffer(target: Operand, number: int) -> None:
    require(isinstance(target.view, Buffer), f"{target.name} is neither a buffer nor rows of one")
    _check_flat(target)
    require(abs(number) < 2**31, "a value must fit in an int32")


def _check_flat(*given: Operand) -> None:
    for each in given:
        is_flat = (each.values.ndim, each.values.dtype.name) == (1, "int32")
        require(is_flat, f"this step takes int32 in one dimension, which {each.name} is not")


def _check_on_host(*given: Operand) -> None:
    for each in given:
        is_far = isinstance(each.storage, Allocation) and each.storage.type == "device"
        require(each.is_tracked or not is_far, f"{each.name} is out of the host's reach")
