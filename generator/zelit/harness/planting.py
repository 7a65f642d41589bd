"""The faults that are planted above the driver, between the case and the runtime.

For an ownership fault the runtime is told to keep the object, and the fault plays the runtime's
part. Its calls have no marker, so the ledger takes them for the runtime's.
"""

import ctypes
import functools
import os
from collections.abc import Callable
from contextlib import suppress

from zelit.harness.level_zero.calls import call
from zelit.harness.level_zero.memory import Memory
from zelit.harness.level_zero.objects import Object
from zelit.ze.bindings import ZeError, struct

_DESTROYS_UNDER_TRANSFER = {"transfer-leaks": 0, "double-free": 2, "free-while-in-use": 1}


class FaultyOwner:
    """Destroys a wrapped object in the runtime's place, `times` times."""

    def __init__(self, destroy: Callable[[], None], times: int = 1) -> None:
        self._destroy, self._times = destroy, times

    def before_release(self) -> None:
        if _planted() == "free-while-in-use":
            self.after_last_release()

    def after_last_release(self) -> None:
        times, self._times = self._times, 0
        for _ in range(times):
            self._destroy()


def faulty_owner(wrapped: Object, ownership: str) -> FaultyOwner | None:
    """None if the planted fault, if any, leaves this object to the runtime."""
    fault, destroy = _planted(), functools.partial(_destroy, wrapped)
    if ownership == "keep":
        return FaultyOwner(destroy) if fault == "keep-freed" else None
    if fault == "free-in-wrong-context" and isinstance(wrapped, Memory):
        return FaultyOwner(functools.partial(_free_in_another_context, wrapped))
    if fault in _DESTROYS_UNDER_TRANSFER:
        return FaultyOwner(destroy, _DESTROYS_UNDER_TRANSFER[fault])
    return None


def plant_crash_at_exit() -> None:
    """Among C's exit handlers, which is where the runtime tears itself down."""
    if _planted() == "crash-at-exit":
        libc = ctypes.CDLL(None)
        libc.on_exit(libc.abort, None)


def loses_async_free() -> bool:
    return _planted() == "async-free-lost"


def _planted() -> str:
    return os.environ.get("ZELIT_FAULT", "")


def _destroy(wrapped: Object) -> None:
    with suppress(ZeError):
        call(wrapped.DESTROY, *wrapped.destroy_arguments)


def _free_in_another_context(memory: Memory) -> None:
    other = call("zeContextCreate", memory.context.driver, struct("ze_context_desc_t"))
    with suppress(ZeError):
        call("zeMemFree", other, memory.handle)
    call("zeContextDestroy", other)
