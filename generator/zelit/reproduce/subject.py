"""What is to be reproduced: a case, its program, and the finding that it was asked for by."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from zelit.cases import suite
from zelit.cases.emitters.standalone import cpp, dpctl
from zelit.cases.emitters.standalone.writer import COUNTED, Inexpressible, Test, Watch, can_follow
from zelit.cases.source import Source
from zelit.errors import ZelitError
from zelit.program import steps_file
from zelit.program.model import Model
from zelit.program.step import Step
from zelit.program.steps.usm import Import
from zelit.resources import SUITES
from zelit.runner import signatures
from zelit.runner.diagnosis import Problem
from zelit.runner.known import KnownFault
from zelit.runner.result import Result
from zelit.trace import calls, findings

_UNBALANCED = (findings.LEAK, findings.DOUBLE_FREE, findings.UNKNOWN_FREE)


@dataclass(frozen=True)
class Subject:
    case: Path
    suites: Path  # the top of its suite
    steps: tuple[Step, ...]
    finding: KnownFault | None

    @classmethod
    def of(cls, case: Path, finding: KnownFault | None) -> Self:
        if not case.is_file():
            raise ZelitError(f"{case} is a folder: name one of its cases, or a finding")
        case = case.resolve()
        tops = (top for top in case.parents if top == SUITES or (top / "lit.cfg.py").exists())
        suites = next(tops, case.parent)
        if (beside := steps_file.beside(case)).exists():
            steps = steps_file.read(beside).steps
        else:
            steps = suite.program_of(case, suites)
        if not steps:
            raise ZelitError(
                f"{case} was written or edited by hand, so zelit doesn't know its steps. "
                "Give a case just as `zelit generate` or `zelit explore` wrote it."
            )
        subject = cls(case, suites, steps, finding)
        subject.tests([])  # a refusal comes before anything is installed
        return subject

    @property
    def id(self) -> str:
        return self.case.relative_to(self.suites).as_posix()

    @property
    def requires(self) -> set[str]:
        """The features without which its fault can't show."""
        device = self.finding and self.finding.scope.device
        lines = [*Source.read(self.case).values("REQUIRES"), device or ""]
        return {term.strip() for line in lines for term in re.split(",|&&", line)}

    def problems(self, result: Result) -> list[Problem]:
        """Those of a run that are the fault, each once, less the leaks that follow from another."""
        name = self.finding and self.finding.name
        own = [p for p in result.problems if name in (None, result.known.get(str(p.signature)))]
        unique = {problem.signature: problem for problem in own}
        roots = [problem for problem in unique.values() if problem.root not in unique]
        return sorted(roots, key=_rank)

    def tests(self, problems: list[Problem], about: str = "") -> list[Test]:
        """In each language that has the program's steps, the likelier to show its fault first."""
        watch = self._watch(problems) if problems else Watch()
        tests, lacks = [], []
        tests_dpctl = any(isinstance(step, Import) for step in self.steps)
        for language in (dpctl, cpp) if tests_dpctl else (cpp, dpctl):
            try:
                tests.append(language.test(self.steps, watch, about))
            except Inexpressible as lack:
                lacks.append(str(lack))
        if not tests:
            raise ZelitError(f"can't reproduce {self.id}: {', and '.join(lacks)}")
        return tests

    def _watch(self, problems: list[Problem]) -> Watch:
        """Only what shows these problems, so that no other fault keeps the test failing."""
        named = {each.name for each in Model(self.steps).natives if can_follow(each)}
        balanced, followed, retired, succeeding, copies = [], [], [], [], False
        for each in (problem.signature for problem in problems):
            kind = each.object_kind or calls.MEMORY
            if each.kind in _UNBALANCED and kind in COUNTED:
                balanced.append(kind)
            elif each.kind == signatures.COUNT or each.verb == "account":
                balanced.append(calls.MEMORY)
            elif each.kind == findings.FAILED_CALL and each.cause:
                succeeding.append((each.subject, each.cause))
            elif each.kind == findings.WRONG_CONTEXT and each.cause == findings.COPIED:
                copies = True
            elif each.kind == findings.USE_AFTER_DESTROY and each.subject in named:
                retired.append(each.subject)
            elif each.subject in named and (
                each.kind in findings.BY_IDENTITY or each.verb in ("free", "destroy")
            ):
                followed.append(each.subject)
        return Watch(
            balanced=tuple(dict.fromkeys(balanced)),
            followed=tuple(dict.fromkeys(followed)),
            retired=tuple(dict.fromkeys(retired)),
            succeeding=tuple(dict.fromkeys(succeeding)),
            copies=copies,
        )


def _rank(problem: Problem) -> int:
    """Wrong data says the most. A line that differs says less than a finding or a crash, and the
    call that a crash was in the least."""
    kind, verb = problem.signature.kind, problem.signature.verb
    if (kind, verb) == (signatures.FOUND, "data"):
        return -1
    return {signatures.FOUND: 1, signatures.MISSING: 2, findings.UNRETURNED_CALL: 3}.get(kind, 0)
