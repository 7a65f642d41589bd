"""Running cases on one candidate after another, each time as a run of its own."""

import re
from collections.abc import Sequence
from pathlib import Path

from zelit import progress
from zelit.runner import launch
from zelit.stacks import libraries
from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection
from zelit.triage.bisect.axis import STOCK
from zelit.triage.recorded import Recorded


class Trials:
    def __init__(
        self,
        paths: Sequence[Path],
        axis: str,
        options: dict[str, str],
        folder: Path,
        timeout: int | None,
    ) -> None:
        self.folder = folder
        self.case_id: str | None = None  # narrows the paths down
        self._paths = paths
        self._axis = axis
        self._options = options
        self._timeout = timeout
        self._count = 0

    def selection(self, candidate: str, **options: str) -> Selection:
        if self._axis == "library":  # beside those that --library gives to every candidate
            builds = libraries.split(None if candidate == STOCK else candidate)
            candidate = libraries.join([*libraries.split(self._options.get("library")), *builds])
        return Selection.from_options({**self._options, self._axis: candidate, **options})

    def run(self, candidate: str, **options: str) -> Recorded:
        """Raises ZelitError for a candidate that can't be installed."""
        selection = self.selection(candidate, **options)
        provision(selection)  # here and not in lit, so that its progress is seen
        self._count += 1
        run = self.folder / f"{self._count:02}-{Path(candidate).name}"
        only = self.case_id and f"[ /]{re.escape(self.case_id)}@"
        words = launch.arguments(
            self._paths,
            {**selection.options(), "run": run},
            {"filter": only, "timeout": self._timeout},
        )
        with progress.if_slow(f"running {'the case' if only else 'the cases'} on {candidate}"):
            launch.apart(words, run)
        return Recorded(run)
