"""Why a case failed: its status, and each problem with its rule, object and signature."""

import re
import signal
from collections.abc import Iterator
from dataclasses import dataclass, replace

from zelit.cases.source import Directive, Source
from zelit.runner import checks
from zelit.runner.status import Status
from zelit.trace import dialects, findings, markers, results
from zelit.trace.findings import Finding
from zelit.trace.ledger import Ledger

_ACCOUNTING, _WHOLENESS = "A01", "A03"
_RULES = {findings.EARLY_FREE: "S35", findings.USE_AFTER_DESTROY: "S30"}
_ENDINGS = ("free", "destroy", "account")  # the lines that a leak takes away


@dataclass(frozen=True)
class Problem:
    rule: str
    subject: str
    expected: str
    observed: str
    signature: str  # the same from run to run, and from case to case of one fault


class Diagnosis:
    """Of a case that lit has run, from its trace and from how its first command ended."""

    def __init__(
        self, source: Source, trace: bytes, profile_prefix: str, exit_status: int | None
    ) -> None:
        """`exit_status` is negative for a signal, and None if the case timed out."""
        self._source = source
        self._passes = [(p.prefix.replace("%profile", profile_prefix), p) for p in source.passes]
        # lit stops at the first RUN line that fails, so it may never have come to these.
        used = {check.prefix for check in source.checks}
        self._unchecked = [prefix for prefix, _ in self._passes if prefix not in used]
        self._exit_status = exit_status
        self._ledger = Ledger()
        self._raw = list(map(dialects.plain, trace.split(b"\n")))
        self.lines = list(self._ledger.read(trace.split(b"\n")))
        self.status = self._status()
        self.problems = list(self._problems())

    @property
    def device_lost(self) -> bool:
        return any(finding.cause == results.DEVICE_LOST for finding in self._ledger.findings)

    @property
    def output(self) -> list[str]:
        """The last that the program printed besides its trace, if it stopped early."""
        if self._exit_status == 0:
            return []
        traced = [index for index, line in enumerate(self._raw) if dialects.is_trace(line)]
        return [line for line in self._raw[max(traced, default=-1) + 1 :] if line][-12:]

    def history(self, subject: str) -> list[str]:
        """The ledger's lines about an object, and about the buffers that it is known by."""
        names = {subject}
        aliases = [re.match(r"(?:wrap|share|slice) (\S+) as=(\S+)", line) for line in self.lines]
        for alias in filter(None, [*reversed(aliases), *aliases]):
            if names & set(alias.groups()):
                names.update(alias.groups())
        return [
            line
            for line in self.lines
            if (_subject(line) in names or line.startswith(("launch", "open")))
            and not line.startswith(("copy", "account"))
        ]

    def _status(self) -> Status:
        stop = self._ledger.stop
        is_broken = self._unchecked or (stop and stop.kind == markers.BROKEN)
        if is_broken or self._found(findings.MISSING_CALL):
            return Status.ERROR
        if self._exit_status is None:
            return Status.TIMEOUT
        if self._exit_status < 0:
            return Status.CRASH
        began = any(markers.TAG in line for line in self._raw)
        return Status.FAIL if began else Status.ERROR

    def _found(self, kind: str) -> list[Finding]:
        return [finding for finding in self._ledger.findings if finding.kind == kind]

    def _problems(self) -> Iterator[Problem]:
        if missing := self._found(findings.MISSING_CALL):
            yield from map(self._of_finding, missing)
            return
        for prefix in self._unchecked:
            what = f"the case has no check with the prefix {prefix}"
            yield Problem(_WHOLENESS, prefix, "a check", what, what)
        failed = list(self._failed_checks())
        if self._exit_status != 0:
            is_cut = not self.lines[-1].startswith("end of trace")
            yield self._of_early_end(failed[0] if failed and is_cut else None)
            if is_cut:
                failed = []  # all that follows a cut fails for its sake alone
        leaked = {_stem(finding.subject) for finding in self._found(findings.LEAK)}
        rules = {}
        for check in failed:
            verb, subject = check.text.partition(" ")[0], _subject(check.text)
            if verb in _ENDINGS and subject in leaked and check.suffix != "NOT":
                rules[subject] = check
            elif not (verb == "end" and self._ledger.findings):
                yield self._of_check(check)
        for finding in self._ledger.findings:
            problem = self._of_finding(finding)
            if finding.kind == findings.LEAK and (broken := rules.get(_stem(finding.subject))):
                problem = replace(problem, rule=broken.rule or problem.rule, expected=broken.text)
            yield problem

    def _failed_checks(self) -> Iterator[Directive]:
        for prefix, each in self._passes:
            text = "\n".join([*(self._raw if each.reads_raw else self.lines), ""])
            yield from checks.failing(self._source, prefix, text)

    def _of_early_end(self, reached: Directive | None) -> Problem:
        stop, status = self._ledger.stop, self._exit_status
        if status is None:
            what = "timeout"
        elif status < 0:
            what = f"crash: {signal.strsignal(-status)}"
        elif stop and stop.kind != markers.END:
            # No addresses, which vary, and no semicolons, which part a signature.
            text = re.sub(r"0x[0-9a-f]+", "0x", stop.text).replace(";", ",")
            what = f"{stop.kind}: {text}"
        else:
            what = f"exit status {status}"
        if reached is None:
            return Problem(_WHOLENESS, "exit", "a clean exit", what, f"{what} at exit")
        rule, where = reached.rule or _WHOLENESS, _topic(reached.text)
        return Problem(rule, _subject(reached.text), reached.text, what, f"{what} before {where}")

    def _of_check(self, check: Directive) -> Problem:
        rule, subject = check.rule or _WHOLENESS, _subject(check.text)
        siblings = [other for other in self._source.checks if other.prefix == check.prefix]
        counted = next((c for c in siblings if "COUNT" in c.suffix and c.text == check.text), None)
        if counted:
            wanted = int(counted.suffix.removeprefix("COUNT-"))
            seen = sum(line.count(check.text) for line in [*self._raw, *self.lines])
            call = check.text.split()[-1]
            signature = f"{seen - wanted:+} lines of {call}"
            return Problem(rule, call, f"{wanted} x {check.text}", f"{seen} x", signature)
        if check.suffix == "NOT":
            line = next((line for line in self.lines if check.text in line), check.text)
            return Problem(rule, subject, f"no {check.text} at this point", line, f"found {line}")
        expected = check.text
        if check.suffix == "SAME":
            check = siblings[siblings.index(check) - 1]
            expected, subject = f"{check.text} {expected}", _subject(check.text)
        # The second check of a buffer's data, say, is about the second such line.
        topic = _topic(check.text)
        turn = [c for c in siblings if c.suffix != "NOT" and _topic(c.text) == topic].index(check)
        alike = [line for line in self.lines if _topic(line) == topic][turn : turn + 1]
        if alike and expected not in alike[0]:
            return Problem(rule, subject, expected, alike[0], f"found {alike[0]}")
        return Problem(rule, subject, expected, "no such line there", f"missing {expected}")

    def _of_finding(self, finding: Finding) -> Problem:
        is_memory = finding.kind == findings.UNKNOWN_FREE or any(
            line.startswith(f"alloc {finding.subject} ") for line in self.lines
        )
        signature = f"{finding.kind} of {_stem(finding.subject)}"
        if "#" in finding.subject and (place := re.search(r" in=[^\s,#]+", finding.detail)):
            signature += place[0]
        if finding.cause:
            signature += f": {finding.cause}"
        if finding.cause == findings.COPIED and finding.about:
            # A driver can reach host-visible memory from any context, but not a device's own.
            is_visible = finding.about.call != "zeMemAllocDevice"
            signature += f" as {'host-visible' if is_visible else 'device'} memory"
        rule = _RULES.get(finding.kind, _ACCOUNTING if is_memory else _WHOLENESS)
        return Problem(rule, finding.subject, "no finding", str(finding), signature)


def _stem(name: str) -> str:
    """The runtime's objects are numbered, in an order that can vary."""
    return name.partition("#")[0]


def _topic(line: str) -> str:
    """A line's verb and its object."""
    return f"{line.partition(' ')[0]} {_subject(line)}"


def _subject(line: str) -> str:
    """The object that a ledger line, or a check of one, is about."""
    named = re.match(r".* of=(\S+)|finding \S+ of (\S+):|\S+ (\S+)", line)
    return next(filter(None, named.groups())).partition("{{")[0] if named else line
