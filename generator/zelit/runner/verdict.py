"""From how a case's commands ended, its trace and the baseline to a status and a message."""

import difflib
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zelit.cases.source import Source
from zelit.runner import message
from zelit.runner.baseline import Expectation
from zelit.runner.commands import Execution
from zelit.runner.crash import Crash, without_backtrace
from zelit.runner.diagnosis import Diagnosis, Problem
from zelit.runner.result import Result
from zelit.runner.setting import Setting, spell_options
from zelit.runner.signatures import EXIT, Signature
from zelit.runner.status import Status
from zelit.runner.text import OUR_ERROR, last_words
from zelit.stacks import features
from zelit.trace import markers
from zelit.trace.ledger import Ledger

# From `case()` on the harness catches these itself, and the case stops.
_STRAY_EXCEPTION = re.compile(rb"^Exception (?:in thread|ignored) .*", re.MULTILINE)
_CARD_NOTE = re.compile(rb"zelit-card: (error|unsupported|page fault): (.*)")


def unsupported(lacks: Sequence[str], setting: Setting) -> Result:
    """`lacks` are the case's requirements that the set-up doesn't meet."""
    # A suite's configuration may add features of its own, so only a near miss is a mistake.
    known = (*features.ALL, *setting.features)
    strangers = [name for term in lacks for name in features.strangers(term, known)]
    for name in strangers:
        for near in difflib.get_close_matches(name.lower(), features.ALL, n=1, cutoff=0.75):
            return error(f"no set-up has the feature {name}. Did you mean {near}?")

    def reason(term: str) -> str:
        if term in strangers:
            return f"it requires {term}, which is none of zelit's features"
        plain = f"it is not for {term[1:]}" if term[0] == "!" else f"the device lacks {term}"
        return setting.skip_reasons.get(term, plain)

    reasons = "; ".join(map(reason, lacks))
    return Result(Status.UNSUPPORTED, reasons, reasons, lacks=list(lacks))


def error(cause: str) -> Result:
    """Of a case that couldn't be run or judged. No baseline excuses that."""
    summary = f"no verdict: {cause.strip()}"
    return Result(Status.ERROR, summary, summary)


def of_the_card(trace: bytes) -> Result | None:
    """If the emulated card gave up, whatever the case did after that counts for nothing."""
    notes = _card_notes(trace)
    if cause := notes.get("error"):
        return error(f"the emulated card: {cause}")
    reason = notes.get("unsupported")
    return Result(Status.UNSUPPORTED, reason, reason) if reason else None


@dataclass(frozen=True)
class Judge:
    case_id: str
    path: Path
    source: Source
    setting: Setting
    trace: Path

    def result(self, execution: Execution) -> Result:
        for command in execution.commands:
            if command.is_trace_filter and command.status > 0 and OUR_ERROR in command.stderr:
                failed = error(f"the ledger failed: {last_words(command.stderr)}")
                return replace(failed, is_unsaved="--save" in command.words)
        trace = self.trace.read_bytes() if self.trace.exists() else None
        if gave_up := of_the_card(trace or b""):
            facts = f"\n{message.list_facts(self._facts())}" * (gave_up.status == Status.ERROR)
            return replace(gave_up, message=gave_up.message + facts)
        if stray := _STRAY_EXCEPTION.search((trace or b"").partition(markers.TAG.encode())[0]):
            said = stray[0].decode(errors="replace").rstrip(":")
            return error(f"before `case()`, Python printed an exception and went on: {said}")
        # A whole trace with no finding is demanded, whatever the case checks.
        if execution.succeeded and (
            trace is None or (execution.ledger or Ledger.of(trace)).is_sound
        ):
            return self._success()
        prefix = self.setting.profile_prefix
        trace, status = trace or b"", execution.case_status
        diagnosis = Diagnosis(self.source, without_backtrace(trace), prefix, status)
        if execution.succeeded and not diagnosis.problems:  # the case checks for its findings
            return self._success()
        remarks = {kind: text for kind, text in _card_notes(trace).items() if kind == "page fault"}
        crash = Crash.of(trace) if status and status < 0 else None
        return self._failure(execution, diagnosis, crash, remarks)

    @property
    def _expected(self) -> Expectation:
        return self.setting.baseline.expectation(self.case_id)

    def _unmet(self, signature: Sequence[str]) -> list[str]:
        is_race = features.is_race(self.source.values("REQUIRES"))
        return [] if is_race else self._expected.unmet(signature)

    def _success(self) -> Result:
        if unmet := self._unmet([]):
            return self._unexpected_pass(unmet, [])
        return Result(Status.PASS, message=message.list_facts(self._facts()))

    def _failure(
        self,
        execution: Execution,
        diagnosis: Diagnosis,
        crash: Crash | None,
        remarks: dict[str, str],
    ) -> Result:
        # If the trace explains nothing, a filter or a further command of the case's failed.
        worst = max((command.status for command in execution.commands), key=abs, default=0)
        what = f"a command of the case ended with status {worst}"
        problems = diagnosis.problems or [
            Problem("A03", "RUN", "status 0", what, Signature.parse(what))
        ]
        gave_up = any(each.is_trace_filter and each.status > 0 for each in execution.commands)
        status = diagnosis.status if diagnosis.problems and not gave_up else Status.ERROR
        signature = sorted({str(problem.signature) for problem in problems})

        expected = self._expected
        excusable = status != Status.ERROR
        excused = [part for part in signature if excusable and expected.excuses(part, crash)]
        news = [problem for problem in problems if str(problem.signature) not in excused]
        unmet = self._unmet(signature)
        if unmet and not news:
            return self._unexpected_pass(unmet, problems)
        if len(news) < len(problems):
            remarks = {**remarks, "known": " ".join(expected.reasons)}
        summary = message.headline(status, (news or problems)[0])
        if status == Status.ERROR and problems[0].signature.kind == EXIT and diagnosis.output:
            summary += f": {diagnosis.output[-1]}"  # such as Python's SyntaxError
        return Result(
            status=status if news else Status.XFAIL,
            summary=summary,
            message=message.compose(
                status, diagnosis, news or problems, remarks | self._facts(), crash
            ),
            problems=problems,
            unexcused=sorted({str(problem.signature) for problem in news}),
            unmet=unmet,
            known=expected.findings(excused),
            crash=crash,
            device_lost=diagnosis.device_lost,
        )

    def _unexpected_pass(self, unmet: list[str], problems: Sequence[Problem]) -> Result:
        summary = f"the baseline expects what no longer happens: {'; '.join(unmet)}"
        remedy = "narrow or remove that entry, or record the fix with `zelit accept`"
        facts = {"entry": " ".join(self._expected.reasons), "remedy": remedy, **self._facts()}
        text = f"{summary}\n{message.list_facts(facts)}"
        return Result(Status.XPASS, summary, text, problems, unmet=unmet)

    def _facts(self) -> dict[str, str]:
        near = self.path.is_relative_to(Path.cwd())
        path = shlex.quote(os.path.relpath(self.path) if near else str(self.path))
        return {
            "stack": self.setting.summary,
            "rerun": f"zelit run {path} {spell_options(self.setting.options)}",
            "trace": str(self.trace),
        }


def _card_notes(trace: bytes) -> dict[str, str]:
    """The first thing of each kind that the emulated card said."""
    notes = reversed(_CARD_NOTE.findall(trace))
    return {kind.decode(): text.decode(errors="replace").strip() for kind, text in notes}
