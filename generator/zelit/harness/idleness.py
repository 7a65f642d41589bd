"""Telling that this process is blocked from the state of its threads, and not from a clock.

A fixed sleep can't: on a busy machine a thread that is about to return looks the same as one that
is stuck.
"""

import threading
import time
from pathlib import Path

_SAMPLES = 10  # in a row, so that a hand-over between two threads isn't taken for a standstill
_INTERVAL = 0.002
_SPIN_SECONDS = 1.0  # of processor time: a GPU's driver waits by spinning, and is never idle


def wait_until_blocked(ended: threading.Event) -> None:
    """Return when every other thread is asleep or has long been spinning, or `ended` is set."""
    start = time.process_time() - time.thread_time()
    idle = 0
    while idle < _SAMPLES and not ended.wait(_INTERVAL):
        if time.process_time() - time.thread_time() - start > _SPIN_SECONDS:
            return
        idle = idle + 1 if _others_are_asleep() else 0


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
