"""What an exploration has found, and the suite that it keeps that in as it goes."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from zelit.explore import failures
from zelit.explore.programs import Program
from zelit.explore.worker import Finding, Suspect
from zelit.files import write_atomically
from zelit.program import steps_file
from zelit.runner.causes import Cause
from zelit.runner.setting import Setting, spell_options
from zelit.runner.status import Status
from zelit.runner.text import counted

SCHEMA = 1

_CONFIGURATION = """\
from pathlib import Path

from zelit.runner import configure

configure(config, lit_config, Path(__file__).parent)
"""
_NAME_WORDS = 6


@dataclass
class Results:
    folder: Path
    setting: Setting
    seed: int
    programs: int = 0
    unsupported: int = 0
    is_complete: bool = False
    findings: dict[Cause, Finding] = field(default_factory=dict)
    counts: Counter[Cause] = field(default_factory=Counter)  # of the programs that failed
    _unconfirmed: dict[Cause, list[int]] = field(default_factory=dict)
    _cases: dict[Cause, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        write_atomically(self.folder / "lit.cfg.py", _CONFIGURATION)

    def keep(self, found: Finding) -> None:
        self.findings[found.cause] = found
        self._write(found.cause, found.number, found.program, found.trace)
        self.save()

    def leave_unconfirmed(self, suspect: Suspect) -> None:
        if suspect.cause not in self._cases:
            self._write(suspect.cause, suspect.number, suspect.program, suspect.trace)
        self._unconfirmed.setdefault(suspect.cause, []).append(suspect.number)

    @property
    def exit_status(self) -> int:
        statuses = {each.result.status for each in self.findings.values()}
        if statuses - {Status.ERROR}:
            return 1
        return 2 if statuses or self.unsupported == self.programs else 0

    def tally(self) -> str:
        return f"{counted(self.programs, 'program')}, {counted(len(self.findings), 'finding')}"

    def save(self) -> str:
        text = json.dumps(self._as_json(), indent=1) + "\n"
        write_atomically(self.folder / "exploration.json", text)
        return text

    def lines(self) -> Iterator[str]:
        data = self._as_json()
        for each in data["findings"]:
            size = counted(each["steps"], "step") + ("" if each["shrunk"] else ", not shrunk")
            yield f"{each['status'].upper()}: {each['cause']}" + " (known)" * bool(each["known"])
            yield f"  case:    {each['case']} ({size})"
            yield f"  shows:   {each['shows']}"
            yield f"  seen in: {counted(each['programs'], 'program')}"
            yield f"  rate:    it failed in {each['failures']} of {counted(each['runs'], 'run')}"
        for each in data["unconfirmed"]:
            yield f"UNCONFIRMED: {each['cause']}"
            yield f"  case:    {each['case']}, which failed in a shared process, and never alone"
            yield f"  seen in: {counted(each['programs'], 'program')}"
        for name, programs in data["known"].items():
            yield f"the known fault {name} showed in {counted(programs, 'program')}"
        if self.unsupported:
            yield f"the device couldn't run {counted(self.unsupported, 'program')}"
        yield f"{self.tally()}, with seed {self.seed}. {self.setting.summary}"
        if self.findings:
            options = spell_options(self.setting.options)
            yield f"To run the cases: zelit run {shlex.quote(str(self.folder))} {options}"

    def _as_json(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "simulated": not self.setting.environment.device.backend.is_physical,
            "selection": self.setting.options,
            "seed": self.seed,
            "complete": self.is_complete,
            "programs": self.programs,
            "unsupported": self.unsupported,
            "findings": [self._finding(*each) for each in self.findings.items()],
            "unconfirmed": [
                {"case": str(self._cases[cause]), "cause": str(cause), "programs": len(numbers)}
                for cause, numbers in self._unconfirmed.items()
                if cause not in self.findings
            ],
            "known": {c.finding: n for c, n in self.counts.items() if c not in self.findings},
        }

    def _finding(self, cause: Cause, found: Finding) -> dict[str, Any]:
        shown = failures.by_weight(found.result)
        return {
            "case": str(self._cases[cause]),
            "signature": "; ".join(found.result.signature),
            "known": found.cause.finding,
            "cause": str(found.cause),
            "status": found.result.status.value,
            "shows": shown[0].signature.describe() if shown else found.result.summary,
            "program": found.number,
            "programs": self.counts[cause] + len(self._unconfirmed.get(cause, ())),
            "steps": len(found.program.steps),
            "shrunk": found.is_shrunk,
            "failures": found.failures,
            "runs": found.runs,
        }

    def _write(self, cause: Cause, number: int, program: Program, trace: bytes) -> None:
        if cause not in self._cases:
            words = re.findall(r"[a-z0-9]+", re.sub(r"'s| of lib.*", "", str(cause).lower()))
            stem = "-".join(words[:_NAME_WORDS])
            names = (self.folder / f"{stem}{f'-{n}' * (n > 1)}.py" for n in count(1))
            self._cases[cause] = next(each for each in names if each not in self._cases.values())
        case = self._cases[cause]
        write_atomically(steps_file.beside(case), steps_file.text(program.steps))
        write_atomically(case, f"# From program {number} of seed {self.seed}.\n{program.case}")
        case.with_suffix(".log").write_bytes(trace)
