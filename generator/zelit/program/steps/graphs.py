"""Commands that are recorded once and run many times: graphs, and closed command lists."""

from dataclasses import dataclass
from typing import NamedTuple

from zelit.program import work
from zelit.program.expectations import Absent
from zelit.program.model import Model
from zelit.program.objects import Context, Device, Handle, Native, Owner, Wrapper
from zelit.program.step import Step, require
from zelit.program.steps import operands
from zelit.program.steps.buffers import Buffer
from zelit.program.steps.command import check_none_deferred
from zelit.program.steps.events import Done, Event, Signal, awaitable
from zelit.program.steps.memory import check_known
from zelit.program.steps.modules import Kernel
from zelit.program.steps.operands import Operand
from zelit.program.steps.queues import Queue, is_in_order, submitter
from zelit.program.work import Work
from zelit.trace import records
from zelit.trace.calls import EXECUTABLE, GRAPH, LIST, QUEUE
from zelit.trace.records import Said, wildcard

MEMCPY, NATIVE_MEMCPY = "memcpy", "native-memcpy"
MAX_TIMES = 100


class Node(NamedTuple):
    """One recorded command."""

    action: str  # a kernel, a kernel's handle, MEMCPY or NATIVE_MEMCPY
    operands: tuple[str, ...]
    scalars: tuple[int, ...] = ()


class _Bound(NamedTuple):
    """A node, with the objects that its names stood for."""

    source: str  # the kernel that computes what it does
    operands: list[Operand]
    scalars: tuple[int, ...]
    kernel: Kernel | None
    launch: str | None  # a pattern for its name in the ledger, unless it is a copy


class Recording(NamedTuple):
    nodes: list[_Bound]
    device: Device
    rule: str  # the one for its replays
    is_drivers: bool  # the driver recorded it, and the ledger knows what each replay launches
    made_from: tuple[Wrapper, ...] = ()

    @property
    def operands(self) -> list[Operand]:
        return [operand for node in self.nodes for operand in node.operands]

    @property
    def launches(self) -> list[str]:
        return [node.launch for node in self.nodes if node.launch]


class Recorded(Native):
    noun = "native graph or closed list"

    def __init__(
        self, name: str, kind: str, context: Context, owner: Owner, recording: Recording
    ) -> None:
        super().__init__(name, kind, context, owner)
        self.recording = recording


class Graph(Handle):
    noun = "graph"
    HAS_NATIVE = False
    native: Recorded


class Executable(Handle):
    noun = "executable graph"
    HAS_NATIVE = False
    native: Recorded


@dataclass(frozen=True)
class RecordGraph(Step):
    """Records `nodes` on a queue. Each is `[action, operands]` or `[action, operands, scalars]`,
    and an action is a kernel, a kernel's handle, `memcpy`, or `native-memcpy` for a copy that the
    application appends itself. With `native`, or without SYCL, the driver captures them."""

    SYCL = None
    name: str
    queue: str
    nodes: tuple[Node, ...]
    native: bool = False

    def check(self, model: Model) -> None:
        nodes = _check_nodes(model, self.name, self.queue, self.nodes)
        if not model.has_sycl:
            return
        queue = submitter(model, self.queue)
        are_buffers = all(each.is_tracked for node in nodes for each in node.operands)
        is_ordered = is_in_order(queue) or (not self.native and (are_buffers or len(nodes) == 1))
        require(is_ordered, f"these nodes need a queue that is in order, and {self.queue} is not")
        if self.native:
            is_plain = not any(each.is_tracked for node in nodes for each in node.operands)
            require(is_plain, "a native recording takes no buffer")
            require(not work.pending(queue.wrapper.work), f"work on {self.queue} may be pending")
            if any(node.action == NATIVE_MEMCPY for node in self.nodes):
                _check_list(queue)

    def apply(self, model: Model) -> None:
        queue = submitter(model, self.queue)
        if not model.has_sycl:
            model.features.add("graph-capture")
            _record_natively(model, self.name, GRAPH, queue, self.nodes, "Z41")
            return
        has_own = any(node.action == NATIVE_MEMCPY for node in self.nodes)
        rule = "E24" if self.native else "E25" if has_own else "E21"
        model.features.add("native-recording" if self.native else "graphs")
        if rule == "E25":
            model.features.add("native-commands")
        nodes = _bind(model, self.nodes)
        recording = Recording(nodes, queue.device, rule, self.native, (queue.wrapper,))
        _add_handle(model, Graph, self.name, queue.context, recording)
        queue.context.has_helpers |= any(node.launch and not node.kernel for node in nodes)
        _expect_recording(model, self.name, queue.context, recording, "E20")


