"""Queues that keep the event of each launch, and the times of those launches."""

from dataclasses import dataclass
from typing import Literal

from zelit.program import work
from zelit.program.expectations import Absent, Weight
from zelit.program.model import Model
from zelit.program.objects import Context, Object
from zelit.program.step import Step, require
from zelit.program.steps import operands
from zelit.program.steps.usm import Usm
from zelit.program.work import Work
from zelit.trace import records
from zelit.trace.records import Said

MAX_LAUNCHES = 10_000

_ANY_TIMESTAMP, _ANY_WAIT = records.Timestamp("ze"), records.Wait("ze")


class Timer(Object):
    noun = "timed queue"

    def __init__(self, name: str, context: Context, is_profiled: bool) -> None:
        super().__init__(name)
        self.context = context
        self.is_profiled = is_profiled
        self.rule = "A09" if is_profiled else "A10"
        self.launches = 0
        self.work: list[Work] = []

    @property
    def absent(self) -> list[Absent]:
        return [] if self.is_profiled else [Absent(_ANY_TIMESTAMP, self.rule)]


@dataclass(frozen=True)
class TimedQueue(Step):
    """Makes a queue that keeps its events. The ledger then shows waits and timestamp queries."""

    name: str
    context: str
    in_order: bool = True
    profiling: bool = True

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        require(not model.alive(Timer), "the ledger can't tell two timed queues' calls apart")

    def apply(self, model: Model) -> None:
        timer = model.add(Timer(self.name, model.get(self.context, Context), self.profiling))
        timer.context.has_helpers = True
        for absent in timer.absent:
            model.expect.not_next(*absent)


@dataclass(frozen=True)
class TimedLaunches(Step):
    """Launches `affine` on a USM object `count` times, with `scale` and the numbers from `first`
    on, so that no two launches commute. With `wait` it waits after each."""

    queue: str
    memory: str
    count: int
    scale: int = 3
    first: int = 0
    wait: bool = False

    def check(self, model: Model) -> None:
        timer = _timer(model, self.queue)
        model.get(self.memory, Usm)
        given = operands.operands(model, [self.memory])
        require(0 < self.count <= MAX_LAUNCHES, f"the count is from 1 to {MAX_LAUNCHES}")
        operands.check_arguments("affine", given, [self.scale, self.first + self.count])
        operands.check_operands(given, timer.context)

    def apply(self, model: Model) -> None:
        timer, given = _timer(model, self.queue), operands.operands(model, [self.memory])
        memory, launches = given[0].storage, Work(place=timer.context.place)
        for number in range(self.first, self.first + self.count):
            memory.contents.values = operands.compute("affine", given, [self.scale, number])
        memory.contents.rule = "A02"
        memory.contents.write(memory.contents.values, launches)
        memory.work.append(launches)
        timer.work.append(launches)
        timer.launches += self.count
        model.launches += self.count
        record = records.Launch("affine", timer.context.place, timer.context.device.name)
        times = self.count if self.wait else 1
        model.expect.now(record, timer.rule, absent=timer.absent, weight=Weight.ORDER, times=times)
        if self.wait:
            model.wait_for(timer.work)
            model.expect.not_next(records.Launch("affine"), timer.rule)
        elif timer.is_profiled:
            model.features.add("async-submit")


@dataclass(frozen=True)
class Drain(Step):
    """Waits for a timed queue. Profiling must have added no wait of its own before that."""

    queue: str

    def check(self, model: Model) -> None:
        _timer(model, self.queue)

    def apply(self, model: Model) -> None:
        timer, last = _timer(model, self.queue), model.entries[-1].step
        absent = timer.absent
        if timer.is_profiled and isinstance(last, TimedLaunches) and not last.wait:
            absent = [Absent(_ANY_WAIT, timer.rule)]
        drain = Said(f"drain {self.queue} launches={timer.launches}")
        model.expect.now(drain, timer.rule, absent=absent, weight=Weight.ORDER)
        model.wait_for(timer.work)


@dataclass(frozen=True)
class PrintTimes(Step):
    """Asks for the times of every launch, through SYCL or dpctl, and shows how many are valid."""

    queue: str
    through: Literal["sycl", "dpctl"] = "sycl"

    def check(self, model: Model) -> None:
        timer = _timer(model, self.queue)
        require(timer.launches, f"{self.queue} has had no launch")
        require(not work.pending(timer.work), f"drain {self.queue} first")

    def apply(self, model: Model) -> None:
        timer = _timer(model, self.queue)
        count = timer.launches
        if timer.is_profiled:
            model.expect.now(_ANY_TIMESTAMP, timer.rule, weight=Weight.ORDER)
            verdict = f"valid={count} invalid=0"
        else:
            verdict = f"valid=0 invalid={count} refused={count}"
        times = Said(f"times records={count} {verdict} of={self.queue}")
        model.expect.now(times, timer.rule, absent=timer.absent, weight=Weight.ORDER)


def _timer(model: Model, name: str) -> Timer:
    require(model.gate is None, "times can't be taken in a block")
    return model.get(name, Timer)
