"""SYCL's command graphs, and the application's own Level Zero commands among SYCL's."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from zelit.harness import ledger
from zelit.harness.launch import common_layout
from zelit.harness.level_zero.commands import CommandList
from zelit.harness.running import never_waiting
from zelit.harness.sycl import bridge
from zelit.harness.sycl.event import SyclEvent
from zelit.harness.sycl.handle import Handle, Made
from zelit.harness.sycl.memory import Allocation
from zelit.harness.sycl.queue import After, Submitter
from zelit.harness.sycl.usm import UsmMemory
from zelit.trace import markers

__all__ = ["direct_copy", "native_copy", "record", "replay", "try_native_copy"]

Pointed = Allocation | UsmMemory

_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_callbacks: list[object] = []  # a graph may call one whenever it is finalized


class Executable(Handle):
    KIND = "executable"


class Graph(Handle):
    KIND = "graph"

    def finalize(self, name: str = "executable") -> Executable:
        ledger.say(f"finalize {self.name} as={name}")
        markers.write(markers.FINALIZE, "begins")
        pointer = bridge.make("finalize", self.pointer)
        markers.write(markers.FINALIZE, "ends")
        ledger.say(f"finalized {name}")
        return Executable(Made(self.context, name, pointer))


@contextmanager
def record(queue: Submitter, name: str = "graph", *, native: bool = False) -> Iterator[Graph]:
    """What the block gives to `queue` goes into a graph. With `native` the driver captures it."""
    place = (queue.context.pointer, queue.device.pointer)
    graph = Graph(Made(queue.context, name, bridge.make("new_graph", *place, int(native))))
    ledger.say(f"record {name}")
    bridge.call("begin_recording", graph.pointer, queue.queue_pointer)
    yield graph
    bridge.call("end_recording", graph.pointer)
    ledger.say(f"recorded {name}")


def replay(
    queue: Submitter, executable: Executable, *, after: After = None, event: str | None = None
) -> SyclEvent | None:
    ledger.say(f"replay {executable.name}")
    done = queue.enqueue("replay", after, event, executable.pointer)
    ledger.say(f"submitted {executable.name}")
    return done


def native_copy(queue: Submitter, source: Pointed, target: Pointed) -> None:
    """Record a native command, which appends a copy to the graph's own command list."""
    append = _copier(source, target)

    def command(interop: int) -> None:
        with never_waiting("ext_codeplay_get_native_graph"):
            commands = bridge.make("native_graph", interop)
        if not commands:
            raise bridge.SyclError("ext_codeplay_has_graph is false in a graph")
        append(CommandList("graph", commands, is_ours=False))

    _enqueue_native(queue, command)


def direct_copy(queue: Submitter, source: Pointed, target: Pointed) -> None:
    """Append a copy to the immediate list under `queue`, where a native recording captures it."""
    _copier(source, target)(_list_under(queue))


def try_native_copy(queue: Submitter, source: Pointed, target: Pointed) -> None:
    """Copy in a native command outside a graph, or directly if SYCL refuses that. Then wait."""
    append, commands = _copier(source, target), _list_under(queue)
    calls = 0

    def command(_: int) -> None:
        nonlocal calls
        calls += 1
        append(commands)

    try:
        _enqueue_native(queue, command)
    except bridge.SyclError:
        ledger.say(f"native-command refused calls={calls}")
        append(commands)
        commands.wait()
    else:
        queue.wait()
        ledger.say(f"native-command accepted calls={calls}")


def _enqueue_native(queue: Submitter, command: Callable[[int], None]) -> None:
    _callbacks.append(callback := _CALLBACK(command))
    queue.enqueue("native_command", None, None, callback)


def _copier(source: Pointed, target: Pointed) -> Callable[[CommandList], None]:
    size = common_layout(source, target).payload_bytes
    copy = ("zeCommandListAppendMemoryCopy", target.payload_address, source.payload_address, size)
    return lambda commands: commands.append(*copy)


def _list_under(queue: Submitter) -> CommandList:
    is_immediate = ctypes.c_int()
    handle = bridge.make("native_queue", queue.queue_pointer, ctypes.byref(is_immediate))
    if not is_immediate:
        raise ValueError("a direct copy needs a queue over an immediate list")
    return CommandList("queue", handle, is_ours=False)