@dataclass(frozen=True)
class RecordList(Step):
    """Appends `nodes` to a regular command list, and closes it."""

    SYCL = False
    name: str
    context: str
    nodes: tuple[Node, ...]

    def check(self, model: Model) -> None:
        _check_nodes(model, self.name, self.context, self.nodes)

    def apply(self, model: Model) -> None:
        _record_natively(model, self.name, LIST, submitter(model, self.context), self.nodes, "Z40")


@dataclass(frozen=True)
class Finalize(Step):
    """Makes an executable graph of a recorded one. Without SYCL that is `zeGraphInstantiateExt`."""

    SYCL = None
    name: str
    graph: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        graph = _recorded(model, self.graph, GRAPH)
        _check_usable(model, graph)
        buffers = [each.storage for each in graph.recording.operands if each.is_tracked]
        model.check_no_hang([w for each in buffers for w in each.work], f"finalizing {self.graph}")

    def apply(self, model: Model) -> None:
        graph = _recorded(model, self.graph, GRAPH)
        context, recording = graph.context, graph.recording
        rule = recording.rule if recording.rule in ("E25", "Z41") else "E20"
        model.expect.now(Said(f"finalize {self.graph} as={self.name}"), rule)
        if model.has_sycl:
            made_from = (*recording.made_from, model.get(self.graph, Graph).wrapper)
            _add_handle(
                model, Executable, self.name, context, recording._replace(made_from=made_from)
            )
        else:
            made = model.add(Recorded(self.name, EXECUTABLE, context, "app", recording))
            made.parent, made.rule = graph, rule
        finalized = Said(f"finalized {self.name}")
        _expect_captures(model, context, recording, finalized, rule, not recording.is_drivers)


@dataclass(frozen=True)
class Replay(Step):
    """Submits an executable graph, and doesn't wait. The ledger shows exactly what a native graph
    launches. For another that takes `counted`, which needs adapter v2 and no other graph.
    A second replay races on v1, where only `racing` lets it run, with `--repeat`."""

    SYCL = None
    queue: str
    executable: str
    after: str | None = None
    event: str | None = None
    counted: bool = False
    racing: bool = False

    def check(self, model: Model) -> None:
        graph, queue = _recorded(model, self.executable, EXECUTABLE), submitter(model, self.queue)
        _check_usable(model, graph)
        is_home = (queue.context.native, queue.device) == (
            graph.context.native,
            graph.recording.device,
        )
        require(is_home, f"{self.executable} was recorded for another context or device")
        is_fit = is_in_order(queue) or not (model.has_sycl and graph.recording.is_drivers)
        require(is_fit, f"a native graph needs a queue like its own, and {self.queue} has no order")
        require(model.has_sycl or self.event, "without SYCL a replay needs an `event` to wait for")
        if self.event:
            model.check_name(self.event)
        awaited = [*graph.work, *queue.wrapper.work * is_in_order(queue)]
        if self.after:
            after = awaitable(model, self.after)
            is_near = after.context.native is queue.context.native
            require(is_near, f"{self.after} is another context's", "Z12")
            awaited += work.behind([after.source], surely=True)
        for node in graph.recording.nodes:
            operands.check_operands(node.operands, queue, awaited)
        # The adapters wait on the host for the last replay.
        model.check_no_hang(graph.work, f"another replay of {self.executable}")
        others = [each for each in model.natives if each.kind == EXECUTABLE and each is not graph]
        require(not (self.counted and others), "the ledger can't tell two graphs' lists apart")

    def apply(self, model: Model) -> None:
        graph, queue = _recorded(model, self.executable, EXECUTABLE), submitter(model, self.queue)
        after = awaitable(model, self.after) if self.after else None
        if self.counted:
            model.features.add("v2")
        elif graph.work and not graph.recording.is_drivers and queue.native.kind != QUEUE:
            # See replay-ends-early in docs/findings.md.
            model.features.add("repeated" if self.racing else "v2 || reference")
        run = _run(model, self.executable, graph, is_counted=self.counted)
        used = [each for each in (queue.native, after) if each and each.kind != "context"]
        run.needs += [after.source] if after else []
        run.may_need += work.pending([*queue.wrapper.work, *queue.native.work])
        for pending in (queue.wrapper.work, *(each.work for each in used)):
            pending.append(run)
        if model.has_sycl and work.gates([run], surely=False):
            model.features.add("async-submit")
        if self.event and model.has_sycl:
            model.add(Event(self.event, Signal("", queue.context, "runtime", run), None))
        elif self.event:
            model.add(Done(self.event, queue.context, "harness", run))


