"""Command queues and command lists, all on a device's first group of compute engines."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from zelit.harness.level_zero import calls
from zelit.harness.level_zero.event import Event
from zelit.harness.level_zero.objects import Context, Object
from zelit.ze.bindings import constant, struct


class CommandList(Object):
    DESTROY = "zeCommandListDestroy"

    @classmethod
    def regular(cls, context: Context, name: str, device: int) -> "CommandList":
        """One for a command queue to execute."""
        description = struct("ze_command_list_desc_t", commandQueueGroupOrdinal=_ordinal(device))
        place = (context.handle, device)
        return cls(name, calls.create("zeCommandListCreate", name, *place, description))

    @classmethod
    def immediate(
        cls,
        context: Context,
        name: str,
        device: int,
        *,
        mode: str = "ASYNCHRONOUS",
        in_order: bool = False,
        low_priority: bool = False,
    ) -> "CommandList":
        description = _queue_description(device, mode)
        if in_order:
            description.flags = constant("ZE_COMMAND_QUEUE_FLAG_IN_ORDER")
        if low_priority:
            description.priority = constant("ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW")
        place = (context.handle, device)
        return cls(name, calls.create("zeCommandListCreateImmediate", name, *place, description))

    def append(
        self,
        call_name: str,
        *arguments: Any,
        signal: Event | None = None,
        after: Event | None = None,
    ) -> None:
        """`arguments` are those between the list and the events."""
        waits = [after.handle] if after else []
        calls.call(call_name, self.handle, *arguments, signal and signal.handle, len(waits), waits)

    def wait(self) -> None:
        """For all that an immediate list was given."""
        calls.call("zeCommandListHostSynchronize", self.handle, calls.FOREVER)


class CommandQueue(Object):
    DESTROY = "zeCommandQueueDestroy"

    @classmethod
    def create(
        cls, context: Context, name: str, device: int, *, mode: str = "ASYNCHRONOUS"
    ) -> "CommandQueue":
        place, description = (context.handle, device), _queue_description(device, mode)
        return cls(name, calls.create("zeCommandQueueCreate", name, *place, description))

    def run(self, commands: CommandList) -> None:
        """Execute a regular list, wait for it, and leave it empty."""
        calls.call("zeCommandListClose", commands.handle)
        calls.call("zeCommandQueueExecuteCommandLists", self.handle, 1, [commands.handle], None)
        calls.call("zeCommandQueueSynchronize", self.handle, calls.FOREVER)
        calls.call("zeCommandListReset", commands.handle)


@contextmanager
def synchronous_list(context: Context, name: str, device: int) -> Iterator[CommandList]:
    """A list for the length of the block, whose commands are done when `append` returns."""
    commands = CommandList.immediate(context, name, device, mode="SYNCHRONOUS")
    try:
        yield commands
    finally:
        commands.destroy()


def _queue_description(device: int, mode: str) -> Any:
    number = constant(f"ZE_COMMAND_QUEUE_MODE_{mode}")
    return struct("ze_command_queue_desc_t", ordinal=_ordinal(device), mode=number)


def _ordinal(device: int) -> int:
    groups = calls.loader().list("zeDeviceGetCommandQueueGroupProperties", device)
    compute = constant("ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE")
    return [bool(group.flags & compute) for group in groups].index(True)
