"""Whether `zelit diff` takes time in proportion to the size of the runs."""

import json
from collections.abc import Iterator
from pathlib import Path

import measuring
from measuring import ZELIT, Row, Timing

_TIMES = 10


def rows(scratch: Path) -> Iterator[Row]:
    """The whole suite is run once. In the larger run, ten results share each of its traces."""
    run = scratch / "run"
    measuring.run([ZELIT, "run", "--device", "reference", "-o", run])
    yield from compare(run)


def compare(run: Path) -> Iterator[Row]:
    record = json.loads((run / "run.json").read_text())
    count = len(record["tests"])
    record["tests"] = [
        test | {"id": f"{copy}/{test['id']}"} for copy in range(_TIMES) for test in record["tests"]
    ]
    larger = run / "larger.json"
    larger.write_text(json.dumps(record))

    def diff(path: Path) -> Timing:
        timing = measuring.run([ZELIT, "diff", path, path])
        assert "trace is missing" not in timing.output, "the traces must be read"
        return timing

    small, large = measuring.side_by_side(3, lambda: diff(run), lambda: diff(larger))
    ratio = large.cpu / small.cpu
    yield Row(f"`zelit diff`, {count} results with their traces", str(small))
    what = f"that, for {count * _TIMES} results"
    yield Row(what, f"{ratio:.1f} times the CPU", "12", ratio <= 12)