@dataclass(frozen=True)
class ExecuteList(Step):
    """Executes a closed list `times` times on a new command queue, with a wait after each."""

    SYCL = False
    commands: str
    times: int = 1

    def check(self, model: Model) -> None:
        commands = _recorded(model, self.commands, LIST)
        _check_usable(model, commands)
        require(0 < self.times <= MAX_TIMES, f"`times` is from 1 to {MAX_TIMES}")
        for node in commands.recording.nodes:
            operands.check_operands(node.operands, commands.context)
        # Queues may share a stream of commands.
        everything = [each for native in model.natives for each in native.work if not each.gate]
        model.check_no_hang(everything, f"executing {self.commands}")

    def apply(self, model: Model) -> None:
        for _ in range(self.times):
            model.wait_for([_run(model, self.commands, _recorded(model, self.commands, LIST))])


@dataclass(frozen=True)
class TryNativeCopy(Step):
    """Copies between USM objects in a native command outside any graph, and waits. If SYCL refuses
    that, the application appends the copy to the queue's immediate list itself."""

    queue: str
    source: str
    target: str

    def check(self, model: Model) -> None:
        queue = submitter(model, self.queue)
        given = operands.operands(model, [self.source, self.target])
        _check_list(queue)
        require(not any(each.is_tracked for each in given), "a native command takes USM objects")
        operands.check_operands(given, queue)
        require(not work.pending(queue.native.work), f"work on {self.queue} may be pending")

    def apply(self, model: Model) -> None:
        source, target = operands.operands(model, [self.source, self.target])
        target.storage.contents = work.Contents(source.values, "E26")
        model.features.add("native-commands")
        either = wildcard("accepted.calls=1|refused.calls=0")
        model.expect.now(Said(f"native-command {either}"), "E26")


def _bind(model: Model, nodes: tuple[Node, ...]) -> list[_Bound]:
    bound = []
    for action, names, scalars in nodes:
        source, launch, kernel = action, action, None
        if action in (MEMCPY, NATIVE_MEMCPY):
            source, launch = "copy", ""
        elif action in model.objects:
            kernel = model.get(action, Kernel)
            source, launch = kernel.native.parent.source, kernel.native.name or "kernel#[0-9]+"
        given = operands.operands(model, names)
        bound.append(_Bound(source, given, scalars, kernel, launch or None))
    return bound


def _check_nodes(model: Model, name: str, queue_name: str, nodes: tuple[Node, ...]) -> list[_Bound]:
    model.check_name(name)
    check_none_deferred(model)
    queue = submitter(model, queue_name)
    model.get(queue.context.name, Context)
    require(nodes, "there are no nodes")
    is_raw = not model.has_sycl
    require(
        not (is_raw and any(node.action == NATIVE_MEMCPY for node in nodes)),
        f"without SYCL every copy is the application's own: write {MEMCPY}",
    )
    bound = _bind(model, nodes)
    for source, given, scalars, kernel, launch in bound:
        require(given, "a node has no operands")
        operands.check_arguments(source, given, scalars)
        operands.check_one_kind(given)
        # Nothing runs yet, so no pending work is in the way.
        operands.check_operands(given, queue, [w for each in given for w in each.storage.work])
        for each in given:
            is_flat = (each.values.ndim, each.values.dtype.name) == (1, "int32")
            is_whole = each.rows == slice(None) and each.storage.kind == "memory"
            require(is_flat and is_whole, f"{each.name} is not all of some int32 in one dimension")
            require(
                each.storage.context.native is queue.context.native,
                f"{each.name} is another context's",
            )
            require(launch or not each.is_tracked, "a recorded copy takes no buffer")
        if kernel:
            is_near = (kernel.context, kernel.context.device) == (queue.context, queue.device)
            require(is_near, f"{kernel.name} is another context's or device's", "Z12")
            require(given[0].is_tracked, f"{kernel.name} takes buffers")
    return bound


