"""A run that this process is writing: a folder with run.json and each case's raw trace."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.runner import folders, journal, record, set_up
from zelit.runner.record import CHANGED, NAME, UNFINISHED, Invocation, Outcome, Record
from zelit.stacks.environment import Environment
from zelit.stacks.observation import Observation


class Run:
    def __init__(self, folder: Path, record: Record) -> None:
        self.folder = folder
        self.record = record
        self.outcomes: dict[str, Outcome] = {each.name: each for each in record.tests}

    @classmethod
    def start(cls, folder: Path | None) -> "Run":
        """A new run in `folder`, or else in the cache."""
        folder = folders.vacate(folder, NAME) if folder else folders.new_in_cache("runs")
        folders.hold(folder)
        variables = {name: value for name, value in os.environ.items() if name.startswith("LIT_")}
        started = Record(
            zelit=version("zelit"),
            started=_now(),
            complete=False,
            reason=UNFINISHED,
            simulated=None,
            lit=Invocation(str(Path.cwd()), sys.argv[1:], variables),
            selection=None,
            stack=None,
            host=set_up.this_host(),
            device=None,
            tests=[],
        )
        run = cls(folder, started)
        run._write()
        return run

    @classmethod
    def reopen(cls, run: Path) -> "Run":
        """An earlier run. Nothing in it changes until `describe` has accepted the set-up."""
        folder = record.locate(run).parent.resolve()
        if folder.is_dir():
            folders.hold(folder)
        return cls(folder, record.read(run))

    def describe(self, observed: Sequence[tuple[Environment, Observation]], resumed: bool) -> None:
        """Record the set-up. Outcomes from two set-ups never share a run."""
        described = replace(set_up.described(self.record, observed), zelit=version("zelit"))
        if self.outcomes and (changed := set_up.changes(self.record, described)):
            raise ZelitError(
                f"can't resume {self.folder}, for {CHANGED}: {', '.join(changed)}. Start a new run."
            )
        self.record = described
        if resumed:
            self.note_resumed()
        self.finish(UNFINISHED)

    def hold_temporary_files(self) -> None:
        """From here on they go in the run's folder, lit's and its cases' too.

        So a kill leaves none in TMPDIR, and they go with the run, or when it is resumed.
        """
        self.release_temporary_folder()
        (self.folder / folders.TEMPORARY).mkdir(exist_ok=True)
        tempfile.tempdir = str(self.folder / folders.TEMPORARY)

    def release_temporary_folder(self) -> None:
        tempfile.tempdir = None
        shutil.rmtree(self.folder / folders.TEMPORARY, ignore_errors=True)

    def note_resumed(self) -> None:
        self.record.resumed = [*self.record.resumed, _now()]

    def collect(self) -> None:
        """Take in what lit's workers have put in the journal."""
        self.outcomes |= record.journalled(self.folder)

    def finish(self, reason: str | None, not_run: Iterable[str] = ()) -> None:
        """`reason` says why the run is not complete."""
        self.record = replace(self.record, complete=not reason, reason=reason, not_run=[*not_run])
        self._write()
        journal.clear(self.folder)

    def _write(self) -> None:
        self.record = self.record.with_tests(self.outcomes.values())
        # Durable, for the journal is cleared next, and a case may take the machine down.
        write_atomically(self.folder / NAME, self.record.as_json() + "\n", durable=True)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
