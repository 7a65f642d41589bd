"""Device memory that a queue allocates and frees in the order of its work, and its pools."""

from dataclasses import dataclass

import numpy as np

from zelit.program import work
from zelit.program.expectations import Absent
from zelit.program.model import Model
from zelit.program.objects import Context, Handle, Native
from zelit.program.step import Step, require
from zelit.program.steps.command import check_none_deferred
from zelit.program.steps.events import Event, Signal, awaitable
from zelit.program.steps.handles import drop
from zelit.program.steps.memory import Allocation, check_shape, data
from zelit.program.steps.queues import Queue, is_in_order, submitter
from zelit.program.steps.usm import Usm
from zelit.program.work import Contents, Work
from zelit.trace import records
from zelit.trace.records import Said

_FEATURE = "async-malloc"


class Reserve(Native):
    """What a pool has. It is the runtime's, and has no Level Zero object."""

    is_default = False
    is_zeroed = False  # and nothing has been taken from it yet


class Pool(Handle):
    noun = "memory pool"
    HAS_NATIVE = False
    ENDED_BY = "ReleasePool"
    native: Reserve
    live: tuple["Pooled", ...] = ()  # as of the last PrintPool


class Pooled(Allocation):
    reserve: Reserve | None  # none for the default pool


class AsyncUsm(Usm):
    ENDED_BY = "AsyncFree"
    native: Pooled
    queue: Context | Queue


@dataclass(frozen=True)
class NewPool(Step):
    """Makes a `memory_pool` of a context's first device. `zeroed` is the property `zero_init`."""

    name: str
    context: str
    zeroed: bool = False

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)

    def apply(self, model: Model) -> None:
        _add_pool(model, self.name, self.context).is_zeroed = self.zeroed


@dataclass(frozen=True)
class DefaultPool(Step):
    """Takes the pool that AsyncAlloc uses on a context's first device, unless it is given one."""

    name: str
    context: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)

    def apply(self, model: Model) -> None:
        _add_pool(model, self.name, self.context).is_default = True


@dataclass(frozen=True)
class AsyncAlloc(Step):
    """`async_malloc` of `count` of `int32`, and a launch that writes `start`, `start + 1` and so
    on. It makes a USM object, and doesn't wait. `event` names the launch's event. `shortcut` is
    the overload that takes a queue, which must be in order."""

    name: str
    queue: str
    pool: str | None = None
    count: int = 12
    start: int = 1
    event: str | None = None
    shortcut: bool = False

    def check(self, model: Model) -> None:
        for name in filter(None, (self.name, self.event)):
            model.check_name(name)
        require(self.name != self.event, f"the event is named {self.name} too")
        check_shape((self.count,))
        _check_queue(model, self.queue, self.pool)
        is_ordered = is_in_order(submitter(model, self.queue))
        require(is_ordered or not self.shortcut, "the shortcut needs a queue that is in order")

    def apply(self, model: Model) -> None:
        queue = submitter(model, self.queue)
        context, contents = queue.context, Contents(work.ramp(self.start, (self.count,)), "E30")
        memory = Pooled(self.name, "memory", context, contents, "runtime")
        memory.type, memory.device, memory.reserve = "device", queue.device, None
        if self.pool:
            reserve = model.get(self.pool, Pool).native
            memory.reserve, reserve.is_zeroed = None if reserve.is_default else reserve, False
        view = model.add(AsyncUsm(self.name, memory, None))
        view.queue = queue
        queue.wrapper.outlasts.append((view.wrapper, "E34"))
        write = _enqueue(model, queue, memory)
        contents.write(contents.values, write)
        if self.event:
            model.add(Event(self.event, Signal("", context, "runtime", write), None))
        context.has_helpers = context.has_scratch = model.accounts_for_all = True
        model.features |= {_FEATURE, "device-usm", "host-usm"}
        record = records.Usm(self.name, "device", context.place, queue.device.name, records.SCRATCH)
        model.expect.now(record, "E30")


@dataclass(frozen=True)
class AsyncFree(Step):
    """`async_free`, on the queue that allocated it. It doesn't wait, and the work on the memory
    may be pending if it comes before `after`, or earlier in a queue that is in order.
    `shortcut` is the overload that takes a queue."""

    name: str
    after: str | None = None
    shortcut: bool = False

    def check(self, model: Model) -> None:
        view = model.get(self.name, Usm)
        require(isinstance(view, AsyncUsm), f"{self.name} is not from AsyncAlloc")
        assert isinstance(view, AsyncUsm)
        check_none_deferred(model)
        awaited = view.queue.wrapper.work * is_in_order(view.queue)
        if self.after:
            require(not self.shortcut, "the shortcut takes no `after`")
            after = awaitable(model, self.after)
            require(after.context is view.context, f"{self.after} is another context's", "Z12")
            awaited += work.behind([after.source], surely=True)
        is_ordered = all(each in awaited for each in work.pending(view.native.work))
        require(is_ordered, f"work on {self.name} may be pending", "Z01")

    def apply(self, model: Model) -> None:
        view = model.get(self.name, AsyncUsm)
        free = _enqueue(model, view.queue, view.native)
        free.is_free = True
        if self.after:
            after = awaitable(model, self.after)
            free.needs.append(after.source)
            after.work.append(free)
        if work.gates([free], surely=False):
            model.features.add("async-submit")
        model.expect.cite("E34")
        drop(model, view)


