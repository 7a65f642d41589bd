"""Events: native ones in a SYCL context, and SYCL's handles to them."""

from zelit.harness import ledger
from zelit.harness.level_zero.event import Event
from zelit.harness.level_zero.gates import gated_list
from zelit.harness.sycl import bridge
from zelit.harness.sycl.context import SyclContext
from zelit.harness.sycl.handle import Handle


class NativeEvent(Event):
    def __init__(self, context: SyclContext, name: str) -> None:
        super().__init__(context.native, name)
        self._context = context

    def follow(self, gate: Event) -> None:
        """Have the device signal this event once `gate` opens."""
        native = self._context.native
        commands = gated_list(native, f"{self.name}.list", self._context.device.handle)
        native.cleanup.callback(commands.wait)
        commands.append("zeCommandListAppendBarrier", signal=self, after=gate)


class KeptEvent(NativeEvent):
    """One that SYCL work can wait for, and that the harness looks after. A gate is such."""

    def __init__(self, context: SyclContext, name: str) -> None:
        super().__init__(context, name)
        context.native.adopt(self)
        self.pointer = bridge.make("make_event", self.handle, context.pointer, bridge.KEEP)
        context.native.cleanup.callback(bridge.call, "release_event", self.pointer)


class SyclEvent(Handle):
    KIND = "event"

    def wait(self) -> None:
        ledger.say(f"await {self.name}")
        bridge.call("wait_event", self.pointer)
        ledger.say(f"awaited {self.name}")

    def print_status(self) -> None:
        is_complete = bridge.make("is_complete", self.pointer)
        ledger.say(f"status {self.name} {'complete' if is_complete else 'pending'}")


Awaitable = KeptEvent | SyclEvent
