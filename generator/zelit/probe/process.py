"""Running an arm, which may hang, crash or print without end, and keeping what it answered."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zelit.supervisor import CAPTURED, Process

MAX_OUTPUT = 32 << 20  # a traced runtime that polls a hung GPU prints this in seconds


@dataclass
class Transcript:
    answers: list[dict[str, Any]] = field(default_factory=list)
    output: bytearray = field(default_factory=bytearray)  # stdout and stderr
    status: int | None = None  # negative for a signal, and None if it hung
    waited: float = 0  # for the answer that never came


def run(
    command: Sequence[str | Path], variables: Mapping[str, str], *, first: float, then: float
) -> Transcript:
    """The program gets one more argument: a descriptor for its answers, a JSON object a line.

    It has `first` seconds for its first answer, and `then` seconds for each later one and to exit.
    Printing more than MAX_OUTPUT is a hang too.
    """
    answers, theirs = os.pipe()
    with ExitStack() as cleanup:
        cleanup.callback(os.close, answers)
        try:
            # In a group of its own, so that Ctrl-C isn't taken for its crash.
            process = Process(
                [*command, str(theirs)], variables, pass_fds=[theirs], process_group=0, **CAPTURED
            )
        finally:
            os.close(theirs)
        return _listen(cleanup.enter_context(process), answers, first, then)


def _listen(process: Process, answers: int, first: float, then: float) -> Transcript:
    transcript, pending = Transcript(waited=first), b""
    process.allow(first)
    for pipe, data in process.read(answers, process.output):
        if pipe == answers:
            *lines, pending = (pending + data).split(b"\n")
            transcript.answers += map(json.loads, lines)
            transcript.waited = then
            process.allow(then)
        else:
            transcript.output += data
            if len(transcript.output) >= MAX_OUTPUT:
                return transcript
    transcript.status = process.wait()
    return transcript
