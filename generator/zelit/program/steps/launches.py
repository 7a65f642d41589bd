"""Launches and copies."""

from dataclasses import dataclass
from typing import Literal

from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Native
from zelit.program.step import Step, require
from zelit.program.steps import operands
from zelit.program.steps.buffers import Buffer, visit
from zelit.program.steps.events import Done, Event, Signal, awaitable
from zelit.program.steps.memory import Allocation, check_idle, check_known
from zelit.program.steps.modules import Kernel
from zelit.program.steps.operands import Operand
from zelit.program.steps.queues import Queue, submitter
from zelit.program.work import Work
from zelit.trace import records
from zelit.trace.records import wildcard

_NUMBER = wildcard("[0-9]+")
_OF_DATA = {"S22", "S24", "A05", "Z05", "Z14"}  # these say more of the data than A02 does


class _Command:
    """A launch or a copy, with the objects that it names. Its last operand is the one it writes."""

    def __init__(
        self, model: Model, queue: str, names: tuple[str, ...], after: str | None, *, waits: bool
    ) -> None:
        self.model = model
        self.waits = waits
        self.queue = submitter(model, queue)
        self.context = self.queue.context
        self.operands = operands.operands(model, names)
        require(names, "there are no operands")
        self.after = awaitable(model, after) if after else None
        self.is_after_made = isinstance(model.objects.get(after or ""), Event)
        needs = [each for operand in self.operands for each in operand.storage.contents.writers]
        # Work on other rows of the same buffer may run beside it, for all that SYCL says.
        is_whole = all(operand.rows == slice(None) for operand in self.operands)
        nearby = [each for operand in self.operands for each in operand.storage.work]
        self.work = Work(
            needs=[*needs * is_whole, *([self.after.source] if self.after else [])],
            may_need=work.pending([*nearby, *self.queue.wrapper.work, *self._shared_work]),
            place=self.context.place,
        )

    @property
    def _shared_work(self) -> list[Work]:
        return self.queue.native.work if isinstance(self.queue, Queue) else []

    @property
    def is_deferred(self) -> bool:
        """Whether it may reach the driver only after the call has returned. The runtime moves data
        between contexts, and waits for another context's work, in host tasks."""
        earlier = work.behind(self.work.needs + self.work.may_need, surely=False)
        if any(each.records or each.place != self.work.place for each in earlier):
            return True
        is_after_another = self.after is not None and self.after.context is not self.context
        return self.model.has_sycl and not self.waits and (self.is_travelling or is_after_another)

    @property
    def is_travelling(self) -> bool:
        """Whether an operand is used in another context than its own, or has been."""
        storages = [operand.storage for operand in self.operands]
        return any(each.visited or each.context.place != self.context.place for each in storages)

    def check(self, event: str | None) -> None:
        operands.check_operands(self.operands, self.queue)
        if event:
            self.model.check_name(event)
        if self.model.has_sycl and not self.operands[0].is_tracked:
            require(
                self.waits and not self.after, "the harness runs work on USM at once, and waits"
            )
        if self.after and not self.model.has_sycl:
            is_near = self.after.context.native is self.context.native
            require(is_near, f"{self.after.name} is another context's", "Z12")
        if self.waits or self.is_deferred:
            self.model.check_no_hang([self.work], f"work on {self.queue.name}")

    def rule(self, kernel: Kernel | None = None) -> str:
        """What the command is a test of."""
        storages = [operand.storage for operand in self.operands]
        is_gated = bool(work.gates([self.work], surely=True))
        devices = {self.queue.device, *self.context.devices, *(s.context.device for s in storages)}
        is_made = isinstance(self.queue, Queue) and self.queue.wrapper.ownership is not None
        is_host = all(isinstance(each, Allocation) and each.type == "host" for each in storages)
        is_pointer = not self.operands[0].is_tracked
        tests = {
            "Z14": is_gated and not self.model.has_sycl,
            "S15": is_made and not kernel,
            "Z05": is_pointer and is_host and (len(devices) > 1 or not self.model.has_sycl),
            "A05": len(self.context.devices) > 1 or (is_pointer and len(devices) > 1),
            "S22": self.is_travelling,
            "S24": any(each.contents.rule == "S24" for each in storages),
            "A13": self.is_after_made,
            "S20": kernel is not None and kernel.wrapper.ownership is not None,
        }
        return next((rule for rule, is_tested in tests.items() if is_tested), "A02")

    def submit(self, values: work.Values, rule: str, *used: Native) -> None:
        target = self.operands[-1]
        target.storage.contents.write(values, self.work, target.rows)
        target.storage.contents.rule = rule if rule in _OF_DATA else "A02"
        if target.view:
            target.view.wrapper.work.append(self.work)
        self.queue.wrapper.work.append(self.work)
        for operand in self.operands:
            operand.storage.work.append(self.work)
            if operand.view and operand.is_tracked:
                visit(operand.view, self.context)
        queue = self.queue.native if isinstance(self.queue, Queue) else None
        for native in (queue, self.after, *used):
            if native:
                native.work.append(self.work)

    def end(self, event: str | None) -> None:
        model = self.model
        if self.waits:
            # With SYCL the harness waits for the queue, and without it for the one command.
            model.wait_for(self.queue.wrapper.work if model.has_sycl else [self.work])
        elif model.has_sycl and not model.gate and work.gates([self.work], surely=False):
            model.features.add("async-submit")
        if event and model.has_sycl:
            model.add(Event(event, Signal("", self.context, "runtime", self.work), None))
        elif event:
            model.add(Done(event, self.context, "harness", self.work))


@dataclass(frozen=True)
class _Launch(Step):
    SYCL = None
    queue: str
    kernel: str
    operands: tuple[str, ...]
    scalars: tuple[int, ...] = ()
    after: str | None = None

    def _check(self, model: Model, *, waits: bool, event: str | None = None) -> None:
        command = _Command(model, self.queue, self.operands, self.after, waits=waits)
        source, kernel = self._kernel(model)
        operands.check_arguments(source, command.operands, self.scalars)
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
        command = _Command(model, self.queue, self.operands, self.after, waits=waits)
        source, kernel = self._kernel(model)
        rule = command.rule(kernel)
        _expect_launch(command, source, kernel, rule)
        model.launches += 1
        values = operands.compute(source, command.operands, self.scalars)
        if kernel:
            command.submit(values, rule, kernel.native, kernel.native.parent)
            kernel.native.users += [each.view.wrapper for each in command.operands if each.view]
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
    """Copies between USM objects, or without SYCL between allocations. It waits, unless its event
    is given a name."""

    SYCL = None
    queue: str
    source: str
    target: str
    after: str | None = None
    event: str | None = None

    def check(self, model: Model) -> None:
        command = self._command(model)
        require(not command.operands[0].is_tracked, "a buffer is copied with the kernel `copy`")
        command.check(self.event)

    def apply(self, model: Model) -> None:
        command = self._command(model)
        rule = command.rule()
        if not model.has_sycl:
            record = records.Copy(self.source, self.target, command.context.place)
            _expect(command, record, rule)
        command.submit(command.operands[0].values, rule)
        command.end(self.event)

    def _command(self, model: Model) -> _Command:
        names = (self.source, self.target)
        return _Command(model, self.queue, names, self.after, waits=not self.event)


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


def _expect_launch(command: _Command, source: str, kernel: Kernel | None, rule: str) -> None:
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


def _expect(command: _Command, record: records.Record, rule: str) -> None:
    if later := command.model.expect.soon(record, rule, is_deferred=command.is_deferred):
        command.work.records.append(later)
