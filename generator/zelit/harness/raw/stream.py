"""The work of one device in one context: an immediate list, and an event for each command."""

import functools
from typing import Any

from zelit.harness import idleness, ledger
from zelit.harness.level_zero.commands import CommandList
from zelit.harness.level_zero.event import Event
from zelit.harness.level_zero.objects import Context

_PATIENCE = 50_000_000  # nanoseconds in which a device can signal what it shouldn't


class RawEvent(Event):
    def print_status(self) -> None:
        """Put in the ledger whether it has signalled, once the driver has had its chance."""
        idleness.wait_until_settled()
        status = "signalled" if self.signals_within(_PATIENCE) else "pending"
        ledger.say(f"status {self.name} {status}")


class Stream:
    def __init__(self, context: Context, name: str, device: int) -> None:
        self.context, self._name, self.device = context, name, device

    def event(self, name: str) -> RawEvent:
        return self.context.adopt(RawEvent(self.context, name))

    def append(
        self, call_name: str, *arguments: Any, name: str = "done", after: Event | None = None
    ) -> RawEvent:
        """Give the event, called `name`, that the command signals."""
        commands, done = self.commands, self.event(name)
        commands.append(call_name, *arguments, signal=done, after=after)
        self.context.cleanup.callback(done.wait)  # before anything that it uses goes
        return done

    @functools.cached_property
    def commands(self) -> CommandList:
        commands = self.context.adopt(CommandList.immediate(self.context, self._name, self.device))
        self.context.cleanup.callback(commands.wait)
        return commands
