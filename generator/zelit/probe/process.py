"""Running a program that may hang, crash or print without end, and keeping what it answered."""

import json
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from zelit.errors import ZelitError

MAX_OUTPUT = 32 << 20  # a traced runtime that polls a hung GPU prints this in seconds
_POLL_SECONDS = 0.05
_KILL_SECONDS = 2


@dataclass
class Ending:
    answers: list[dict[str, Any]] = field(default_factory=list)
    output: bytearray = field(default_factory=bytearray)  # stdout and stderr
    status: int | None = None  # negative for a signal, and None if it hung
    waited: float = 0  # for the answer that never came


def run(
    command: Sequence[str | Path], variables: Mapping[str, str], *, first: float, then: float
) -> Ending:
    """The program gets one more argument: a descriptor for its answers, a JSON object a line.

    It has `first` seconds for its first answer, and `then` seconds for each later one and to exit.
    Printing more than MAX_OUTPUT is a hang too.
    """
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb", buffering=0) as answers:
        try:
            process = subprocess.Popen(
                [*command, str(writer)],
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                pass_fds=[writer],
                process_group=0,
            )
        except OSError as error:
            raise ZelitError(f"can't run {command[0]}: {error.strerror}") from error
        finally:
            os.close(writer)
        assert process.stdout
        with process.stdout as output:
            try:
                return _watch(process, answers, output, first, then)
            finally:
                _stop(process)


def _watch(
    process: "subprocess.Popen[bytes]",
    answers: IO[bytes],
    output: IO[bytes],
    first: float,
    then: float,
) -> Ending:
    ending, pending = Ending(waited=first), b""
    deadline = time.monotonic() + first
    with selectors.DefaultSelector() as selector:
        for pipe in (answers, output):
            selector.register(pipe, selectors.EVENT_READ, pipe)
        while time.monotonic() < deadline and len(ending.output) < MAX_OUTPUT:
            # Asked before the pipes are, so that nothing written before the exit is missed. The
            # pipes may never close, if the program has left a child behind.
            ending.status = process.poll()
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    ending.status = process.wait(deadline - time.monotonic())
                break
            ready = selector.select(_POLL_SECONDS)
            if not ready and ending.status is not None:
                break
            for pipe in (key.data for key, _ in ready):
                data = pipe.read(1 << 16)
                if not data:
                    selector.unregister(pipe)
                elif pipe is output:
                    ending.output += data
                else:
                    *lines, pending = (pending + data).split(b"\n")
                    ending.answers += map(json.loads, lines)
                    ending.waited, deadline = then, time.monotonic() + then
    return ending


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        # One that is stuck in the kernel's driver can't be killed, and mustn't hold the probe too.
        with suppress(subprocess.TimeoutExpired):
            process.wait(_KILL_SECONDS)
