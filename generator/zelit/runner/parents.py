"""The processes that cases are forked from, to save their imports. harness/parent.py is one."""

import functools
import json
import multiprocessing.util
import os
import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from zelit.errors import ZelitError
from zelit.harness.faults import FAILING_ALLOCATION
from zelit.harness.parent import READY
from zelit.supervisor import CAPTURED, Process

# For each worker, of which there is one for each core. A parent takes about 50 MB.
_KEPT = max(2, 32 // len(os.sched_getaffinity(0)))
_OF_ONE_CASE = ("LIT_CURRENT_TESTCASE", FAILING_ALLOCATION)


class Parent:
    """Started with its cases' very variables, so that those read at load time hold too."""

    def __init__(self, python: Path, loads: Sequence[str], variables: Mapping[str, str]) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = [str(python), "-P", "-m", "zelit.harness.parent", str(theirs.fileno())]
            self.process = Process(
                [*command, *loads], variables, pass_fds=[theirs.fileno()], **CAPTURED
            )

    @functools.cached_property
    def can_fork(self) -> bool:
        """Not if it refused, or if its imports printed something: that belongs in each trace."""
        ours = self._socket.fileno()
        if next(self.process.read(self.process.output, ours), None) == (ours, READY):
            return True
        self.close()
        return False

    def fork(self, case: Path, folder: Path, variables: Mapping[str, str]) -> Iterator[bytes]:
        """Start a case, and yield what it prints until it has ended or time is up."""
        own = {name: variables[name] for name in _OF_ONE_CASE if name in variables}
        request = json.dumps({"case": str(case), "folder": str(folder), "variables": own})
        output, theirs = os.pipe()
        try:
            with suppress(ConnectionError):  # `wait` finds that the parent is gone
                socket.send_fds(self._socket, [request.encode()], [theirs])
            os.close(theirs)
            for _, data in self.process.read(output):
                yield data
        finally:
            os.close(output)

    def wait(self) -> int | None:
        """The case's exit status, negative for a signal, or None if time is up."""
        for _, status in self.process.read(self._socket.fileno()):
            return int(status)
        if self.process.is_overdue:
            return None
        raise ZelitError("the process that the case was forked from has been killed")

    def close(self) -> None:
        """Its case, if it has one, ends with it."""
        self.process.close()
        self._socket.close()


_parents: dict[object, Parent] = {}  # the one that was used last is last


def find(
    python: Path, loads: Sequence[str], variables: Mapping[str, str], deadline: float
) -> Parent | None:
    """A parent that has loaded a module and some libraries under `variables`, if one can fork."""
    shared = {name: value for name, value in variables.items() if name not in _OF_ONE_CASE}
    key = (python, *loads, frozenset(shared.items()))
    parent = _parents.pop(key, None)
    if parent and parent.can_fork and parent.process.status is not None:
        parent.close()
        parent = None
    if parent is None:
        _close_at_exit()
        if len(_parents) >= _KEPT:
            _parents.pop(next(iter(_parents))).close()
        parent = Parent(python, loads, shared)
    parent.process.deadline = deadline
    if parent.can_fork or time.monotonic() < deadline:  # a slow start is worth another try
        _parents[key] = parent
    return parent if parent.can_fork else None


@functools.cache
def _close_at_exit() -> None:
    def close() -> None:
        while _parents:
            _parents.popitem()[1].close()

    multiprocessing.util.Finalize(None, close, exitpriority=0)  # a worker runs no atexit handler


def _forget() -> None:
    """A forked worker starts parents of its own, since one serves a single case at a time."""
    _parents.clear()
    _close_at_exit.cache_clear()


os.register_at_fork(after_in_child=_forget)
