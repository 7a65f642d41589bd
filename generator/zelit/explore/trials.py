"""Running programs: many in one process for speed, or one alone as the case that it is."""

import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from zelit.cases.source import Source
from zelit.explore.programs import Program
from zelit.runner import verdict
from zelit.runner.crash import Crash, without_backtrace
from zelit.runner.diagnosis import Diagnosis
from zelit.runner.pipelines import Pipelines
from zelit.runner.result import Result
from zelit.runner.setting import Setting
from zelit.runner.status import Status
from zelit.supervisor import Process
from zelit.trace import markers

_BEGIN = f"] {markers.BEGIN}\n".encode()
# To be woken for each line of a trace costs both processes more than the line does.
_WORTH_READING, _PAUSE = 1 << 14, 0.001


def in_turn(
    programs: Sequence[Program], setting: Setting, folder: Path, timeout: float
) -> Iterator[tuple[Result, bytes]]:
    """The result and the trace of each. They share a process until one of them ends it.

    All must have the same variables. No baseline applies, and a failure may be an earlier one's.
    """

    def read(process: Process, output: Iterable[bytes]) -> bytes:
        chunks = []
        for chunk in output:
            chunks.append(chunk)
            if _BEGIN in chunk:
                process.allow(timeout)
            if len(chunk) < _WORTH_READING:
                time.sleep(_PAUSE)
        return b"".join(chunks)

    while programs:
        pipelines = Pipelines.of(Source(programs[0].case))
        assert pipelines
        (file := folder / "programs.py").write_text("".join(each.case for each in programs))
        status, trace = pipelines.watch(file, setting, folder, timeout, read)
        *whole, last = _split(trace)
        ended = [*((each, 0) for each in whole), (last, status)]
        for program, (own, own_status) in zip(programs, ended, strict=False):
            yield _result(program, own, own_status), own
        programs = programs[len(ended) :]


def _split(trace: bytes) -> list[bytes]:
    """At each line with which a case begins."""
    starts, at = [0], trace.find(_BEGIN)
    while (at := trace.find(_BEGIN, at + 1)) >= 0:
        starts.append(trace.rfind(b"\n", 0, at) + 1)
    return [trace[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _result(program: Program, trace: bytes, status: int | None) -> Result:
    if of_the_card := verdict.of_the_card(trace):
        return of_the_card
    crash = Crash.of(trace) if status and status < 0 else None
    trace = without_backtrace(trace) if crash else trace
    found = Diagnosis(Source(program.case), trace, "", status)
    return Result(
        found.status if found.problems else Status.PASS,
        problems=found.problems,
        crash=crash,
        device_lost=found.device_lost,
    )
