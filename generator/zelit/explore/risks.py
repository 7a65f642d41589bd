"""For each known fault, whether a step that the model is about to take can set it off."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Device, Handle, Object, Storage, View
from zelit.program.step import Step
from zelit.program.steps.buffers import Buffer, GetNativeMem, MakeBuffer, Range, SubBuffer
from zelit.program.steps.contexts import CreateContext, EnablePeerAccess
from zelit.program.steps.events import Event, MakeEvent, Wait
from zelit.program.steps.graphs import Executable, RecordGraph, Replay
from zelit.program.steps.handler import SubmitHostTask
from zelit.program.steps.handles import Destroy, GetNative, Release
from zelit.program.steps.ipc import OpenIpc
from zelit.program.steps.mapped import Mapped
from zelit.program.steps.memory import Allocation, Print
from zelit.program.steps.modules import source_of
from zelit.program.steps.pools import (
    AsyncAlloc,
    AsyncFree,
    Pool,
    Pooled,
    PrintFresh,
    PrintPool,
    ReleasePool,
)
from zelit.program.steps.process import NO_POOLING
from zelit.program.steps.queues import Commands, Queue, is_in_order
from zelit.program.steps.usm import Import, Usm
from zelit.program.steps.virtual import FreeRange, Map, PrintAccess, Reservation, SetAccess


class _Use(NamedTuple):
    """What one step does to one buffer."""

    buffer: Buffer
    context: Context | None  # None for a host accessor
    device: Device | None  # None for that, and for a host task
    writes: bool


def _uses(step: Step, objects: Mapping[str, Object]) -> Iterator[_Use]:
    fields = vars(step)
    if "name" in fields and not isinstance(step, GetNativeMem):
        return
    names = fields.get("operands") or (fields.get("source"), fields.get("target"))
    queue = objects.get(fields.get("queue") or fields.get("context", ""))
    context, device = None, None
    if isinstance(queue, Context | Queue):
        context, device = queue.context, None if isinstance(step, SubmitHostTask) else queue.device
    for place, name in enumerate(names, 1):
        found = objects.get(name or "")
        if isinstance(buffer := found.buffer if isinstance(found, Range) else found, Buffer):
            yield _Use(buffer, context, device, writes=place == len(names))


def _history(model: Model, buffer: Buffer) -> list[_Use]:
    """Of all handles to it, and its sub-buffers."""
    uses = (use for entry in model.entries for use in _uses(entry.step, entry.objects))
    return [use for use in uses if use.buffer.wrapper is buffer.wrapper]


def _last_released(model: Model, step: Step) -> Handle | None:
    handle = model.get(step.name, Handle) if isinstance(step, Release) else None
    return handle if handle and handle.wrapper.handles == 1 else None


def wraps_memory(model: Model, step: Step) -> bool:
    return isinstance(step, MakeBuffer)


def makes_a_sub_buffer(model: Model, step: Step) -> bool:
    return isinstance(step, SubBuffer)


def enables_peer_access(model: Model, step: Step) -> bool:
    return isinstance(step, EnablePeerAccess)


def transfers_host_memory(model: Model, step: Step) -> bool:
    if not isinstance(step, MakeBuffer) or step.ownership == "keep":
        return False
    return model.get(step.memory, Allocation).type == "host"


def wraps_host_memory_early(model: Model, step: Step) -> bool:
    if not isinstance(step, MakeBuffer):
        return False
    memory = model.get(step.memory, Allocation)
    return memory.device is None and bool(memory.contents.writers)


def transfers_a_context(model: Model, step: Step) -> bool:
    return isinstance(step, CreateContext) and step.ownership in ("transfer", "default")


def transfers_an_event(model: Model, step: Step) -> bool:
    return isinstance(step, MakeEvent) and step.ownership != "keep"


def visits_another_context(model: Model, step: Step) -> bool:
    return any(use.context not in (None, use.buffer.context) for use in _uses(step, model.objects))


def destroys_a_held_queue(model: Model, step: Step) -> bool:
    """The runtime holds a queue for as long as a buffer, an event or a graph remembers it."""
    commands = model.objects[step.name] if isinstance(step, Destroy) else None
    if not isinstance(commands, Commands):
        return runs_a_graph_on_a_kept_queue(model, step)
    if any(each.is_deferred for each in commands.work):
        return True  # the scheduler may have put its command aside, to delete it later
    holders = (*model.alive(View), *model.alive(Event))
    return any(each in commands.work for holder in holders for each in holder.native.work)


def imports_memory_of_no_device(model: Model, step: Step) -> bool:
    if not isinstance(step, Import) or step.through != "context":
        return False
    memory = model.get(step.memory, Allocation)
    return memory.type == "shared" and memory.device is None


def asks_for_a_deferred_event(model: Model, step: Step) -> bool:
    event = model.objects[step.source] if isinstance(step, GetNative) else None
    if not isinstance(event, Event):
        return False
    return event.native.source.is_deferred and not event.native.source.is_done


def releases_a_moving_buffer(model: Model, step: Step) -> bool:
    """Or one whose work waits for a host task."""
    buffer = _last_released(model, step)
    if not isinstance(buffer, View):
        return False
    pending = list(work.behind(buffer.native.work, surely=False))
    storages = (each for each in model.natives if isinstance(each, Storage) and each.visited)
    is_moving = any(each in pending for storage in storages for each in storage.work)
    is_chain = len(pending) > 1 and any(each.is_deferred for each in pending)
    return is_moving or is_chain


def writes_after_two_readers(model: Model, step: Step) -> bool:
    """Of two contexts, since the last write."""
    for write in (use for use in _uses(step, model.objects) if use.writes):
        reads = takewhile(lambda use: not use.writes, reversed(_history(model, write.buffer)))
        if len({use.context for use in reads if use.device}) > 1:
            return True
    return False


def waits_across_contexts(model: Model, step: Step) -> bool:
    """For a command that the scheduler keeps, which is one on a buffer or an image."""
    event, queue = (model.objects.get(vars(step).get(field) or "") for field in ("after", "queue"))
    if not (isinstance(event, Event) and isinstance(queue, Handle)):
        return False
    return event.native.made_by == "runtime" and event.context is not queue.context


def works_on_one_of_two_devices(model: Model, step: Step) -> bool:
    queue = model.objects.get(vars(step).get("queue", ""))
    return isinstance(queue, Handle) and len(queue.context.devices) > 1


def waits_for_a_queue_late(model: Model, step: Step) -> bool:
    """With work pending, when the queue's last command is done or was a print's copy."""
    queue = model.objects.get(step.target) if isinstance(step, Wait) else None
    if not isinstance(queue, Context | Queue) or is_in_order(queue):
        return False
    commands = queue.wrapper.work
    if not work.pending(commands):
        return False
    if commands[-1].is_done:
        return True
    for entry in reversed(model.entries):
        if isinstance(entry.step, AsyncFree) or vars(entry.step).get("queue") == queue.name:
            break
        printed = entry.objects[entry.step.source] if isinstance(entry.step, Print) else None
        if isinstance(printed, Usm) and printed.context is queue:
            return True
    return False


def overwrites_on_another_device(model: Model, step: Step) -> bool:
    """With a write-only accessor, in a context where the buffer has been on another device."""
    if source_of(model, vars(step).get("kernel", "")) == "affine":
        return False
    return any(
        write.writes and earlier.context is write.context and earlier.device != write.device
        for write in _uses(step, model.objects)
        if write.device and write.context and len(write.context.devices) > 1
        for earlier in [*_history(model, write.buffer), write._replace(device=write.context.device)]
    )


def destroys_a_carrier(model: Model, step: Step) -> bool:
    """A native queue that has taken a buffer, which is still there, to another context."""
    commands = model.objects[step.name] if isinstance(step, Destroy) else None
    carriers = (queue for view in model.alive(View) for queue in view.native.carriers)
    return any(queue.native is commands for queue in carriers)


def moves_between_devices(model: Model, step: Step) -> bool:
    return any(use.context and len(use.context.devices) > 1 for use in _uses(step, model.objects))


def changes_access_at_an_offset(model: Model, step: Step) -> bool:
    if not isinstance(step, SetAccess):
        return False
    return any(isinstance(s, Map) and s.name == step.map and s.offset for s in model.steps)


def asks_for_access_beside_a_map(model: Model, step: Step) -> bool:
    """Or where one has been."""
    if not isinstance(step, PrintAccess):
        return False
    maps = [each for each in model.steps if isinstance(each, Map) and each.within == step.within]
    return len(maps) > 1 or not model.get(step.within, Reservation).at(step.at)


def frees_a_mapped_range(model: Model, step: Step) -> bool:
    return isinstance(step, FreeRange) and bool(model.get(step.name, Reservation).maps)


def launches_on_a_peers_map(model: Model, step: Step) -> bool:
    queue = model.objects.get(vars(step).get("queue", ""))
    operands = (model.objects[name] for name in vars(step).get("operands", ()))
    return isinstance(queue, Context | Queue) and any(
        isinstance(each, Mapped) and each.device != queue.device for each in operands
    )


def opens_an_ipc_handle(model: Model, step: Step) -> bool:
    """The freed memory may be that of an earlier program in the process."""
    return isinstance(step, OpenIpc)


def reads_a_zeroed_pool(model: Model, step: Step) -> bool:
    return isinstance(step, PrintFresh)


def releases_a_busy_pool(model: Model, step: Step) -> bool:
    if not isinstance(step, ReleasePool):
        return False
    return any(work.pending(each.work) for each in model.natives if isinstance(each, Pooled))


def allocates_with_no_event(model: Model, step: Step) -> bool:
    return isinstance(step, AsyncAlloc) and step.shortcut


def allocates_with_no_pooling(model: Model, step: Step) -> bool:
    return isinstance(step, AsyncAlloc | PrintFresh) and NO_POOLING in model.variables


def replays_a_copy(model: Model, step: Step) -> bool:
    """On a queue that wraps a native one."""
    if not isinstance(step, Replay):
        return False
    queue = model.get(step.queue, Handle)
    if not (queue.context.native_queue if isinstance(queue, Context) else queue.wrapper.ownership):
        return False
    nodes = model.get(step.executable, Executable).native.recording.nodes
    return any(not node.launch for node in nodes)


def runs_a_graph_on_a_kept_queue(model: Model, step: Step) -> bool:
    if not isinstance(step, RecordGraph | Replay):
        return False
    queue = model.get(step.queue, Handle)
    is_context = isinstance(queue, Context)
    return queue.context.native_queue is not None if is_context else not queue.wrapper.owns


def weighs_a_pool_of_two_devices(model: Model, step: Step) -> bool:
    return isinstance(step, PrintPool) and len(model.get(step.pool, Pool).context.devices) > 1


def takes_native_memory_from_the_host(model: Model, step: Step) -> bool:
    """While a host task on the buffer may be pending."""
    if not isinstance(step, GetNativeMem):
        return False
    return any(each.on_host for each in work.pending(model.get(step.source, View).native.work))


def records_an_overwrite(model: Model, step: Step) -> bool:
    """Of a buffer, unless each node both reads and writes its one operand."""
    nodes = step.nodes if isinstance(step, RecordGraph) else ()
    if all(source_of(model, node.action) == "affine" for node in nodes):
        return False
    return any(isinstance(model.objects[node.operands[-1]], Buffer | Range) for node in nodes[1:])
