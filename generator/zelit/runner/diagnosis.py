"""Why a case failed: its status, and each problem with its rule, object and signature."""

import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from zelit.cases.source import Directive, Source
from zelit.runner import checks, signatures
from zelit.runner.signatures import Signature
from zelit.runner.status import Status
from zelit.trace import calls, dialects, findings, markers, records, results
from zelit.trace.findings import Finding
from zelit.trace.handles import Handles
from zelit.trace.ledger import Ledger
from zelit.trace.records import Said

_ACCOUNTING, _WHOLENESS = "A01", "A03"
_RULES = {findings.EARLY_FREE: "S35", findings.USE_AFTER_DESTROY: "S30"}
_ENDINGS = ("free", "destroy", "account")  # the lines that a leak takes away
_END = records.End().verb


@dataclass(frozen=True)
class Problem:
    rule: str
    subject: str
    expected: str
    observed: str
    signature: Signature
    root: Signature | None = None  # of the leak that this one follows from


class Diagnosis:
    """Of a case that has run, from its trace and from how its first command ended."""

    def __init__(
        self, source: Source, trace: bytes, profile_prefix: str, exit_status: int | None
    ) -> None:
        """`exit_status` is negative for a signal, and None if the case timed out."""
        self._source = source
        self._passes = [(p.prefix.replace("%profile", profile_prefix), p) for p in source.passes]
        # A case stops at the first RUN line that fails, so it may never have come to these.
        used = {check.prefix for check in source.checks}
        self._unchecked = [prefix for prefix, _ in self._passes if prefix not in used]
        self._exit_status = exit_status
        self._raw = list(map(dialects.plain, trace.split(b"\n")))
        self.ledger = Ledger.of(trace)
        self.lines = list(map(records.render, self.ledger.history))
        self._blind_spots = [f for f in self.ledger.findings if f.kind in findings.BLIND_SPOTS]
        self.status = self._status()
        self.problems = list(self._problems())

    @property
    def device_lost(self) -> bool:
        return any(finding.cause == results.DEVICE_LOST for finding in self.ledger.findings)

    @property
    def output(self) -> list[str]:
        """The last that the program printed besides its trace, if it stopped early."""
        if self._exit_status == 0:
            return []
        traced = [index for index, line in enumerate(self._raw) if dialects.is_trace(line)]
        return [line for line in self._raw[max(traced, default=-1) + 1 :] if line][-12:]

    def history(self, subject: str) -> list[str]:
        """The ledger's lines about an object, and about the handles that it is known by."""
        names = Handles(self.ledger.history).aliases([subject])
        return [
            str(record)
            for record in self.ledger.history
            if (record.subject in names or record.verb in ("launch", "open"))
            and record.verb not in ("copy", "account")
        ]

    def _status(self) -> Status:
        stop = self.ledger.stop
        if self._unchecked or self._blind_spots or (stop and stop.kind == markers.BROKEN):
            return Status.ERROR
        if self._exit_status is None:
            return Status.TIMEOUT
        if self._exit_status < 0:
            return Status.CRASH
        began = any(markers.TAG in line for line in self._raw)
        return Status.FAIL if began else Status.ERROR

    def _problems(self) -> Iterator[Problem]:
        if self._blind_spots:
            yield from map(_of_finding, self._blind_spots)
            return
        for prefix in self._unchecked:
            what = f"the case has no check with the prefix {prefix}"
            yield Problem(_WHOLENESS, prefix, "a check", what, Signature.parse(what))
        failed = list(self._failed_checks())
        passed = [check for check in self._source.checks if check not in failed]
        found = [each for each in self.ledger.findings if not _is_expected(each, passed)]
        is_cut = not self.ledger.is_whole
        if self._exit_status != 0:
            wrong = list(takewhile(self._has_wrong_line, failed))
            yield self._of_early_end(self._unreached(failed[len(wrong) :]) if is_cut else None)
            if is_cut:
                failed = wrong  # all that follows a cut fails for its sake alone
        leaked = {records.stem(each.subject) for each in found if each.kind == findings.LEAK}
        broken: dict[str, Directive] = {}  # by the leaked object that it expects to go
        shows_cut = self._exit_status != 0
        for check in failed:
            said = Said(check.text)
            if said.verb in _ENDINGS and said.subject in leaked and check.suffix != "NOT":
                broken[said.subject] = check
            elif not (said.verb == _END and found):
                shows_cut |= said.verb == _END
                yield self._of_check(check)
        if is_cut and not shows_cut:  # a whole trace is demanded whatever the case checks
            end = str(records.End())
            missing = Signature.of_line(signatures.MISSING, end)
            yield Problem(_WHOLENESS, "trace", end, self.lines[-1], missing)
        yield from _of_findings(found, broken)

    def _failed_checks(self) -> Iterator[Directive]:
        for prefix, each in self._passes:
            text = "\n".join([*(self._raw if each.reads_raw else self.lines), ""])
            yield from checks.failing(self._source, prefix, text)

    def _unreached(self, failed: Sequence[Directive]) -> Directive | None:
        """The check at which the case stopped. If a child stopped it, that is the child's."""
        lost = (each.name for each in self.ledger.history if isinstance(each, records.Lost))
        heading = str(records.Process(next(lost, "")))
        if heading in self.lines and any(each.text == heading for each in self._source.checks):
            # Without the parent's checks, which could match the child's lines in place of its own.
            parents = takewhile(lambda check: check.text != heading, self._source.checks)
            lines = self._source.text.split("\n")
            for check in parents:
                lines[check.line - 1] = ""
            ledger = "\n".join([*self.lines, ""])
            failed = list(checks.failing(Source("\n".join(lines)), "CHECK", ledger))
        return next(iter(failed), None)

    def _has_wrong_line(self, check: Directive) -> bool:
        """Whether the case came as far as this check, and showed another line in its place."""
        if check.suffix or Said(check.text).verb in (*_ENDINGS, _END):
            return False
        if any(isinstance(each, records.Lost) for each in self.ledger.history):
            return False  # the line in its place may be the child's
        return self._of_check(check).signature.kind == signatures.FOUND

    def _of_early_end(self, reached: Directive | None) -> Problem:
        stop, status = self.ledger.stop, self._exit_status
        if status is None:
            end = Signature(signatures.TIMEOUT)
        elif status < 0:
            end = Signature(signatures.CRASH, cause=str(signal.strsignal(-status)))
        elif stop and stop.kind != markers.END:
            # No addresses, which vary, and no semicolons, which part a signature.
            text = re.sub(r"0x[0-9a-f]+", "0x", stop.text).replace(";", ",")
            end = Signature(stop.kind, cause=text)
        else:
            end = Signature(signatures.EXIT, cause=str(status))
        if reached is None:
            return Problem(_WHOLENESS, "exit", "a clean exit", end.ending, end)
        said = Said(reached.text)
        end = replace(end, verb=said.verb, subject=said.subject)
        return Problem(reached.rule or _WHOLENESS, said.subject, reached.text, end.ending, end)

    def _of_check(self, check: Directive) -> Problem:
        rule, subject = check.rule or _WHOLENESS, Said(check.text).subject
        siblings = [other for other in self._source.checks if other.prefix == check.prefix]
        counted = next((c for c in siblings if "COUNT" in c.suffix and c.text == check.text), None)
        if counted:
            wanted = int(counted.suffix.removeprefix("COUNT-"))
            seen = sum(line.count(check.text) for line in [*self._raw, *self.lines])
            call = check.text.split()[-1]
            surplus = Signature(signatures.COUNT, call, cause=f"{seen - wanted:+}")
            return Problem(rule, call, f"{wanted} x {check.text}", f"{seen} x", surplus)
        if check.suffix == "NOT":
            line = next((line for line in self.lines if check.text in line), check.text)
            found = Signature.of_line(signatures.FOUND, line)
            return Problem(rule, subject, f"no {check.text} at this point", line, found)
        expected = check.text
        if check.suffix == "SAME":
            check = siblings[siblings.index(check) - 1]
            expected, subject = f"{check.text} {expected}", Said(check.text).subject
        instead = self._line_for(check, siblings)
        if instead and expected not in instead:
            found = Signature.of_line(signatures.FOUND, instead)
            return Problem(rule, subject, expected, instead, found)
        missing = Signature.of_line(signatures.MISSING, expected)
        return Problem(rule, subject, expected, "no such line there", missing)

    def _line_for(self, check: Directive, siblings: Sequence[Directive]) -> str | None:
        """The line that a check is about: the second check of a buffer's data, the second such."""
        topic = _topic(Said(check.text))
        alike = [c for c in siblings if c.suffix != "NOT" and _topic(Said(c.text)) == topic]
        turn = alike.index(check)
        seen = [record for record in self.ledger.history if _topic(record) == topic]
        return str(seen[turn]) if turn < len(seen) else None


