"""Going on as an application would, when a simulated device makes an allocation fail.

What the stack does after its exception is then under test too, so the case doesn't stop dead.
"""

import ctypes
import os
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from zelit.harness import ledger
from zelit.harness.faults import FAILING_ALLOCATION
from zelit.harness.level_zero.devices import NoDeviceError
from zelit.harness.level_zero.event import Event
from zelit.harness.running import Refusals
from zelit.trace import markers, records

_is_asked_for = threading.Event()  # by the case itself, and not by a sweep


def fail_allocation(number: int) -> None:
    """Have the emulated card fail the driver's allocation of that number, counted from now."""
    if number < 1:
        raise ValueError(f"allocations are counted from 1, so there is none numbered {number}")
    fail = getattr(ctypes.CDLL(None), "zelitFailAllocation", None)
    if fail is None:
        raise RuntimeError("only the emulated card fails an allocation for a case: require it")
    fail(ctypes.c_uint64(number))
    _is_asked_for.set()


@contextmanager
def outlasted(refusals: Refusals, release: Callable[[], None]) -> Iterator[None]:
    """After an exception, open the gates, call `release`, and leave through the normal exit.

    That is a good end for a case that asked for the failure. A sweep's case has stopped early.
    """
    caught: Refusals = (*refusals, NoDeviceError)
    try:
        yield
    except caught as error:
        if not _is_asked_for.is_set():
            if not os.environ.get(FAILING_ALLOCATION):
                raise
            markers.write(markers.REFUSED, f"{type(error).__name__}: {error}")
        traceback.clear_frames(error.__traceback__)  # they hold SYCL objects
        Event.open_gates()
        release()
        if not _is_asked_for.is_set():
            raise SystemExit(1) from None
        markers.write(markers.ABANDON)
    if _is_asked_for.is_set():
        ledger.say(str(records.SURVIVAL))
