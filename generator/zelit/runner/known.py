"""Known faults by name: each `finding` of the baselines, with the case that shows it."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from zelit.errors import ZelitError, unknown
from zelit.resources import SUITES
from zelit.runner import baseline
from zelit.runner.baseline import Entry


@dataclass(frozen=True)
class KnownFault:
    name: str
    entry: Entry  # the one that has its `example`, or else the most general one
    scope: baseline.Scope  # of that entry's layer
    suites: Path

    @property
    def case(self) -> str:
        """The id of its `example`, or else of the first case that the entry lists."""
        for pattern in [self.entry.example] if self.entry.example else self.entry.cases:
            folder = self.suites / pattern.partition("*")[0].rpartition("/")[0]
            for file in sorted(folder.rglob("*.py")):
                if baseline.matches(pattern, case := file.relative_to(self.suites).as_posix()):
                    return case
        raise ZelitError(f"{self.entry.origin}: {self.suites} has no case of {self.name}")

    @property
    def where(self) -> str:
        """The set-ups on which the case is known to fail, as the end of a sentence."""
        conditions = ", ".join(f"{key} {value}" for key, value in self.scope.conditions.items())
        return f"which fails with {conditions}" if conditions else "which fails on every set-up"


def findings(suites: Path = SUITES) -> dict[str, KnownFault]:
    candidates = defaultdict(list)
    for path in sorted((suites / "baselines").rglob("*.toml")):
        scope, entries = baseline.read(path)
        for entry in entries:
            if entry.finding and not entry.fixed:
                candidates[entry.finding].append(KnownFault(entry.finding, entry, scope, suites))
    return {
        name: min(faults, key=lambda fault: (not fault.entry.example, len(fault.scope.conditions)))
        for name, faults in sorted(candidates.items())
    }


def case_of(name: str, suites: Path = SUITES) -> Path:
    """The file of the case that shows the finding `name`."""
    known = findings(suites)
    if name not in known:
        raise unknown("finding", name, known)
    return suites / known[name].case