def _topic(record: records.Record) -> tuple[str, str]:
    return record.verb, "" if record.verb == _END else record.subject


def _is_expected(finding: Finding, passed: Sequence[Directive]) -> bool:
    """Whether the case checks for this very finding, by its kind and its object."""
    for check in passed:
        match check.text.split():
            case ["finding", finding.kind, "of", name, *_] if check.suffix != "NOT":
                start, wildcard, _ = name.removesuffix(":").partition("{{")
                if finding.subject.startswith(start) if wildcard else finding.subject == start:
                    return True
    return False


def _of_findings(found: Sequence[Finding], broken: dict[str, Directive]) -> Iterator[Problem]:
    leaks = findings.by_root(each for each in found if each.kind == findings.LEAK)
    roots = {id(other): group.root for group in leaks for other in group.others}
    for finding in found:
        problem = _of_finding(finding)
        if finding.kind == findings.LEAK and (check := broken.get(problem.signature.subject)):
            problem = replace(problem, rule=check.rule or problem.rule, expected=check.text)
        if root := roots.get(id(finding)):
            problem = replace(problem, root=Signature.of_finding(root))
        yield problem


def _of_finding(finding: Finding) -> Problem:
    signature = Signature.of_finding(finding)
    is_memory = finding.kind == findings.UNKNOWN_FREE or signature.object_kind == calls.MEMORY
    rule = _RULES.get(finding.kind, _ACCOUNTING if is_memory else _WHOLENESS)
    return Problem(rule, finding.subject, "no finding", signature.describe(), signature)
