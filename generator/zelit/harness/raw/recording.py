"""Commands that are recorded once and run many times: a closed list, or a graph."""

from collections.abc import Callable, Sequence
from typing import Any

from zelit.harness import ledger
from zelit.harness.kernels import Kernel
from zelit.harness.launch import common_layout
from zelit.harness.level_zero import calls
from zelit.harness.level_zero.commands import CommandList, CommandQueue
from zelit.harness.level_zero.objects import Context, Object
from zelit.harness.raw.memory import Data
from zelit.harness.raw.stream import Stream
from zelit.trace import markers

Launcher = Callable[[Kernel, Sequence[Any]], Sequence[Any]]  # gives a launch's call and arguments


class Recording(Object):
    """It takes commands in a `with` block. Each of them waits for the one before."""

    def __init__(
        self, name: str, handle: int, stream: Stream, commands: CommandList, launcher: Launcher
    ) -> None:
        super().__init__(name, handle)
        self._stream, self._commands, self._launcher = stream, commands, launcher
        ledger.watch(markers.LAUNCHES)
        ledger.say(f"record {name}")

    def launch(self, kernel: Kernel, *arguments: Any) -> None:
        self._append(*self._launcher(kernel, arguments))

    def copy(self, source: Data, target: Data) -> None:
        size = common_layout(source, target).payload_bytes
        payloads = (target.payload_address, source.payload_address)
        self._append("zeCommandListAppendMemoryCopy", *payloads, size)

    def _append(self, call_name: str, *arguments: Any) -> None:
        self._commands.append(call_name, *arguments)
        self._commands.append("zeCommandListAppendBarrier")

    def _end(self) -> None:
        ledger.say(f"recorded {self.name}")
        _destroy_at_cleanup(self._stream.context, self)  # before the kernels that it has built


class ClosedList(Recording):
    DESTROY = CommandList.DESTROY

    def __init__(self, stream: Stream, name: str, launcher: Launcher) -> None:
        commands = CommandList.regular(stream.context, name, stream.device)
        super().__init__(name, commands.handle, stream, commands, launcher)

    def close(self) -> None:
        calls.call("zeCommandListClose", self.handle)
        self._end()

    def execute(self, *, times: int = 1) -> None:
        """On a new command queue, with a wait after each time."""
        queue = CommandQueue.create(self._stream.context, f"{self.name}.queue", self._stream.device)
        for _ in range(times):
            ledger.say(f"replay {self.name}")
            ledger.expect("zeCommandQueueExecuteCommandLists", self.name)
            calls.call("zeCommandQueueExecuteCommandLists", queue.handle, 1, [self.handle], None)
            ledger.say(f"submitted {self.name}")
            calls.call("zeCommandQueueSynchronize", queue.handle, calls.FOREVER)
        queue.destroy()


class Executable(Object):
    DESTROY = "zeExecutableGraphDestroyExt"


class Graph(Recording):
    DESTROY = "zeGraphDestroyExt"

    def __init__(self, stream: Stream, name: str, launcher: Launcher) -> None:
        handle = calls.create("zeGraphCreateExt", name, stream.context.handle, None)
        super().__init__(name, handle, stream, stream.commands, launcher)
        calls.call("zeCommandListBeginCaptureIntoGraphExt", stream.commands.handle, handle, None)

    def close(self) -> None:
        calls.call("zeCommandListEndGraphCaptureExt", self._commands.handle, None)
        self._end()

    def finalize(self, name: str = "executable") -> Executable:
        ledger.say(f"finalize {self.name} as={name}")
        made = Executable(name, calls.create("zeGraphInstantiateExt", name, self.handle, None))
        ledger.say(f"finalized {name}")
        _destroy_at_cleanup(self._stream.context, made)
        return made


def _destroy_at_cleanup(context: Context, made: Object) -> None:
    """Unless the case has destroyed it by then."""
    context.cleanup.callback(lambda: made.destroy() if made.is_ours else None)
