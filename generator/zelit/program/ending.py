"""Bringing a program to its end, and what the ledger must show there.

The generators here look at the model again after each step that they yield, so the caller applies
each one before it asks for the next.
"""

from collections.abc import Callable, Iterator

from zelit.program import work
from zelit.program.expectations import Absent, Expectation, Now
from zelit.program.model import PARENT, Model
from zelit.program.objects import Context, Handle, Native, View
from zelit.program.step import Refusal, Step, require
from zelit.program.steps.contexts import Group
from zelit.program.steps.events import EndBlock, Event, MakeEvent, Open, Signal, Wait
from zelit.program.steps.handles import Destroy, Release, drop, is_yet_to_be_signalled, untracked
from zelit.program.steps.ipc import CloseIpc
from zelit.program.steps.mapped import MAPPING_KINDS
from zelit.program.steps.memory import Allocation, Free, Print, PrintKept
from zelit.program.steps.modules import launched_on
from zelit.program.steps.pools import AsyncFree, AsyncUsm, Pool, Pooled, ReleasePool
from zelit.program.steps.process import NO_POOLING
from zelit.program.steps.profiling import Drain, Timer
from zelit.program.steps.queues import Queue
from zelit.program.steps.virtual import DestroyPhysical, FreeRange, Unmap
from zelit.trace import calls, records

_LAST_STEPS: dict[str, Callable[[str], Step]] = {
    calls.MEMORY: Free,
    calls.IPC_MAPPING: CloseIpc,
    calls.MAP: Unmap,
    calls.RANGE: FreeRange,
    calls.PHYSICAL: DestroyPhysical,
}


def dispose(model: Model, name: str, inspect: bool = False) -> Iterator[Step]:
    """Releases a handle, and frees or destroys what the application had kept under it. With
    `inspect` it first shows a kept allocation's guards, or a kept image's data."""
    ending = model.get(name, Handle).wrapper.ending_with_a_handle()
    yield Release(name)
    for native in (wrapper.native for wrapper in ending):
        if native.kind != "context" and model.allows(last := _destruction(native)):
            if inspect and native.kind in ("memory", "image"):
                yield PrintKept(native.name) if native.kind == "memory" else Print(native.name)
            yield last


def clean_up(model: Model) -> Iterator[Step]:
    """Opens every gate, releases every handle but the contexts', and frees or destroys all that
    the application has kept. It waits only where one of those needs it."""
    if model.gate:
        yield EndBlock()
    for gate in model.alive(Signal):
        if gate.is_shut:
            yield Open(gate.name)
    for timer in model.alive(Timer):
        if work.pending(timer.work):
            yield Drain(timer.name)
    kept = [each for native in (*_left(model), *untracked(model)) for each in native.work]
    for queue in (*model.alive(Queue), *model.alive(Context)) if model.has_sycl else ():
        holds_up = any(k.may_linger and k.parent.owner == "app" for k in launched_on(model, queue))
        if holds_up or any(e in kept or e.is_free for e in work.pending(queue.wrapper.work)):
            yield Wait(queue.name)
    for memory in model.alive(AsyncUsm):
        yield AsyncFree(memory.name)
        queues = (*model.alive(Queue), *model.alive(Context))
        yield Wait(next(each.name for each in queues if each.wrapper is memory.queue.wrapper))
    for pool in model.alive(Pool):
        yield ReleasePool(pool.name)
    for event in model.alive(Event):
        if is_yet_to_be_signalled(event):
            yield Wait(event.name)
    while steps := _next_steps(model):
        yield from steps


def _next_steps(model: Model) -> Iterator[Step] | list[Step]:
    handles = [each for each in model.alive(Handle) if not isinstance(each, Context)]
    # Buffers first, since they hold on to the queues, kernels and events that worked on them.
    for handle in sorted(handles, key=lambda handle: not isinstance(handle, View)):
        if model.allows(Release(handle.name)):
            return dispose(model, handle.name)
    for native in sorted(_left(model), key=lambda native: native.kind == calls.RANGE):
        if model.allows(last := _destruction(native)):
            return [last]
    # What is left waits for an event that the program has no handle to.
    for signal in model.alive(Signal):
        if not signal.source.is_done and any(signal.source in each.work for each in _left(model)):
            if not model.has_sycl:
                return [Wait(signal.name)]
            waiter = f"{signal.name}_waiter"
            if model.allows(make := MakeEvent(waiter, signal.name, "keep")):
                return [make, Wait(waiter), Release(waiter)]
    return []


