"""Starting jobs and waiting for them. However the wait ends, none is left running."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from zelit import progress
from zelit.remote.job import Job
from zelit.remote.target import Attempt, Part, Target
from zelit.runner import signals

_PAUSE = 0.25
_GRACE = 20  # seconds for cancelled jobs to hand in what they have


def run_jobs(
    target: Target,
    parts: Sequence[Part],
    jobs: Sequence[Job],
    over: Callable[[Job, str | None], None],
    meanwhile: Callable[[], None] = lambda: None,
) -> signal.Signals | None:
    """`over` hears of each job that ends by itself, with its trouble. Returns what stopped them."""
    with _noting_signals() as received:
        for job in jobs:
            job.write()
        going = list(zip(jobs, target.start(parts, jobs), strict=True))
        try:
            while going and not received:
                for job, attempt in list(going):
                    # Ctrl-C also reaches the programs that we started, which is no fault of theirs.
                    if attempt.is_over() and not received:
                        going.remove((job, attempt))
                        over(job, attempt.trouble)
                meanwhile()
                time.sleep(_PAUSE if going else 0)
        finally:
            _cancel([attempt for _, attempt in going], received)
    return received[0] if received else None


def _cancel(attempts: list[Attempt], received: list[signal.Signals]) -> None:
    if attempts:
        progress.say("cancelling ...")
    for attempt in reversed(attempts):  # or one that waits would take the place of the first
        attempt.cancel()
    deadline = time.monotonic() + _GRACE
    while attempts and len(received) < 2 and time.monotonic() < deadline:
        time.sleep(_PAUSE)
        attempts = [attempt for attempt in attempts if not attempt.is_over()]


@contextmanager
def _noting_signals() -> Iterator[list[signal.Signals]]:
    """Noted, and not raised: a job that is half started could not be cancelled."""
    received: list[signal.Signals] = []
    earlier = {
        number: signal.signal(number, lambda number, _: received.append(signal.Signals(number)))
        for number in signals.STOPPING
        if signal.getsignal(number) is not signal.SIG_IGN  # as under nohup
    }
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
