"""Threads that work at once. They begin each round together, and share no native handle but a
context's, so each one's data is what it would be alone."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from zelit.program import work
from zelit.program.expectations import Absent, Weight
from zelit.program.model import Model
from zelit.program.objects import Context
from zelit.program.step import Step, require
from zelit.program.steps import operands
from zelit.program.steps.buffers import Buffer
from zelit.program.steps.memory import data
from zelit.program.steps.queues import submitter
from zelit.program.work import Work
from zelit.trace import records
from zelit.trace.records import Record, Said, wildcard

MAX_THREADS, MAX_ROUNDS = 64, 1000

_KEPT = {"buffer": "memory", "queue": "commands", "event": "signal", "kernel": "function"}


@dataclass(frozen=True)
class _InThreads(Step):
    COUNT: ClassVar = 12  # elements of each thread's own, which start at APART times its number
    APART: ClassVar = 100
    SCALE: ClassVar = 3  # each round multiplies them by this, and adds its own number

    def _check(self, model: Model, threads: int, rounds: int) -> None:
        require(1 < threads <= MAX_THREADS, f"there are from 2 to {MAX_THREADS} threads")
        require(0 < rounds <= MAX_ROUNDS, f"there are from 1 to {MAX_ROUNDS} rounds")
        submitted = [each for native in model.natives for each in native.work if not each.gate]
        is_idle = model.gate is None and not work.pending(submitted)
        require(is_idle, "threads start outside any block, and with no work pending")

    def _expect(self, model: Model, threads: int, rounds: int, counted: Record, rule: str) -> None:
        """Their lines interleave, so one kind of line is counted: there is one for each round."""
        model.launches += threads * rounds
        model.expect.now(Said(f"start threads count={threads}"), *["S32"] * model.has_sycl, rule)
        model.expect.now(counted, rule, times=threads * rounds, weight=Weight.ORDER)
        model.expect.now(Said("joined threads"), rule, absent=[Absent(counted, rule)])

    def _expect_data(self, model: Model, threads: int, rounds: int, rule: str) -> None:
        for number in range(threads):
            values = work.ramp(self.APART * number, (self.COUNT,))
            for turn in range(rounds):
                values = values * np.int32(self.SCALE) + np.int32(turn)
            model.expect.now(data(f"thread{number}", values, has_guards=True), rule)


@dataclass(frozen=True)
class WrapInThreads(_InThreads):
    """Starts a thread for each of `contexts`, which may repeat. In each round it creates a native
    object, wraps it, launches `affine` with it on data of its own, and releases it."""

    contexts: tuple[str, ...]
    wraps: Literal["buffer", "queue", "event", "kernel"]
    ownership: Literal["keep", "transfer"]
    rounds: int = 5

    def check(self, model: Model) -> None:
        self._check(model, len(self.contexts), self.rounds)
        for name in self.contexts:
            require(len(model.get(name, Context).devices) == 1, f"{name} has several devices")

    def apply(self, model: Model) -> None:
        for name in self.contexts:
            context = model.get(name, Context)
            context.has_helpers = context.has_scratch = True
        model.features.add("device-usm")
        if self.wraps == "queue" and self.rounds > 1:
            # See event-writes-to-freed-list in docs/findings.md.
            model.features.add("v2 || reference || repeated")
        counted: Record = records.Launch("function" if self.wraps == "kernel" else "affine")
        if self.ownership == "keep":
            # The data vouches for the launches, and nothing else would for these.
            ended = records.Free if self.wraps == "buffer" else records.Destroy
            counted = ended(_KEPT[self.wraps] + wildcard("[0-9.]+"), wildcard("[a-z0-9_]+"), "app")
        self._expect(model, len(self.contexts), self.rounds, counted, "A51")
        self._expect_data(model, len(self.contexts), self.rounds, "A51")


@dataclass(frozen=True)
class SubmitInThreads(_InThreads):
    """Starts a thread for each of `queues`, which may repeat. In each round it copies a buffer's
    handle, has `affine` add its own number plus one, and releases the copy. Then all wait."""

    queues: tuple[str, ...]
    buffer: str
    rounds: int = 5

    def check(self, model: Model) -> None:
        self._check(model, len(self.queues), self.rounds)
        buffer = model.get(self.buffer, Buffer)
        given = operands.operands(model, [self.buffer])
        require(given[0].values.dtype.kind != "f", f"{self.buffer} must hold integers")
        require(not buffer.native.visited, f"{self.buffer} has been used in another context")
        model.get(buffer.context.name, Context)
        for queue in (submitter(model, name) for name in self.queues):
            require(queue.context is buffer.context, f"{queue.name} is another context's")
            operands.check_operands(given, queue)

    def apply(self, model: Model) -> None:
        buffer, threads = model.get(self.buffer, Buffer), len(self.queues)
        total = self.rounds * sum(range(threads + 1))
        values = operands.compute("affine", operands.operands(model, [self.buffer]), [1, total])
        launches = Work(is_done=True)
        buffer.contents.write(values, launches, buffer.rows)
        buffer.contents.rule = "A51"
        buffer.wrapper.work.append(launches)
        buffer.context.has_helpers = True
        launch = records.Launch("affine", buffer.context.place)
        self._expect(model, threads, self.rounds, launch, "A51")


@dataclass(frozen=True)
class QueueInThreads(_InThreads):
    """Starts a thread for each of `contexts`, which may repeat. In each round it creates an
    allocation, a list and a command queue, launches `affine` with them, and destroys them."""

    SYCL = False
    contexts: tuple[str, ...]
    rounds: int = 5

    def check(self, model: Model) -> None:
        self._check(model, len(self.contexts), self.rounds)
        for name in self.contexts:
            require(model.get(name, Context).device.index == 0, f"{name} is not on device 0")

    def apply(self, model: Model) -> None:
        model.features.add("device-usm")
        self._expect(model, len(self.contexts), self.rounds, records.Launch("affine"), "Z42")
        self._expect_data(model, len(self.contexts), self.rounds, "Z42")
