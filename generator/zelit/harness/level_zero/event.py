"""Events. One that the host signals, to let waiting work go on, is a gate."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, Self

from zelit.harness import idleness, ledger
from zelit.harness.level_zero import calls
from zelit.harness.level_zero.objects import Context, Object
from zelit.trace.results import NOT_READY
from zelit.ze.bindings import ZeError, constant, struct


class EventPool(Object):
    """For one event that the host can see."""

    DESTROY = "zeEventPoolDestroy"

    def __init__(self, context: Context, name: str) -> None:
        visible = constant("ZE_EVENT_POOL_FLAG_HOST_VISIBLE")
        description = struct("ze_event_pool_desc_t", flags=visible, count=1)
        handle = calls.create("zeEventPoolCreate", name, context.handle, description, 0, None)
        super().__init__(name, handle)


class RuntimeEvent(Object):
    """One that the runtime created, in a pool that the harness doesn't know."""

    DESTROY = "zeEventDestroy"


class Event(Object):
    """In a pool of its own, which goes with the context."""

    DESTROY = "zeEventDestroy"
    _shut_gates: ClassVar[list["Event"]] = []

    def __init__(self, context: Context, name: str) -> None:
        pool = context.adopt(EventPool(context, f"{name}.pool"))
        host = constant("ZE_EVENT_SCOPE_FLAG_HOST")
        description = struct("ze_event_desc_t", signal=host, wait=host)
        super().__init__(name, calls.create("zeEventCreate", name, pool.handle, description))

    def as_gate(self) -> Self:
        self._shut_gates.append(self)
        return self

    @classmethod
    def open_gates(cls) -> None:
        for gate in [each for each in cls._shut_gates if each.is_ours]:
            gate.open()

    def wait(self) -> None:
        calls.call("zeEventHostSynchronize", self.handle, calls.FOREVER)

    def signals_within(self, nanoseconds: int) -> bool:
        try:
            calls.call("zeEventHostSynchronize", self.handle, nanoseconds)
        except ZeError as error:
            if error.result != NOT_READY:
                raise
            return False
        return True

    def open(self) -> None:
        # Said first, so that nothing that waited for the gate can stand before this line.
        ledger.say(f"open {self.name}")
        calls.call("zeEventHostSignal", self.handle)
        if self in self._shut_gates:
            self._shut_gates.remove(self)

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
