"""What a worker process does: try a batch of programs, confirm a failure alone, or shrink one."""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from zelit.errors import ZelitError
from zelit.explore import failures, generation, shrinking, trials
from zelit.explore.programs import Bounds, Program
from zelit.program.step import Step
from zelit.program.steps.process import DisablePooling, SetVariable
from zelit.runner.case import run_case
from zelit.runner.causes import Cause
from zelit.runner.result import Result
from zelit.runner.setting import Setting
from zelit.runner.status import Status

BATCH = 50  # programs that share a process, and so their variables

_UNPOOLED = 4  # one batch in so many runs with the runtime's pools off
# glibc fills what is freed with this byte, unless it goes to the thread's cache.
_POISON = SetVariable("GLIBC_TUNABLES", "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0")
RUNS = 20  # of a case, to find its rate
_SURE = 3  # a failure in each of the first runs is taken for certain
_SHRINKING_RUNS = 400


class Suspect(NamedTuple):
    """A program that failed in a shared process."""

    number: int
    program: Program
    cause: Cause
    trace: bytes
    follows_a_failure: bool  # which may be to blame


class Batch(NamedTuple):
    programs: int
    unsupported: int
    suspects: list[Suspect]


@dataclass(frozen=True)
class Finding:
    """A program that failed alone, in `failures` of its `runs`."""

    number: int  # of the program that it is, or was shrunk from
    program: Program
    cause: Cause
    result: Result
    trace: bytes
    failures: int
    runs: int
    is_shrunk: bool = False


@dataclass(frozen=True)
class Worker:
    setting: Setting
    bounds: Bounds
    seed: int
    timeout: float
    poisons_heap: bool

    def program(self, number: int) -> Program:
        opening: list[Step] = [_POISON] * self.poisons_heap
        opening += [DisablePooling()] * (number // BATCH % _UNPOOLED == _UNPOOLED - 1)
        return generation.generate(self.seed, number, self.bounds, opening)

    def excuses(self, cause: Cause) -> bool:
        return cause.finding is not None and self.bounds.steers

    def try_batch(self, numbers: range) -> Batch:
        return self.try_programs({number: self.program(number) for number in numbers})

    def try_programs(self, programs: dict[int, Program]) -> Batch:
        suspects: list[Suspect] = []
        unsupported, is_tainted = 0, False
        ran = self._in_turn(list(programs.values()))
        for (number, program), (result, trace) in zip(programs.items(), ran, strict=True):
            unsupported += result.status == Status.UNSUPPORTED
            if cause := self._cause(result, program):
                is_new = all(each.cause != cause for each in suspects)
                suspects.append(Suspect(number, program, cause, trace * is_new, is_tainted))
                is_tainted = result.status == Status.FAIL and (is_tainted or not cause.finding)
        return Batch(len(programs), unsupported, suspects)

    def confirm(self, number: int, program: Program, runs: int = RUNS) -> Finding | None:
        """Run it as a case. If it fails in several ways, the commonest is its cause."""
        seen: dict[Cause, tuple[Result, bytes]] = {}
        counts = Counter[Cause]()
        with _scratch() as folder:
            (case := folder / "case.py").write_text(program.case)
            for run in range(1, runs + 1):
                result = run_case(case, self.setting, folder / "log", timeout=self.timeout)
                self._check_device(result)
                if (cause := self._cause(result, program)) and not self.excuses(cause):
                    counts[cause] += 1
                    seen[cause] = result, result.trace.read_bytes() if result.trace else b""
                is_slow = result.status == Status.TIMEOUT
                if counts.total() == run >= _SURE or (is_slow and counts.total() >= _SURE):
                    break
        if not counts:
            return None
        [(cause, _)] = counts.most_common(1)
        result, trace = seen[cause]
        return Finding(number, program, cause, result, trace, counts.total(), run)

    def shrink(self, found: Finding) -> Finding:
        """A race is given enough tries to show twice, on average."""
        tries = 1 if found.failures == found.runs else math.ceil(2 * found.runs / found.failures)
        runs_left = _SHRINKING_RUNS
        # Most of the time would go to waiting for hangs. The result is confirmed at full length.
        hasty = replace(self, timeout=max(1, self.timeout / 5))

        def fails(program: Program) -> bool:
            nonlocal runs_left
            if runs_left <= 0:
                return False
            for result, _ in hasty._in_turn([program] * tries):
                runs_left -= 1
                if self._cause(result, program) == found.cause:
                    return True
            return False

        smaller = self.confirm(found.number, shrinking.shrink(found.program, self.bounds, fails))
        return (
            replace(smaller, is_shrunk=True) if smaller and smaller.cause == found.cause else found
        )

    def _in_turn(self, programs: Sequence[Program]) -> Iterator[tuple[Result, bytes]]:
        with _scratch() as folder:
            for result, trace in trials.in_turn(programs, self.setting, folder, self.timeout):
                self._check_device(result)
                yield result, trace

    def _cause(self, result: Result, program: Program) -> Cause | None:
        return failures.cause(result, [k for k in self.bounds.known if k.name in program.risks])

    def _check_device(self, result: Result) -> None:
        if result.device_lost and self.setting.careful:
            raise ZelitError("the device was lost, so nothing more is sent to it")


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="zelit-explore-") as folder:
        yield Path(folder)
