"""Timing a command, and the rows of the benchmark's table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(sys.executable).parent
ZELIT, LIT = SCRIPTS / "zelit", SCRIPTS / "lit"


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""
    is_met: bool = True

    def __str__(self) -> str:
        target = self.target if self.is_met else f"{self.target}: **missed**"
        return f"| {self.what} | {self.measured} | {target} |"


class Timing(NamedTuple):
    seconds: float
    cpu: float  # of the command and all that it waited for
    output: str = ""

    def __str__(self) -> str:
        return f"{spell(self.seconds)} ({spell(self.cpu)} of CPU)"

    def per(self, count: int) -> "Timing":
        return Timing(self.seconds / count, self.cpu / count)


def spell(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def timed(step: Callable[[], str | None]) -> Timing:
    """Of a step whose work is done by other processes."""
    start, before = time.monotonic(), os.times()
    output = step()
    seconds, after = time.monotonic() - start, os.times()
    cpu = after.children_user + after.children_system
    return Timing(seconds, cpu - before.children_user - before.children_system, output or "")


def run(command: Sequence[object], variables: Mapping[str, str] | None = None) -> Timing:
    """A command that fails has no time worth reporting, and ends the benchmark."""
    words = list(map(str, command))

    def step() -> str:
        with tempfile.TemporaryFile("w+", errors="replace") as file:
            status = subprocess.call(words, env=variables, stdout=file, stderr=file)
            file.seek(0)
            output = file.read()
        if status:
            sys.exit(f"{output[-3000:]}\n{' '.join(words)} ended with status {status}")
        return output

    return timed(step)


def median(timings: Iterable[Timing]) -> Timing:
    seconds, cpu, outputs = zip(*timings, strict=True)
    return Timing(statistics.median(seconds), statistics.median(cpu), outputs[-1])


def side_by_side(rounds: int, *steps: Callable[[], Timing]) -> list[Timing]:
    """The median of each step. They take turns, so that a change of load falls on all alike."""
    results = [[step() for step in steps] for _ in range(rounds)]
    return [median(each) for each in zip(*results, strict=True)]
