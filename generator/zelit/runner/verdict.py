"""From what lit saw of a case, its trace and the baseline to a status and a message."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lit.Test

from zelit.cases.source import Source
from zelit.runner import message
from zelit.runner.diagnosis import Diagnosis, Problem
from zelit.runner.setting import Setting, spell_options
from zelit.runner.status import Status

_MISSING_CALL = b"zelit-refdev: missing call"


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str
    summary: str | None = None
    signature: list[str] = field(default_factory=list)
    unexcused: list[str] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    device_lost: bool = False


@dataclass(frozen=True)
class Judge:
    case_id: str
    path: Path
    source: Source
    setting: Setting
    trace: Path

    def unsupported(self, missing: Sequence[str], output: str) -> Verdict:
        cures = [self.setting.cures.get(name, f"the device lacks {name}") for name in missing]
        reason = "; ".join(cures) or output
        return Verdict(Status.UNSUPPORTED, reason, reason)

    def verdict(self, result: Any) -> Verdict:
        """`result` is lit's, of a case that it tried to run."""
        if result.code is lit.Test.UNRESOLVED:
            return Verdict(Status.ERROR, result.output, f"no verdict: {result.output.strip()}")
        trace = self.trace.read_bytes() if self.trace.exists() else b""
        # A runtime may work around a missing call, and then the case tested something else.
        if not result.code.isFailure and _MISSING_CALL not in trace:
            if unmet := list(self.setting.baseline.expectation(self.case_id).entries):
                return self._unexpected_pass(unmet, [])
            status = Status.PASS if result.code is lit.Test.PASS else Status.FLAKY
            return Verdict(status, message.list_facts(self._facts()) + result.output)
        return self._failure(result, trace)

    def _failure(self, result: Any, trace: bytes) -> Verdict:
        statuses = _exit_statuses(result.output)
        case_status = next(iter(statuses), 0) if result.code is not lit.Test.TIMEOUT else None
        diagnosis = Diagnosis(self.source, trace, self.setting.profile_prefix, case_status)
        # If the trace explains nothing, a filter or a further command of the case's failed.
        what = f"a command of the case ended with status {max(statuses, key=abs, default=0)}"
        problems = diagnosis.problems or [Problem("A03", "RUN", "status 0", what, what)]
        is_explained = diagnosis.problems and not _filter_failed(result.output)
        status = diagnosis.status if is_explained else Status.ERROR
        signature = sorted({problem.signature for problem in problems})

        expected = self.setting.baseline.expectation(self.case_id)
        excusable = status != Status.ERROR
        news = [p for p in problems if not (excusable and expected.excuses(p.signature))]
        unmet = expected.unmet(signature)
        if unmet and not news:
            return self._unexpected_pass(unmet, signature)
        facts = self._facts()
        if len(news) < len(problems):
            facts = {"known": " ".join(expected.reasons), **facts}
        text = message.compose(status, diagnosis, news or problems, facts)
        return Verdict(
            status=status if news else Status.XFAIL,
            message=f"{text}\n{result.output}",
            summary=message.headline(status, (news or problems)[0]),
            signature=signature,
            unexcused=sorted({problem.signature for problem in news}),
            unmet=unmet,
            device_lost=diagnosis.device_lost,
        )

    def _unexpected_pass(self, unmet: list[str], signature: list[str]) -> Verdict:
        expected = self.setting.baseline.expectation(self.case_id)
        summary = f"the baseline expects what no longer happens: {'; '.join(unmet)}"
        cure = "narrow or remove that entry, or record the fix with `zelit accept`"
        facts = {"entry": " ".join(expected.reasons), "cure": cure, **self._facts()}
        text = f"{summary}\n{message.list_facts(facts)}"
        return Verdict(Status.XPASS, text, summary, signature, unmet=unmet)

    def _facts(self) -> dict[str, str]:
        near = self.path.is_relative_to(Path.cwd())
        path = shlex.quote(os.path.relpath(self.path) if near else str(self.path))
        return {
            "stack": self.setting.summary,
            "rerun": f"zelit run {path} {spell_options(self.setting.options)}",
            "trace": str(self.trace),
        }


def _commands(output: str) -> list[tuple[str, int]]:
    """Each command that lit's shell ran, with its exit status, which only its report has."""
    found = []
    for report in re.split(r"^# executed command: ", output, flags=re.MULTILINE)[1:]:
        failed = re.search(r"^# error: command failed with exit status: (-?\d+)", report, re.M)
        found.append((report.partition("\n")[0], int(failed[1]) if failed else 0))
    return found


def _exit_statuses(output: str) -> list[int]:
    return [status for _, status in _commands(output)]


def _filter_failed(output: str) -> bool:
    """Whether the ledger itself gave up, as it does on a full disk."""
    return any("zelit.trace" in command and status > 0 for command, status in _commands(output))
