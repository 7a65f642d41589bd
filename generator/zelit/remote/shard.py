"""One shard of a run, as its job's folder shows it. Only what is there in full counts."""

from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath

from zelit import stored
from zelit.errors import ZelitError
from zelit.remote.job import RUN, STDERR, Job
from zelit.remote.request import LISTING
from zelit.runner import closing, journal, record
from zelit.runner.record import Outcome, Record, Selected
from zelit.runner.status import Status
from zelit.runner.text import OUR_ERROR, last_words, one_line


class Shard:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.run = job.folder / RUN
        self.record: Record | None = None
        self.finished: dict[str, Outcome] = {}
        self.unfetched: list[str] = []  # cases that have an outcome, but not its trace
        self.is_over = False  # by itself, and not because the whole run was stopped
        self._trouble: str | None = None
        self._stamp: object = None

    @property
    def node(self) -> str | None:
        return self.job.node or self.job.ran_on

    @property
    def title(self) -> str:
        return f"shard {self.job.number}{f' on {self.node}' if self.node else ''}"

    def refresh(self) -> bool:
        """Whether there was anything new to read."""
        stamp = [_stamp(self.run / name) for name in (record.NAME, journal.NAME)]
        if stamp == self._stamp and not self.unfetched:
            return False
        self._stamp = stamp
        try:
            self.record = record.read(self.run)
        except ZelitError:
            self.record = None
        tests = self.record.tests if self.record else []
        self.unfetched = [each.name for each in tests if not self._has_trace(each)]
        self.finished = {
            each.name: replace(each, node=self.node)
            for each in tests
            if each.name not in self.unfetched
        }
        return True

    def end(self, trouble: str | None) -> None:
        self.is_over, self._trouble, self._stamp = True, trouble, None
        self.refresh()

    @property
    def is_whole(self) -> bool:
        """A shard may well get no case, or unsupported ones alone. The run as a whole may not."""
        reason = self.record.reason if self.record else record.UNFINISHED
        has_all = reason in (None, closing.NONE_SELECTED, closing.NONE_RAN)
        return has_all and self.job.status is not None and not self.unfetched

    @property
    def loss(self) -> str | None:
        """Why it ended without being whole."""
        if self.is_whole or not self.is_over:
            return None
        if self._trouble:
            return one_line(self._trouble)
        if self.unfetched:
            return f"the fetch failed: the trace of {self.unfetched[0]} is missing"
        errors, status = self.job.output(STDERR), self.job.status
        said = last_words(errors)
        if OUR_ERROR in errors and status is not None:
            return said
        if self.record and self.record.reason and self.record.reason != record.UNFINISHED:
            return one_line(self.record.reason)
        how = "was cut off" if status is None else f"left no whole record (exit status {status})"
        return f"the job {how}{f': {said}' if said else ''}"

    def unfinished(self) -> list[Outcome]:
        """An error for each of its cases that has no outcome, as far as they are known."""
        if self.is_whole:
            return []
        try:
            selected = stored.from_json(self.job.output(LISTING), list[Selected])
        except ZelitError:
            return []
        why = f"no verdict: {self.title} was lost: {self.loss}"
        errors = [
            Outcome(**asdict(each), status=Status.ERROR, seconds=0, summary=why, node=self.node)
            for each in selected
        ]
        return [each for each in errors if each.name not in self.finished]

    def _has_trace(self, outcome: Outcome) -> bool:
        if outcome.trace is None:
            return True
        path = PurePosixPath(outcome.trace)
        return (
            path.parts[:1] == ("traces",) and ".." not in path.parts and (self.run / path).is_file()
        )


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns
