"""The result of running one case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from zelit.runner.commands import Command
from zelit.runner.crash import Crash
from zelit.runner.diagnosis import Problem
from zelit.runner.status import Status


@dataclass(frozen=True)
class Result:
    status: Status
    summary: str | None = None  # one line on why it failed or was unsupported
    message: str = ""  # in full: the rule, expected against observed, and how to run it again
    problems: Sequence[Problem] = ()  # all that went wrong, excused or not
    unexcused: list[str] = field(default_factory=list)  # the parts that no baseline expects
    unmet: list[str] = field(default_factory=list)  # the parts expected, that didn't happen
    known: dict[str, str] = field(default_factory=dict)  # the known fault that a part is
    lacks: list[str] = field(default_factory=list)  # the requirements that the set-up didn't meet
    crash: Crash | None = None
    device_lost: bool = False
    is_unsaved: bool = False  # its trace couldn't be written, as on a full disk
    commands: Sequence[Command] = ()  # of the last attempt, with what filecheck said
    attempts: int = 1
    seconds: float = 0
    trace: Path | None = None

    @property
    def signature(self) -> list[str]:
        """Its parts, which are the same in each run of one fault."""
        return sorted({str(problem.signature) for problem in self.problems})
