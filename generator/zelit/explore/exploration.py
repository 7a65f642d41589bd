"""An exploration: handing batches to the workers, and following up each new cause once."""

import gc
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any, NamedTuple

from zelit import progress
from zelit.explore.results import Results
from zelit.explore.worker import BATCH, RUNS, Batch, Finding, Suspect, Worker
from zelit.runner import workers
from zelit.runner.causes import Cause
from zelit.runner.text import one_line

_CONFIRMATIONS = 3  # programs of one cause that are tried alone, before it is left unconfirmed
_QUIET_SECONDS = 10  # between two lines of progress


class _Task(NamedTuple):
    work: Callable[[], Any]  # in a worker
    then: Callable[[Any], None]  # here, with what that gave


class Exploration:
    def __init__(self, worker: Worker, results: Results) -> None:
        self._worker, self._results = worker, results
        self._follow_ups = deque[_Task]()
        self._waiting: dict[Cause, list[Suspect]] = {}  # while one of that cause is being confirmed
        self._attempts = Counter[Cause]()
        self._alone: dict[Cause, Cause] = {}  # what a cause in a shared process turned out to be

    def run(self, programs: int, seconds: float, jobs: int) -> None:
        """Until either limit is reached, and all that was found by then is shrunk."""
        start = said = time.monotonic()
        batches = self._batches(programs, start + seconds)
        running: dict[Future[Any], _Task] = {}
        gc.freeze()  # or each of a worker's collections would walk all that was imported
        with workers.pool(jobs) as pool:
            while True:
                while len(running) < jobs and (task := self._next(batches)):
                    running[pool.submit(task.work)] = task
                if not running:
                    return
                for done in wait(running, _QUIET_SECONDS, FIRST_COMPLETED).done:
                    running.pop(done).then(done.result())
                if time.monotonic() - said >= _QUIET_SECONDS:
                    said = time.monotonic()
                    progress.say(f"{self._results.tally()} after {said - start:.0f} s ...")

    def _next(self, batches: Iterator[_Task]) -> _Task | None:
        return self._follow_ups.popleft() if self._follow_ups else next(batches, None)

    def _batches(self, programs: int, deadline: float) -> Iterator[_Task]:
        for first in range(0, programs, BATCH):
            if first and time.monotonic() >= deadline:
                return
            numbers = range(first, min(first + BATCH, programs))
            yield _Task(partial(self._worker.try_batch, numbers), self._take_batch)

    def _take_batch(self, batch: Batch) -> None:
        self._results.programs += batch.programs
        self._results.unsupported += batch.unsupported
        for suspect in batch.suspects:
            self._take_suspect(suspect)

    def _take_suspect(self, suspect: Suspect) -> None:
        cause, results = suspect.cause, self._results
        if self._worker.excuses(cause) or cause in self._alone or cause in results.findings:
            results.counts[self._alone.get(cause, cause)] += 1
        elif cause in self._waiting:
            self._waiting[cause].append(suspect)
        elif self._attempts[cause] < _CONFIRMATIONS:
            self._attempts[cause] += not suspect.follows_a_failure
            self._waiting[cause] = []
            runs = 1 if suspect.follows_a_failure else RUNS
            work = partial(self._worker.confirm, suspect.number, suspect.program, runs)
            self._follow_ups.append(_Task(work, partial(self._take_confirmation, suspect)))
        else:
            results.leave_unconfirmed(suspect)

    def _take_confirmation(self, suspect: Suspect, found: Finding | None) -> None:
        results = self._results
        if found:
            self._alone[suspect.cause] = found.cause
            results.counts[found.cause] += 1
            if found.cause not in results.findings:
                results.keep(found)
                progress.say(one_line(f"program {found.number}: {found.cause}. Shrinking it ..."))
                work = partial(self._worker.shrink, found)
                self._follow_ups.append(_Task(work, results.keep))
        elif not suspect.follows_a_failure:
            results.leave_unconfirmed(suspect)
        for other in self._waiting.pop(suspect.cause):
            self._take_suspect(other)