def _check_list(queue: Context | Queue) -> None:
    require(queue.native.kind == LIST, f"{queue.name} must wrap an immediate list")


def _check_usable(model: Model, recorded: Recorded) -> None:
    check_none_deferred(model)
    for name, storage, view in recorded.recording.operands:
        require(view.wrapper.is_alive if view else storage.is_alive, f"{name} is gone", "Z01")
        require(not storage.visited, f"{name} has been used in another context")
        check_known(storage)


def _recorded(model: Model, name: str, kind: str) -> Recorded:
    if model.has_sycl:
        return (
            model.get(name, Graph).native if kind == GRAPH else model.get(name, Executable).native
        )
    found = model.get(name, Recorded)
    require(found.kind == kind, f"{name} is no {kind.replace('-', ' ')}")
    return found


def _add_handle(
    model: Model, kind: type[Graph | Executable], name: str, context: Context, recording: Recording
) -> None:
    native = Recorded("", GRAPH if kind is Graph else EXECUTABLE, context, "runtime", recording)
    kernels = [node.kernel.wrapper for node in recording.nodes if node.kernel]
    wrapper = model.add(kind(name, native, None, *kernels)).wrapper
    for view in (each.view for each in recording.operands if isinstance(each.view, Buffer)):
        view.wrapper.outlasts.append((wrapper, "E23"))
        model.expect.cite("E23")


def _record_natively(
    model: Model, name: str, kind: str, queue: Context | Queue, nodes: tuple[Node, ...], rule: str
) -> None:
    recording = Recording(_bind(model, nodes), queue.device, rule, is_drivers=True)
    model.add(Recorded(name, kind, queue.context, "app", recording)).rule = rule
    _expect_recording(model, name, queue.context, recording, rule)


def _expect_recording(
    model: Model, name: str, context: Context, recording: Recording, rule: str
) -> None:
    model.expect.now(Said(f"record {name}"), rule)
    _expect_captures(
        model, context, recording, Said(f"recorded {name}"), rule, recording.is_drivers
    )


def _expect_captures(
    model: Model, context: Context, recording: Recording, end: Said, rule: str, are_here: bool
) -> None:
    """Each launch is captured once before `end`, if they `are_here`, and none runs."""
    absent = []
    if count := len(recording.launches):
        name = _any_of(recording.launches)
        absent = [Absent(records.Capture(name), rule), Absent(records.Launch(name), rule)]
        if are_here:
            model.expect.now(records.Capture(name, context.place), rule, times=count)
    model.expect.now(end, rule, absent=absent)


def _run(model: Model, name: str, recorded: Recorded, *, is_counted: bool = False) -> Work:
    """One replay: its data, and its lines."""
    recording, place = recorded.recording, recorded.context.place
    is_orphan = not all(each.is_alive for each in recording.made_from)
    rule = "E22" if is_orphan else recording.rule
    storages = [each.storage for each in recording.operands]
    run = Work(
        needs=[each for storage in storages for each in storage.contents.writers],
        may_need=work.pending(each for storage in storages for each in storage.work),
        place=place,
    )
    used: list[Native] = [recorded, *storages]
    for source, given, scalars, kernel, _ in recording.nodes:
        target = given[-1]
        target.storage.contents.write(operands.compute(source, given, scalars), run)
        target.storage.contents.rule = rule
        if target.view:
            target.view.wrapper.work.append(run)
        if kernel:
            used += [kernel.native, kernel.native.parent]
            kernel.native.users += [each.view.wrapper for each in given if each.view]
    for native in dict.fromkeys(used):
        native.work.append(run)

    model.expect.now(Said(f"replay {name}"), rule)
    absent, count = [], len(recording.launches)
    model.launches += count
    if count and (is_counted or recording.is_drivers):
        kernels = _any_of(recording.launches)
        model.expect.now(records.Launch(kernels, place, recording.device.name), rule, times=count)
        absent = [Absent(records.Launch(kernels), rule)]
    elif count:
        # The loader doesn't log which of a graph's lists is executed, and adapter v1 has several.
        either = wildcard("launch.[a-z0-9_#]+|execute.unknown.work")
        model.expect.now(Said(f"{either} in={place}"), rule)
    model.expect.now(Said(f"submitted {name}"), rule, absent=absent)
    return run


def _any_of(patterns: list[str]) -> str:
    joined = "|".join(dict.fromkeys(patterns))
    return joined if joined.isidentifier() else wildcard(joined)
