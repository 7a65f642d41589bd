"""Whether `zelit diff` takes time in proportion to the size of the runs."""

import json
from collections.abc import Iterator
from pathlib import Path

import measuring
from measuring import ZELIT, Row, Timing

_TIMES = 10


def rows(scratch: Path) -> Iterator[Row]:
    run = scratch / "run"
    measuring.run([ZELIT, "run", "--device", "reference", "-o", run])
    yield from compare(run)


def compare(run: Path) -> Iterator[Row]:
    """To measure growth, each result gets the shortest trace, so that reading doesn't hide it."""
    record = json.loads((run / "run.json").read_text())
    count = len(record["tests"])
    traces = filter(None, (test["trace"] for test in record["tests"]))
    shortest = min(traces, key=lambda trace: (run / trace).stat().st_size)

    def repeated(times: int) -> Path:
        tests = [
            test | {"id": f"{copy}/{test['id']}", "trace": shortest}
            for copy in range(times)
            for test in record["tests"]
        ]
        file = run / f"times-{times}.json"
        file.write_text(json.dumps(record | {"tests": tests}))
        return file

    def diff(path: Path) -> Timing:
        timing = measuring.run([ZELIT, "diff", path, path])
        assert "trace is missing" not in timing.output, "the traces must be read"
        return timing

    once, larger = repeated(1), repeated(_TIMES)
    small, large = measuring.side_by_side(3, lambda: diff(once), lambda: diff(larger))
    ratio = large.cpu / small.cpu
    yield Row(f"`zelit diff`, {count} results with short traces", str(small))
    what = f"that, for {count * _TIMES} results"
    yield Row(what, f"{ratio:.1f} times the CPU", str(_TIMES), ratio <= _TIMES)
    yield Row(f"`zelit diff`, {count} results with their own traces", str(diff(run)))
