"""Events: native ones, which the host signals or a command does, and SYCL's handles to them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from zelit.harness import bridge, native
from zelit.harness.handle import Handle
from zelit.harness.idleness import wait_until_blocked
from zelit.harness.ownership import Native
from zelit.ze.bindings import constant, struct

if TYPE_CHECKING:
    from zelit.harness.native_context import NativeContext


class NativeEvent(Native):
    """In a pool of its own, which goes with the context."""

    def __init__(self, context: "NativeContext", name: str) -> None:
        visible = constant("ZE_EVENT_POOL_FLAG_HOST_VISIBLE")
        description = struct("ze_event_pool_desc_t", flags=visible, count=1)
        pool = native.create(
            "zeEventPoolCreate", f"{name}.pool", context._handle, description, 0, None
        )
        context._cleanup.callback(native.destroy, "zeEventPoolDestroy", f"{name}.pool", pool)

        host = constant("ZE_EVENT_SCOPE_FLAG_HOST")
        description = struct("ze_event_desc_t", signal=host, wait=host)
        handle = native.create("zeEventCreate", name, pool, description)
        super().__init__(name, handle, "zeEventDestroy")
        self._context = context

    def follow(self, gate: "Event") -> None:
        """Have the device signal this event once `gate` opens."""
        context = self._context
        commands = context._list(f"{self.name}.list", context._cleanup, synchronous=False)
        context._cleanup.callback(
            native.call, "zeCommandListHostSynchronize", commands, native.FOREVER
        )
        native.call("zeCommandListAppendBarrier", commands, self._handle, 1, [gate._handle])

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
                wait_until_blocked(ended)
            finally:
                self.open()

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()


class Event(NativeEvent):
    """One that SYCL work can wait for, and that the harness looks after. A gate is such."""

    def __init__(self, context: "NativeContext", name: str) -> None:
        super().__init__(context, name)
        context._cleanup.callback(self.destroy)
        keep = bridge.ownership("keep")
        self._live = bridge.make("make_event", self._handle, context._pointer, keep)
        context._cleanup.callback(bridge.call, "release_event", self._live)


class SyclEvent(Handle):
    _KIND = "event"

    def wait(self) -> None:
        native.say(f"await {self.name}")
        bridge.call("wait_event", self._live)
        native.say(f"awaited {self.name}")

    def print_status(self) -> None:
        is_complete = bridge.make("is_complete", self._live)
        native.say(f"status {self.name} {'complete' if is_complete else 'pending'}")


Awaitable = Event | SyclEvent
