"""The end of a run, however it comes: its record, its summary and its exit status."""

import atexit
import os
import signal
import sys
from contextlib import suppress
from typing import ClassVar

from zelit import progress
from zelit.devices.backend import simulation
from zelit.errors import ZelitError
from zelit.runner import causes, repeats, signals
from zelit.runner.lit_format import DEVICE_LOST, UNSAVED, Case
from zelit.runner.recording import Run
from zelit.runner.status import Status
from zelit.runner.text import printable

SIGNALLED = 128
NONE_SELECTED, NONE_RAN = "no case was selected", "nothing ran"

_LISTING = ("--show-suites", "--show-tests", "--show-used-features")


class Closing:
    """lit has no hook for the end of a run, and exits 0 when nothing ran or it was interrupted."""

    current: ClassVar["Closing | None"] = None

    def __init__(self, run: Run) -> None:
        self.run = run
        self.discovered: list[Case] = []
        self.set_up_failure: str | None = None
        self._signal: signal.Signals | None = None
        self._status: int | None = None
        Closing.current = self
        atexit.register(self._at_exit)
        signals.watch(self._note, self.close)

    def close(self) -> int:
        """Finish the record, once, and return the exit status."""
        if self._status is None:
            signals.ignore()
            try:
                self._status = self._finish()
            except ZelitError as error:
                progress.say(f"error: {error}")
                if self.run.outcomes:
                    progress.say(
                        f"to go on once that is mended: zelit run --resume {self.run.folder}"
                    )
                self._status = 2
        return self._status

    def _note(self, received: signal.Signals) -> None:
        self._signal = received

    def _at_exit(self) -> None:
        # With 0 and 1 lit agrees, unless it was told otherwise, as by --ignore-fail.
        if self._status is None and (status := self.close()) > 1:
            sys.stdout.flush()
            os._exit(status)

    def _finish(self) -> int:
        run = self.run
        run.release_temporary_folder()
        run.collect()
        selected = {case.name for case in self.discovered if not case.is_excluded}
        not_run = selected - run.outcomes.keys()
        reason = self._reason(len(not_run), len(selected))
        run.finish(reason, not_run)
        if not run.outcomes and self._asked_for_no_run():
            return 0
        status = conclude(run, self.set_up_failure, self._signal, bool(not_run and run.outcomes))
        return max(status, 2) if self._unsaved else status

    @property
    def _unsaved(self) -> str | None:
        """Why a worker couldn't write to the run's folder."""
        results = [case.result for case in self.discovered if case.result]
        return next((r.metrics[UNSAVED].todata() for r in results if UNSAVED in r.metrics), None)

    def _reason(self, not_run: int, selected: int) -> str | None:
        """Why the run is not complete."""
        lost = self.run.folder / DEVICE_LOST
        missing = f"{not_run} of {selected} cases were not run"
        if self.set_up_failure:
            return f"the set-up failed: {self.set_up_failure}"
        if self._signal:
            cause = spell(self._signal)
            return f"stopped by {cause}: {missing}" if selected else f"stopped by {cause} in set-up"
        if self._unsaved:
            return f"{self._unsaved}, so the run stopped"
        if lost.exists():
            return f"the device was lost in {lost.read_text()}, and the run stopped there"
        if not any(case.result for case in self.discovered):
            return NONE_SELECTED
        if not_run:
            return missing
        if all(outcome.status == Status.UNSUPPORTED for outcome in self.run.outcomes.values()):
            return NONE_RAN
        return None

    def _asked_for_no_run(self) -> bool:
        """Whether lit was only asked to list something, or told that an empty run is fine."""
        started = self.set_up_failure or self._signal or any(c.result for c in self.discovered)
        return not started and any(word in sys.argv for word in (*_LISTING, "--allow-empty-runs"))


def conclude(
    run: Run, set_up_failure: str | None, received: signal.Signals | None, can_resume: bool
) -> int:
    """Sum up a run whose record is finished, and return the exit status."""
    reason = run.record.reason
    sys.stdout.flush()
    for heading, message in causes.summary(run.outcomes.values()):
        progress.say(heading)
        with suppress(OSError):  # the reader may have gone
            print(message, end="", flush=True)
    for line in repeats.summary(run.outcomes.values()):
        progress.say(line)
    progress.say(f"the run is in {run.folder}")
    if run.record.simulated:
        progress.say(simulation(run.record.driver_release))
    elif run.outcomes:
        obstacle = run.record.no_hardware_pass
        progress.say(f"no hardware pass: {obstacle}" if obstacle else "a hardware pass")
    if reason:
        progress.say(f"error: {printable(set_up_failure or reason)}")
    if can_resume:
        progress.say(f"to go on: zelit run --resume {run.folder}")

    statuses = {outcome.status for outcome in run.outcomes.values()}
    if received:
        return SIGNALLED + received
    if any(status.is_finding for status in statuses) and not set_up_failure:
        return 1
    return 2 if reason or Status.ERROR in statuses else 0


def spell(received: signal.Signals) -> str:
    return "Ctrl-C" if received == signal.SIGINT else received.name
