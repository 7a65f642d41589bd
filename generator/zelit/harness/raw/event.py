"""An event in a case that has no SYCL. One that the host signals is a gate."""

from typing import Any

from zelit.harness import idleness, native
from zelit.harness.event import NativeEvent
from zelit.trace.results import NOT_READY
from zelit.ze.bindings import ZeError

_PATIENCE = 50_000_000  # nanoseconds in which a device can signal what it shouldn't


class RawEvent(NativeEvent):
    def __init__(self, context: Any, name: str) -> None:
        """NativeEvent needs only the handle and the cleanup, which a RawContext has too."""
        super().__init__(context, name)
        context._cleanup.callback(self.destroy)

    def wait(self) -> None:
        native.call("zeEventHostSynchronize", self._handle, native.FOREVER)

    def print_status(self) -> None:
        """Put in the ledger whether it has signalled, once the driver has had its chance."""
        idleness.wait_until_settled()
        try:
            native.call("zeEventHostSynchronize", self._handle, _PATIENCE)
        except ZeError as error:
            if error.result != NOT_READY:
                raise
            native.say(f"status {self.name} pending")
        else:
            native.say(f"status {self.name} signalled")
