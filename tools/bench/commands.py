"""How long `zelit generate` and `zelit --help` take."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import measuring
from measuring import ZELIT, Row, Timing

from zelit.resources import TEMPLATES


def generate(scratch: Path) -> Iterator[Row]:
    """Into an empty folder. Nine copies of every family make the larger suite."""
    copies, output, cache = scratch / "templates", scratch / "suite", scratch / "cache"
    for declaration in TEMPLATES.glob("*/family.toml"):
        for number in range(9):
            shutil.copytree(declaration.parent, copies / f"{declaration.parent.name}-{number}")

    def render(*arguments: object, is_first: bool = True) -> Timing:
        shutil.rmtree(output, ignore_errors=True)
        if is_first:
            shutil.rmtree(cache, ignore_errors=True)
        variables = os.environ | {"ZELIT_CACHE": str(cache)}
        return measuring.run([ZELIT, "generate", "-o", output, *arguments], variables)

    first, again, larger = measuring.side_by_side(
        3, render, lambda: render(is_first=False), lambda: render("--templates", copies)
    )
    counts = [re.findall(r"(\d+) cases", each.output)[0] for each in (first, larger)]
    yield Row(f"`zelit generate`, {counts[0]} cases", str(again), "3 s", again.seconds < 3)
    yield Row("the same, with no template compiled yet", str(first), "3 s", first.seconds < 3)
    ratio = larger.cpu / first.cpu
    yield Row(f"that, for {counts[1]} cases", f"{ratio:.1f} times the CPU", "10", ratio <= 10)


def usage(scratch: Path) -> Iterator[Row]:
    timing = measuring.median(measuring.run([ZELIT, "--help"]) for _ in range(15))
    yield Row("`zelit --help`", measuring.spell(timing.seconds), "150 ms", timing.seconds < 0.15)
