"""Launches and copies."""

from dataclasses import dataclass
from typing import Literal

from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context
from zelit.program.step import Step, require
from zelit.program.steps import operands
from zelit.program.steps.buffers import Buffer
from zelit.program.steps.command import Command
from zelit.program.steps.memory import Allocation, check_idle, check_known
from zelit.program.steps.modules import Kernel
from zelit.program.steps.operands import Operand
from zelit.trace import records
from zelit.trace.records import wildcard

_NUMBER = wildcard("[0-9]+")


@dataclass(frozen=True)
class _Launch(Step):
    SYCL = None
    queue: str
    kernel: str
    operands: tuple[str, ...]
    scalars: tuple[int, ...] = ()
    after: str | None = None

    def _check(self, model: Model, *, waits: bool, event: str | None = None) -> None:
        command = Command(model, self.queue, self.operands, self.after, waits=waits, is_launch=True)
        source, kernel = self._kernel(model)
        operands.check_arguments(source, command.operands, self.scalars)
        operands.check_one_kind(command.operands)
        command.check(event)
        operands.check_exact(source, command.operands, self.scalars)
        require(
            model.has_sycl or not (waits and self.after), "without SYCL only Submit has `after`"
        )
        if kernel is None:
            model.get(command.context.name, Context)  # the harness builds the kernel in it
            return
        require(kernel.context is command.context, f"{self.kernel} is another context's", "Z12")
        is_built = (
            kernel.native.made_by == "runtime" or command.queue.device == kernel.context.device
        )
        require(is_built, f"{self.kernel} was built for {kernel.context.device.name}")
        first = command.operands[0]
        is_fit = first.is_tracked and (first.values.ndim, first.values.dtype.name) == (1, "int32")
        require(is_fit, f"{self.kernel} takes buffers of int32 in one dimension")

    def _apply(self, model: Model, *, waits: bool, event: str | None = None) -> None:
        command = Command(model, self.queue, self.operands, self.after, waits=waits)
        source, kernel = self._kernel(model)
        rule = command.rule(kernel)
        _expect_launch(command, source, kernel, rule)
        model.launches += 1
        values = operands.compute(source, command.operands, self.scalars)
        if kernel:
            command.submit(values, rule, kernel.native, kernel.native.parent)
            kernel.native.users += [each.view.wrapper for each in command.operands if each.view]
            kernel.native.users += [] if waits else [command.queue.wrapper]
        else:
            command.submit(values, rule)
            command.context.has_helpers = True
        command.end(event)
        if waits and command.queue.native.kind == "queue" and not command.work.records:
            model.expect.now(records.Execute(command.queue.native.name), rule)

    def _kernel(self, model: Model) -> tuple[str, Kernel | None]:
        if self.kernel not in model.objects:
            return self.kernel, None
        kernel = model.get(self.kernel, Kernel)
        return kernel.native.parent.source, kernel


@dataclass(frozen=True)
class Run(_Launch):
    """Launches a kernel or a kernel's handle, and waits for the queue. The operands are buffers,
    images or USM objects, or without SYCL allocations. `after` is an event or a gate."""

    def check(self, model: Model) -> None:
        self._check(model, waits=True)

    def apply(self, model: Model) -> None:
        self._apply(model, waits=True)


@dataclass(frozen=True)
class Submit(_Launch):
    """Launches as Run does, and doesn't wait. `event` names the launch's own event."""

    event: str | None = None

    def check(self, model: Model) -> None:
        require(model.has_sycl or self.event, "without SYCL a launch needs an `event` to wait for")
        self._check(model, waits=False, event=self.event)

    def apply(self, model: Model) -> None:
        self._apply(model, waits=False, event=self.event)


@dataclass(frozen=True)
class Copy(Step):
    """Copies between USM objects, or without SYCL between allocations. It waits, unless without
    SYCL its event is given a name."""

    SYCL = None
    queue: str
    source: str
    target: str
    after: str | None = None
    event: str | None = None

    def check(self, model: Model) -> None:
        command = self._command(model)
        require(not command.operands[0].is_tracked, "a buffer is copied with SubmitCopy")
        require(not (model.has_sycl and self.event), "with SYCL only SubmitCopy has an `event`")
        operands.check_one_kind(command.operands)
        command.check(self.event)

    def apply(self, model: Model) -> None:
        command = self._command(model)
        rule = command.rule()
        if not model.has_sycl:
            record = records.Copy(self.source, self.target, command.context.place)
            _expect(command, record, rule)
        command.submit(command.operands[0].values, rule)
        command.end(self.event)

    def _command(self, model: Model) -> Command:
        names = (self.source, self.target)
        return Command(model, self.queue, names, self.after, waits=not self.event)


@dataclass(frozen=True)
class CallKernel(Step):
    """Has numba-dpex compile a kernel and run it on an allocation."""

    kernel: Literal["affine", "fill"]
    memory: str
    scalars: tuple[int, ...]

    def check(self, model: Model) -> None:
        memory = model.get(self.memory, Allocation)
        context = model.get(memory.context.name, Context)
        model.check_no_hang(context.wrapper.work, f"work on {context.name}")
        check_idle(memory)
        check_known(memory)
        given = [Operand(self.memory, memory, None)]
        operands.check_arguments(self.kernel, given, self.scalars)
        operands.check_operands(given, context)
        operands.check_exact(self.kernel, given, self.scalars)

    def apply(self, model: Model) -> None:
        memory = model.get(self.memory, Allocation)
        values = operands.compute(self.kernel, [Operand(self.memory, memory, None)], self.scalars)
        memory.contents = work.Contents(values)
        context = memory.context
        context.has_helpers = True
        model.features.add("numba-dpex")
        model.launches += 1
        model.expect.now(records.Launch(self.kernel, context.place, context.device.name), "A02")


def _expect_launch(command: Command, source: str, kernel: Kernel | None, rule: str) -> None:
    context, commands = command.context, command.queue.native
    visitors = [
        each
        for each in command.operands
        if isinstance(each.view, Buffer) and each.view.context is not context
    ]
    # A later visitor may get its copy from a pool, and so may one to the runtime's own context.
    is_own = context.native.made_by == "app" and len(context.devices) == 1
    if visitors and is_own and not context.has_scratch:
        name, kind = records.SCRATCH + wildcard("#[0-9]+"), wildcard("[a-z]+")
        _expect(command, records.Alloc(name, kind, context.place, "runtime"), "Z04")
    if kernel and kernel.native.parent.made_by == "app":
        command.model.expect.not_next(kernel.native.parent.ended(), "S18")
    name = (kernel.native.name or f"kernel#{_NUMBER}") if kernel else source
    via = commands.name if commands.kind == "list" else None
    _expect(command, records.Launch(name, context.place, command.queue.device.name, via), rule)


def _expect(command: Command, record: records.Record, rule: str) -> None:
    if later := command.model.expect.soon(record, rule, is_deferred=command.is_deferred):
        command.work.records.append(later)
