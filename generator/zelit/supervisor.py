"""Starting, timing and killing the processes that test a stack: cases, probes, traced programs.

Any of them may hang, crash, print without end or leave a child behind. None outlives zelit.
"""

import ctypes
import math
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from zelit.errors import ZelitError

# What a program prints goes to one pipe, in the order in which it was written.
CAPTURED: dict[str, Any] = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
}

_PR_SET_PDEATHSIG = 1
_QUIET_SECONDS = 0.05  # after which a pipe that an ended process left open is given up
_KILL_SECONDS = 2
_prctl = ctypes.CDLL(None).prctl


class Process:
    """A child process. It is killed when its `with` block ends, or the thread that started it."""

    def __init__(
        self,
        command: Sequence[str | Path],
        variables: Mapping[str, str],
        *,
        before_exec: Callable[[], None] = lambda: None,
        **options: Any,
    ) -> None:
        """`options` are those of subprocess.Popen."""

        def in_child() -> None:
            _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
            before_exec()

        try:
            self._child = subprocess.Popen(command, env=variables, preexec_fn=in_child, **options)
        except OSError as error:
            raise ZelitError(f"can't run {command[0]}: {error.strerror}") from error
        self.pid = self._child.pid
        self.deadline = math.inf  # by time.monotonic; `read` and `wait` give up then

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def output(self) -> int:
        """The pipe of a process that was started with CAPTURED."""
        assert self._child.stdout
        return self._child.stdout.fileno()

    @property
    def status(self) -> int | None:
        """Its exit status, negative for a signal, or None while it runs."""
        return self._child.poll()

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() >= self.deadline

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def read(self, *pipes: int) -> Iterator[tuple[int, bytes]]:
        """What arrives on each pipe, until all are closed, the process has ended, or time is up.

        When several pipes have something, they are read in the order given.
        """
        waiting = list(pipes)
        events = select.poll()
        for pipe in pipes:
            events.register(pipe, select.POLLIN)
        while waiting and not self.is_overdue:
            # Asked before the pipes are, so that nothing written before the exit is missed.
            has_ended = self.status is not None
            ready = dict(events.poll(_QUIET_SECONDS * 1000))
            if has_ended and not ready:
                return
            for pipe in [each for each in waiting if each in ready]:
                if data := _take(pipe):
                    yield pipe, data
                else:
                    waiting.remove(pipe)
                    events.unregister(pipe)

    def wait(self) -> int | None:
        """Its exit status, or None if it still runs at the deadline."""
        left = self.deadline - time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(max(left, 0) if math.isfinite(left) else None)
        return self.status

    def send(self, number: int) -> None:
        self._child.send_signal(number)

    def close(self) -> None:
        """If it still runs, kill it and all that it has started."""
        if self.status is None:
            kill_family(self.pid)
            # One that is stuck in the kernel's driver can't be killed, and mustn't hold us too.
            self.allow(_KILL_SECONDS)
            self.wait()
        if self._child.stdout:
            self._child.stdout.close()


def run(
    command: Sequence[str | Path], variables: Mapping[str, str], seconds: float
) -> tuple[int | None, bytes]:
    """A program's exit status, or None if it ran out of time, and all that it printed."""
    with Process(command, variables, **CAPTURED) as process:
        process.allow(seconds)
        output = b"".join(data for _, data in process.read(process.output))
        return process.wait(), output


def kill_family(pid: int) -> None:
    """Kill a process's descendants, and the process too unless it is this one."""
    import psutil  # slow to import, and most programs end by themselves

    with suppress(psutil.Error):
        head = psutil.Process(pid)
        # Parents come first, so that none lives to take its child's death for a crash.
        for member in [head, *head.children(recursive=True)]:
            if member.pid != os.getpid():
                with suppress(psutil.Error):
                    member.kill()


def _take(pipe: int) -> bytes:
    try:
        return os.read(pipe, 1 << 16)
    except ConnectionError:  # a socket whose other end was killed
        return b""