@dataclass(frozen=True)
class PrintPool(Step):
    """Shows whether a pool's sizes cover what is allocated from it. No free may be pending."""

    pool: str

    def check(self, model: Model) -> None:
        for memory in _taken(model, self.pool):
            is_settled = memory.is_alive or not work.pending(memory.work)
            require(is_settled, f"the free of {memory.name} may be pending")

    def apply(self, model: Model) -> None:
        pool = model.get(self.pool, Pool)
        pool.live = tuple(each for each in _taken(model, self.pool) if each.is_alive)
        use = "enough" if pool.live else "none"
        model.expect.now(Said(f"pool {self.pool} used={use} reserved=enough"), "E31")


@dataclass(frozen=True)
class ReleasePool(Step):
    """Drops a pool. Its frees must all be done, or else a shut gate must hold back all of them and
    nothing else: the adapters destroy a pool at once, so other work would use freed memory."""

    pool: str

    def check(self, model: Model) -> None:
        if model.get(self.pool, Pool).native.is_default:
            return
        require(model.gate is None, "a pool can't be released in a block")
        taken = _taken(model, self.pool)
        for memory in taken:
            require(not memory.is_alive, f"free {memory.name} first")
        pending = [work.pending(memory.work) for memory in taken]
        are_held = all(len(each) == 1 and work.gates(each, surely=True) for each in pending)
        require(are_held or not any(pending), f"work on {self.pool}'s memory may be pending")

    def apply(self, model: Model) -> None:
        pool, taken = model.get(self.pool, Pool), _taken(model, self.pool)
        if not pool.native.is_default and any(work.pending(memory.work) for memory in taken):
            model.expect.now(records.Release(self.pool), "E33")
            early = Absent(records.Free(records.SCRATCH), "E33")
            model.expect.now(records.Released(self.pool), "E33", absent=[early])
        drop(model, pool)


@dataclass(frozen=True)
class PrintFresh(Step):
    """Shows the first `count` of `int32` that a zeroed pool gives, before anything writes them."""

    queue: str
    pool: str
    count: int = 12

    def check(self, model: Model) -> None:
        check_shape((self.count,))
        _check_queue(model, self.queue, self.pool)
        is_zeroed = model.get(self.pool, Pool).native.is_zeroed
        require(is_zeroed, f"{self.pool} is not zeroed, or has been used")
        model.check_no_hang(submitter(model, self.queue).wrapper.work, f"reading {self.pool}")

    def apply(self, model: Model) -> None:
        queue = submitter(model, self.queue)
        model.get(self.pool, Pool).native.is_zeroed = False
        model.wait_for(queue.wrapper.work)
        queue.context.has_helpers = queue.context.has_scratch = True
        model.features |= {"device-usm", "host-usm"}
        model.expect.now(data(self.pool, np.zeros(self.count, "int32"), has_guards=False), "E32")


def _add_pool(model: Model, name: str, context: str) -> Reserve:
    model.features.add(_FEATURE)
    reserve = Reserve("", "memory-pool", model.get(context, Context), "runtime")
    return model.add(Pool(name, reserve, None)).native


def _check_queue(model: Model, name: str, pool: str | None) -> None:
    queue = submitter(model, name)
    check_none_deferred(model)
    if pool:
        home = model.get(pool, Pool).context
        is_near = (home, home.device) == (queue.context, queue.device)
        require(is_near, f"{pool} is another context's or device's")


def _enqueue(model: Model, queue: Context | Queue, memory: Pooled) -> Work:
    earlier = [*queue.wrapper.work, *queue.native.work]
    command = Work(work.pending(memory.work), work.pending(earlier), place=queue.context.place)
    memory.work.append(command)
    queue.wrapper.work.append(command)
    if isinstance(queue, Queue):
        queue.native.work.append(command)
    if work.gates([command], surely=False):
        model.features.add("async-submit")
    return command


def _taken(model: Model, name: str) -> list[Pooled]:
    """All that was ever allocated from a pool."""
    pool = model.get(name, Pool)
    reserve = None if pool.native.is_default else pool.native
    return [
        each
        for each in model.natives
        if isinstance(each, Pooled) and (each.reserve, each.context) == (reserve, pool.context)
        if each.device == pool.context.device
    ]