def close(model: Model) -> tuple[Expectation, ...]:
    """What must show after the last step, when the harness releases the handles that are left.

    The model takes no step after this.
    """
    model.has_ended = True
    require(model.gate is None, "the program ends inside a block")
    model.switch_to(PARENT)
    expect, absent = model.expect, _close_process(model)
    childs: list[Expectation] = []
    if child := model.other:
        model.switch()
        if not child.is_late:
            _close_process(model)
        childs = [Now(records.Process(child.name), ("A03",)), *child.held, *child.expect.take()]
        model.switch()
    parents = expect.take()
    expect.now(records.End(), "A11" if model.exit else "A03", absent=absent)
    return (*parents, *childs, *expect.take())


def _close_process(model: Model) -> list[Absent]:
    """Give what must not come before the end of the trace."""
    expect = model.expect
    model.check_no_hang(_submitted(model), "the end of the program")
    if model.is_short_of_memory:
        expect.forget()
        expect.now(records.SURVIVAL, "A40", absent=[Absent(records.Said("guards broken"), "A40")])
        return []
    if model.exit in ("alive", "in-globals"):
        kept = [each for each in model.natives if each.is_alive and each.owner != "runtime"]
        expect.forget()
        return [Absent(each.ended(), "S30") for each in kept if each.made_by == "app"]
    # Without SYCL the harness frees the allocations that are left.
    left = [each.name for each in _left(model) if model.has_sycl or each.kind in MAPPING_KINDS]
    if left:
        raise Refusal(
            f"the application never destroys {', '.join(left)}: end with clean_up()", "A03"
        )
    if not model.has_sycl:
        model.wait_for(_submitted(model))
        expect.now(records.Said("process without libsycl"), "A03")
        return []

    for handle in reversed(model.alive(Handle)):
        require(not handle.ENDED_BY, f"{handle.name} takes {handle.ENDED_BY}: end with clean_up()")
        if not isinstance(handle, Context):
            expect.forget()
            drop(model, handle)
    model.wait_for(_submitted(model))
    for native in reversed(model.natives):
        if native.kind == "context":
            _end_context(model, native.context)
    for later in list(expect.outstanding):
        expect.due(later)
    _account(model)
    return []


def _end_context(model: Model, context: Context) -> None:
    expect, native = model.expect, context.native
    if context.native_queue:
        expect.now(context.native_queue.ended("app"), "S30")
    if not context.stated:
        return
    if context.is_alive:
        rule = "S05" if context.wrapper.owns else "S30"
        expect.anchor(records.Release(context.name), rule, [Absent(native.ended(), rule)])
        drop(model, context)
    if not context.wrapper.owns:
        for inner in model.natives:
            if inner.is_within(native):
                expect.due(inner.end)
        expect.now(native.ended("app"), "S30")


def _account(model: Model) -> None:
    """The ledger's accounts have a fixed order, whenever the memory was freed."""
    expect = model.expect
    allocations = [each for each in model.natives if isinstance(each, Allocation)]
    for memory in allocations:
        if memory.made_by == "app" and (memory.end or model.accounts_for_all):
            record = records.Account(memory.name, "freed", memory.context.place, memory.owner)
            rules = memory.end.rules if memory.end else (memory.rule,)
            expect.now(record, *rules, repeats=memory.end, is_needed=model.accounts_for_all)
    if not model.accounts_for_all:
        return
    for stem in (records.SCRATCH, records.PROBE):
        expect.now(records.Housekeeping(stem, live=0), "A01")
    for memory in allocations:
        if memory.made_by == "runtime":
            is_pooled = isinstance(memory, Pooled) or NO_POOLING not in model.variables
            place, when = memory.context.place, None if is_pooled else "released"
            expect.now(records.Account(memory.name, "freed", place, "runtime", when), "A07")
    if any(isinstance(each.context, Group) for each in model.natives):
        expect.now(records.PeerAccount(records.wildcard("[0-9]+")), "A06")


def _left(model: Model) -> list[Native]:
    """What the application has yet to destroy. The harness does that for a context."""
    mine = (each for each in model.natives if each.is_alive and each.owner == "app")
    return [each for each in mine if each.kind != "context"]


def _submitted(model: Model) -> list[work.Work]:
    return [each for native in model.natives for each in native.work if not each.gate]


def _destruction(native: Native) -> Step:
    return _LAST_STEPS.get(native.kind, Destroy)(native.name)
