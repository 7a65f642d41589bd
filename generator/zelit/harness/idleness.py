"""Telling that this process is blocked from the state of its threads, and not from a clock.

A fixed sleep can't: on a busy machine a thread that is about to return looks the same as one that
is stuck.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SAMPLES = 10  # in a row, so that a hand-over between two threads isn't taken for a standstill
_STUCK_SAMPLES = 50  # a thread that waits for Python's lock wakes every 5 ms
_INTERVAL = 0.002
_SETTLE_SECONDS = 2
_SPIN_SECONDS = 0.05  # of processor time in one call: v1 and GPU drivers wait by spinning

_pending: list[object] = []  # what identifies each call under way


@contextmanager
def watched() -> Iterator[None]:
    """Around a call into SYCL or Level Zero, so that another thread can tell whether it blocks."""
    _pending.append(call := object())
    try:
        yield
    finally:
        _pending.remove(call)


def wait_until_blocked(ended: threading.Event) -> None:
    """Return when a watched call has every thread asleep or spinning, or `ended` is set."""
    seen, start, idle = None, 0.0, 0
    while not ended.wait(_INTERVAL):
        spent = time.process_time() - time.thread_time()
        call = next(iter(_pending[-1:]), None)
        if call is None or call is not seen:
            seen, start, idle = call, spent, 0
            continue
        idle = idle + 1 if _others_are_asleep() else 0
        if idle == _SAMPLES or spent - start > _SPIN_SECONDS:
            return


def is_stuck(thread_id: int, ended: threading.Event) -> bool:
    """Whether that thread falls asleep and never once wakes, before `ended` is set."""
    task, seen, still = Path(f"/proc/self/task/{thread_id}"), None, 0
    while still < _STUCK_SAMPLES and not ended.wait(_INTERVAL):
        switches = (task / "status").read_bytes().partition(b"voluntary_ctxt_switches")[2]
        still = still + 1 if switches == seen and _is_asleep(task) else 0
        seen = switches
    return not ended.is_set()


def wait_until_settled() -> None:
    """Return when every other thread is asleep, or after a time if one of them never is."""
    deadline = time.monotonic() + _SETTLE_SECONDS
    while not (_others_are_asleep() and _others_are_asleep()) and time.monotonic() < deadline:
        time.sleep(_INTERVAL)


def _others_are_asleep() -> bool:
    me = str(threading.get_native_id())
    return all(_is_asleep(task) for task in Path("/proc/self/task").iterdir() if task.name != me)


def _is_asleep(task: Path) -> bool:
    try:
        state = (task / "stat").read_bytes().rpartition(b")")[2].split()[0]
    except (OSError, IndexError):  # the thread has just ended
        return False
    try:
        # One that waits for the trace's reader is not waiting for the gate.
        return state == b"S" and b"pipe_write" not in (task / "wchan").read_bytes()
    except OSError:  # not every kernel has wchan
        return True
