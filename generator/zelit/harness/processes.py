"""A case of two processes. Both run its text, as the ranks of an MPI program do, and take turns."""

import ctypes
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from zelit.harness import idleness, ledger
from zelit.harness.level_zero import calls, devices
from zelit.trace import markers, records
from zelit.ze.bindings import constant, struct

__all__ = ["fork", "join", "print_drivers", "rounds", "turn"]

PARENT = "parent"

_PR_SET_PTRACER = 0x59616D61

posted: dict[str, Any] = {}  # what either process has put here, the other finds at its next turn


class _ChildEnds(BaseException):
    """Takes the child past the rest of the case."""


class _Pair:
    def __init__(self, child: str, *, is_late: bool) -> None:
        self.child, self.is_late, self.holder = child, is_late, PARENT
        parent, down, up = os.getpid(), os.pipe(), os.pipe()
        self.pid = os.fork()
        self.name = PARENT if self.pid else child
        inward, outward = (up, down) if self.pid else (down, up)
        self._reader, self._writer = os.fdopen(inward[0], "rb"), os.fdopen(outward[1], "wb")
        os.close(inward[1])
        os.close(outward[0])
        if not self.pid:
            markers.write(markers.FORK, f"{parent} {child}")
        # SYCL's IPC takes a descriptor out of the exporter, which its specification says must
        # allow that. The call fails where the kernel needs no such leave.
        ctypes.CDLL(None).prctl(_PR_SET_PTRACER, ctypes.c_ulong(self.pid or parent), 0, 0, 0)
        self._hand_over(child)  # so that the ledger has the fork before the parent goes on
        self._hand_over(PARENT)

    def turn(self, name: str) -> bool:
        if name not in (PARENT, self.child):
            raise ValueError(f"the processes are {PARENT} and {self.child}, and none is {name!r}")
        if name != self.holder:
            self._hand_over(name)
        return name == self.name

    def join(self) -> None:
        self.turn(self.child)
        if self.pid:
            self._reap()
        elif self.is_late:  # as multiprocessing ends it: the stack is its parent's to tear down
            markers.write(markers.END)
            os._exit(0)
        else:
            raise _ChildEnds
        self._reader.close()
        self._writer.close()

    def _hand_over(self, name: str) -> None:
        self.holder = name
        try:
            if name == self.name:
                posted.update(pickle.load(self._reader))
            else:
                pickle.dump(posted, self._writer)
                self._writer.flush()
        except (EOFError, BrokenPipeError):
            self._follow()

    def _follow(self) -> NoReturn:
        """The other process has ended, and the trace says why."""
        if self.pid:
            self._reap()
        os._exit(1)

    def _reap(self) -> None:
        """The runner sees only the parent's end, so a child's bad end becomes the parent's."""
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        if status:
            ledger.say(str(records.Lost(self.child)))
        if status < 0:
            with suppress(OSError):  # SIGKILL has no handler
                signal.signal(-status, signal.SIG_DFL)
            signal.raise_signal(-status)
        if status:
            os._exit(abs(status))


_pairs: list[_Pair] = []  # one at most


def fork(name: str, *, late: bool = False) -> None:
    """Start the second process: before Level Zero has started, or if `late`, after."""
    ledger.check_name(name)
    if _pairs or name == PARENT:
        raise ValueError(f"a case has one child at a time, which isn't called {PARENT}")
    if late != (b"/libze_loader.so" in Path("/proc/self/maps").read_bytes()):
        state = "has not started yet" if late else "has started already: use case(start=False)"
        raise RuntimeError(f"{name} can't be forked here, since Level Zero {state}")
    if late:
        idleness.wait_until_settled()  # a lock that another thread held would stay held
        posted["drivers"] = _drivers(list(devices.by_driver()))
    _pairs.append(_Pair(name, is_late=late))


def turn(name: str) -> bool:
    """Wait until the other process has had its turn, and say whether this one is `name`."""
    return _pairs[0].turn(name) if _pairs else name == PARENT


def join() -> None:
    """The child's case ends here, and the parent waits until the child has exited."""
    if _pairs:
        _pairs[0].join()
        _pairs.clear()


def rounds(count: int) -> Iterator[None]:
    """One round to fill any cache, and `count` more. Then say how many descriptors those left."""
    yield
    before = _descriptors()
    yield from [None] * count
    ledger.say(
        f"descriptors {_pairs[0].name if _pairs else PARENT} left={max(_descriptors() - before, 0)}"
    )


def print_drivers(call: str) -> None:
    """Start Level Zero in a late child with `call`, and compare what it finds with the parent's."""
    if call == "zeInit":
        found = _drivers(list(devices.by_driver()))
    else:
        gpu = constant("ZE_INIT_DRIVER_TYPE_FLAG_GPU")
        found = _drivers(calls.loader().list(call, struct("ze_init_driver_type_desc_t", flags=gpu)))
    before = posted["drivers"]
    ours, theirs = ([gpu for gpus in each.values() for gpu in gpus] for each in (found, before))
    missing, repeated = len({*theirs} - {*ours}), len(ours) - len({*ours})
    ledger.say(f"gpus {call} missing={missing} repeated={repeated}")
    inherited = len(found.keys() & before.keys())
    ledger.say(f"drivers {call} inherited={inherited} new={len(found) - inherited}")


@contextmanager
def joined() -> Iterator[None]:
    """Around a case's block."""
    posted.clear()
    with suppress(_ChildEnds):
        yield
        join()


def exit_if_child() -> None:
    if _pairs:
        sys.exit()


def _drivers(handles: list[int]) -> dict[int, list[str]]:
    """The UUIDs of each one's devices."""
    listed = calls.loader().list
    return {driver: list(map(devices.uuid, listed("zeDeviceGet", driver))) for driver in handles}


def _descriptors() -> int:
    idleness.wait_until_settled()  # a driver may leave a close to a thread of its own
    return len(list(Path("/proc/self/fd").iterdir()))
