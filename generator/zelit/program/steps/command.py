"""What launches, copies, fills and host tasks have in common."""

from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Native
from zelit.program.step import require
from zelit.program.steps import operands
from zelit.program.steps.buffers import visit
from zelit.program.steps.events import Done, Event, Signal, awaitable
from zelit.program.steps.mapped import Mapped
from zelit.program.steps.memory import Allocation
from zelit.program.steps.modules import Kernel
from zelit.program.steps.queues import Queue, is_in_order, submitter
from zelit.program.work import Work

_OF_DATA = {"S22", "S24", "A05", "Z05", "Z14", "E30"}  # these say more of the data than A02 does


def check_none_deferred(model: Model) -> None:
    """For a step whose lines must come within its own call, and with no other launch among them."""
    submitted = work.pending(each for native in model.natives for each in native.work)
    require(model.gate is None, "this step can't stand in a block")
    require(not any(each.is_deferred for each in submitted), "the runtime may have put work off")


class Command:
    """One piece of work, with the objects that it names. Its last operand is the one it writes."""

    def __init__(
        self,
        model: Model,
        queue: str,
        names: tuple[str, ...],
        after: str | None,
        *,
        waits: bool,
        on_host: bool = False,
        is_launch: bool = False,
    ) -> None:
        self.model = model
        self.waits = waits
        self.is_launch = is_launch
        self.queue = submitter(model, queue)
        self.context = self.queue.context
        self.operands = operands.operands(model, names)
        require(names, "there are no operands")
        self.after = awaitable(model, after) if after else None
        self.is_after_made = isinstance(model.objects.get(after or ""), Event)
        needs = [each for operand in self.operands for each in operand.storage.contents.writers]
        # Work on other rows of the same buffer may run beside it, for all that SYCL says.
        is_whole = all(operand.rows == slice(None) for operand in self.operands)
        nearby = [each for operand in self.operands for each in operand.storage.in_the_way]
        self.work = Work(
            needs=[*needs * is_whole, *([self.after.source] if self.after else [])],
            may_need=work.pending([*nearby, *self.queue.wrapper.work, *self._shared_work]),
            place=self.context.place,
            on_host=on_host,
        )

    @property
    def _shared_work(self) -> list[Work]:
        return self.queue.native.work if isinstance(self.queue, Queue) else []

    @property
    def is_deferred(self) -> bool:
        """Whether it may reach the driver only after the call has returned. The runtime moves data
        between contexts, and waits for another context's work, in host tasks."""
        earlier = work.behind(self.work.needs + self.work.may_need, surely=False)
        if self.work.on_host or any(e.is_deferred or e.place != self.work.place for e in earlier):
            return True
        is_after_another = self.after is not None and self.after.context is not self.context
        return self.model.has_sycl and not self.waits and (self.is_travelling or is_after_another)

    @property
    def is_travelling(self) -> bool:
        """Whether an operand is used in another context than its own, or has been."""
        storages = [operand.storage for operand in self.operands]
        return any(each.visited or each.context.place != self.context.place for each in storages)

    def check(self, event: str | None) -> None:
        awaited = list(work.behind([self.after.source], surely=True)) if self.after else []
        awaited += self.queue.wrapper.work * is_in_order(self.queue)
        operands.check_operands(self.operands, self.queue, awaited)
        for operand in self.operands:
            if isinstance(operand.storage, Mapped):
                require(self.is_launch, f"only kernels and Print take {operand.name}")
                operand.storage.check_use(self.model, writes=operand is self.operands[-1])
        if event:
            self.model.check_name(event)
        if self.model.has_sycl and self.waits and not self.operands[0].is_tracked:
            require(not self.after, "work on USM that waits takes no `after`: use Submit")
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
            "E30": any(each.contents.rule == "E30" for each in storages),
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
        self.work.is_deferred = self.is_deferred or bool(self.work.records)
        target.storage.contents.write(values, self.work, target.rows)
        target.storage.contents.rule = rule if rule in _OF_DATA else "A02"
        if target.view:
            target.view.wrapper.work.append(self.work)
        self.queue.wrapper.work.append(self.work)
        for operand in self.operands:
            operand.storage.work.append(self.work)
            if operand.view and operand.is_tracked:
                visit(operand.view, self.queue)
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
