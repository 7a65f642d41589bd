"""What `zelit trace` costs a program, against `zelit exec` on the same stack and device."""

import re
from collections.abc import Iterator
from pathlib import Path

import icpx
import measuring
from measuring import ZELIT, Row, Timing

_SELECTING = ("--stack", icpx.STACK, "--adapter", "v2", "--device", "reference")
_CALLS, _STEPS = 20_000, 500


def cost(scratch: Path) -> Iterator[Row]:
    program = scratch / "workload"
    icpx.build(Path(__file__).with_name("workload.cpp"), program, ["-ldl"])

    def compare(*arguments: object) -> list[Timing]:
        """The time of the program's loop, by its own clock: plain, traced, and without UR's."""

        def loop(*command: str) -> Timing:
            done = measuring.run([ZELIT, *command, *_SELECTING, "--", program, *arguments])
            return done._replace(seconds=float(re.findall(r"loop: (\S+) s", done.output)[0]))

        return measuring.side_by_side(
            3, lambda: loop("exec"), lambda: loop("trace"), lambda: loop("trace", "--no-ur")
        )

    plain, traced, _ = (each.per(_CALLS).seconds for each in compare("calls", _CALLS))
    yield Row("`zelit trace` adds to a Level Zero call", measuring.spell(traced - plain))
    plain, traced, no_ur = (each.per(_STEPS).seconds for each in compare("steps", _STEPS))
    yield Row(
        f"to a loop of copy, kernel and copy that takes {measuring.spell(plain)} a turn",
        f"{traced / plain:.2f} times the time, {no_ur / plain:.2f} with `--no-ur`",
    )
