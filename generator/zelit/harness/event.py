"""A Level Zero event that SYCL work can wait for. One that the host signals is a gate."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from zelit.harness import bridge, native
from zelit.harness.idleness import wait_until_blocked
from zelit.ze.bindings import constant, struct

if TYPE_CHECKING:
    from zelit.harness.context import Context


class Event:
    def __init__(self, context: "Context", name: str) -> None:
        self.name = name
        cleanup = context._cleanup
        visible = constant("ZE_EVENT_POOL_FLAG_HOST_VISIBLE")
        description = struct("ze_event_pool_desc_t", flags=visible, count=1)
        pool = native.create(
            "zeEventPoolCreate", f"{name}.pool", context._handle, description, 0, None
        )
        cleanup.callback(native.destroy, "zeEventPoolDestroy", f"{name}.pool", pool)

        host = constant("ZE_EVENT_SCOPE_FLAG_HOST")
        description = struct("ze_event_desc_t", signal=host, wait=host)
        self._handle = native.create("zeEventCreate", name, pool, description)
        cleanup.callback(native.destroy, "zeEventDestroy", name, self._handle)

        keep = bridge.ownership("keep")
        self._sycl = bridge.make("make_event", self._handle, context._sycl.addressof_ref(), keep)
        cleanup.callback(bridge.call, "release_event", self._sycl)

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
