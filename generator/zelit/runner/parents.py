"""The processes that a worker's cases are forked from. harness/parent.py is their side."""

import functools
import json
import multiprocessing.util
import os
import select
import socket
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import BinaryIO

from zelit.errors import ZelitError
from zelit.harness.parent import LONGEST_MESSAGE, READY

# For each worker, of which lit starts one for each core. A parent takes about 25 MB.
_KEPT = max(2, 32 // len(os.sched_getaffinity(0)))
_OF_ONE_CASE = ("LIT_CURRENT_TESTCASE",)


class Parent:
    """Started with its cases' very variables, so that those read at load time hold too."""

    def __init__(self, python: str, module: str, variables: Mapping[str, str]) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(
                [python, "-P", "-m", "zelit.harness.parent", str(theirs.fileno()), module],
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
            )

    @functools.cached_property
    def can_fork(self) -> bool:
        """Not if it refused, or if its imports printed something: that belongs in each trace."""
        assert self.process.stdout
        printed = self.process.stdout.fileno()
        stirred, _, _ = select.select([self._socket.fileno(), printed], [], [])
        if printed not in stirred and self._socket.recv(LONGEST_MESSAGE) == READY:
            return True
        self.close()
        return False

    def fork(self, case: str, folder: str, variables: Mapping[str, str]) -> BinaryIO:
        """Start a case, and return the pipe that it prints to."""
        own = {name: variables[name] for name in _OF_ONE_CASE if name in variables}
        request = json.dumps({"case": case, "folder": folder, "variables": own})
        output, theirs = os.pipe()
        with suppress(ConnectionError):  # `wait` finds that the parent is gone
            socket.send_fds(self._socket, [request.encode()], [theirs])
        os.close(theirs)
        return os.fdopen(output, "rb", buffering=0)

    def read(self, output: BinaryIO) -> Iterator[bytes]:
        """What the case prints, until nothing holds the pipe open or the parent is killed."""
        events = select.poll()
        events.register(output, select.POLLIN)
        events.register(self._socket, select.POLLHUP)
        while output.fileno() in dict(events.poll()) and (chunk := output.read(1 << 16)):
            yield chunk

    def wait(self) -> int | None:
        """The case's exit status, negative for a signal, or None if the parent was killed."""
        with suppress(ConnectionError):
            if status := self._socket.recv(LONGEST_MESSAGE):
                return int(status)
        return None

    def close(self) -> None:
        """Its case, if it has one, ends with it."""
        self.process.kill()
        with self._socket, self.process:
            pass


_parents: dict[object, Parent] = {}  # the one that was used last is last


def find(python: str, module: str, variables: Mapping[str, str]) -> Parent:
    """The parent that has imported `module` under `variables`, started if there is none."""
    shared = {name: value for name, value in variables.items() if name not in _OF_ONE_CASE}
    key = (python, module, frozenset(shared.items()))
    parent = _parents.pop(key, None)
    if parent and parent.can_fork and parent.process.poll() is not None:
        parent.close()
        parent = None
    if parent is None:
        _close_at_exit()
        if len(_parents) >= _KEPT:
            _parents.pop(next(iter(_parents))).close()
        try:
            parent = Parent(python, module, shared)
        except OSError as error:
            raise ZelitError(f"can't run {python}: {error.strerror}") from error
    _parents[key] = parent
    return parent


@functools.cache
def _close_at_exit() -> None:
    def close() -> None:
        while _parents:
            _parents.popitem()[1].close()

    multiprocessing.util.Finalize(None, close, exitpriority=0)  # a worker runs no atexit handler
