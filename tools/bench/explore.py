"""How many random programs `zelit explore` runs on one core."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import measuring
from measuring import ZELIT, Row, Timing

_PROGRAMS, _TARGET = 1000, 15


def rows(scratch: Path) -> Iterator[Row]:
    core = min(os.sched_getaffinity(0))

    def explore(adapter: str, programs: int) -> tuple[Timing, int]:
        folder = scratch / f"{adapter}-{programs}"
        options = ["--device", "reference", "--adapter", adapter, "--seed", 1, "-j1", "-o", folder]
        command = [ZELIT, "explore", "--programs", programs, *options]
        timing = measuring.run(["taskset", "-c", core, *command])
        return timing, json.loads((folder / "exploration.json").read_text())["programs"]

    for adapter in ("v1", "v2"):
        explore(adapter, 50)  # to fill the reference device's cache of compiled kernels
        timing, count = explore(adapter, _PROGRAMS)
        rate = count / timing.seconds
        measured = f"{rate:.1f} programs/s ({count / timing.cpu:.1f} for a second of CPU)"
        what = f"`zelit explore` on one core, with adapter {adapter}"
        yield Row(what, measured, str(_TARGET), rate >= _TARGET)
