"""A Level Zero event that the host can see. One that the host signals is a gate."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from zelit.harness import idleness, native
from zelit.trace.calls import NOT_READY
from zelit.ze.bindings import ZeError, constant, struct

_PATIENCE = 50_000_000  # nanoseconds in which a device can signal what it shouldn't


class RawEvent:
    def __init__(self, name: str, context: int, cleanup: ExitStack) -> None:
        self.name = name
        visible = constant("ZE_EVENT_POOL_FLAG_HOST_VISIBLE")
        description = struct("ze_event_pool_desc_t", flags=visible, count=1)
        pool = native.create("zeEventPoolCreate", f"{name}.pool", context, description, 0, None)
        cleanup.callback(native.destroy, "zeEventPoolDestroy", f"{name}.pool", pool)

        host = constant("ZE_EVENT_SCOPE_FLAG_HOST")
        description = struct("ze_event_desc_t", signal=host, wait=host)
        self._handle = native.create("zeEventCreate", name, pool, description)
        cleanup.callback(native.destroy, "zeEventDestroy", name, self._handle)

    def open(self) -> None:
        # Said first, so that nothing that waited for the gate can stand before this line.
        native.say(f"open {self.name}")
        native.call("zeEventHostSignal", self._handle)

    @contextmanager
    def opens_when_blocked(self) -> Iterator[None]:
        """Open the gate from another thread, once the block is stuck or has ended.

        The ledger's order then tells which: `open` stands inside a call that blocked.
        """
        ended = threading.Event()

        def watch() -> None:
            try:
                idleness.wait_until_blocked(ended)
            finally:
                self.open()

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()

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
