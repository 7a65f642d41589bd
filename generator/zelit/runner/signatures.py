"""Signatures: what a failure has in common from run to run, and from case to case of one fault.

Baselines and stored runs hold a signature's text, so that text must never change.
"""

import re
from dataclasses import dataclass, field
from typing import Self

from zelit.trace import calls, findings, markers
from zelit.trace.findings import Finding
from zelit.trace.records import PROBE, SCRATCH, Said, stem

FOUND, MISSING = "found", "missing"  # a ledger line
COUNT = "count"  # of a call's lines in the raw trace
TIMEOUT, CRASH, EXIT = "timeout", "crash", "exit"
ENDINGS = (TIMEOUT, CRASH, EXIT, *markers.STOPS)
OTHER = "other"

_FINDING = re.compile(
    rf"({'|'.join(findings.KINDS)}) of (\S+?)(?: in=(\S+?))?(?: process=(\S+?))?"
    r"(?:: (\S+)(?: as (\S+) memory)?)?"
)
_COUNT = re.compile(r"([-+]\d+) lines of (\S+)")
_ENDING = re.compile(
    rf"(?:timeout|(exit) status (-?\d+)|({'|'.join((CRASH, *markers.STOPS))}): (.*))"
    r" (?:at exit|before (\S+) (\S*))"
)

_SENTENCES = {
    findings.LEAK: "{object} was never {ended}",
    findings.DOUBLE_FREE: "{object} was {ended} twice",
    findings.EARLY_FREE: "{object} was {ended} while a SYCL handle still wrapped it",
    findings.USE_AFTER_DESTROY: "{object} was used after it was destroyed",
    findings.UNKNOWN_FREE: "an address was freed that no allocation has",
    findings.WRONG_CONTEXT: "{object} was {cause} outside its own context",
    findings.FAILED_CALL: "{subject} returned {cause}",
    findings.UNRETURNED_CALL: "{subject} never returned",
    findings.MISSING_CALL: "the reference device lacks {subject}",
    findings.UNMODELLED_CALL: "zelit doesn't know what {subject} creates or destroys",
    FOUND: "the ledger has `{line}`, which the case doesn't expect",
    MISSING: "the ledger lacks `{line}`",
    COUNT: "the count of {subject} lines is off by {cause}",
    TIMEOUT: "the case timed out {when}",
    CRASH: "the case crashed ({cause}) {when}",
    EXIT: "the case ended with status {cause} {when}",
    markers.REFUSED: "the stack raised an error {when}: {cause}",
    markers.BROKEN: "the case itself failed {when}: {cause}",
    markers.ACCEPTED: "the stack accepted what it should refuse {when}: {cause}",
    markers.STUCK: "the stack got stuck {when}: {cause}",
    OTHER: "{line}",
}


@dataclass(frozen=True)
class Signature:
    kind: str  # a kind of finding, or one of those above
    subject: str = ""  # an object's name without its number, or a call
    verb: str = ""  # of the ledger line, or of the check that the case didn't reach
    cause: str | None = None  # a result, a misuse, a signal, a message, a status or a surplus
    line: str = ""
    context: str | None = None  # of an object that the case gave no name
    process: str | None = None
    memory: str | None = None  # of a copy in the wrong context: device, or host-visible
    # The text leaves this out, so a parsed signature lacks it. It is for `describe` alone.
    object_kind: str | None = field(default=None, compare=False)

    @classmethod
    def of_finding(cls, finding: Finding) -> Self:
        about, memory = finding.about, None
        if finding.cause == findings.COPIED and about:
            # A driver can reach host-visible memory from any context, but not a device's own.
            memory = "host-visible" if about.memory_type in ("host", "shared") else "device"
        return cls(
            finding.kind,
            stem(finding.subject),
            cause=finding.cause,
            context=stem(finding.home) if finding.home and "#" in finding.subject else None,
            process=finding.process and stem(finding.process),
            memory=memory,
            object_kind=about.kind if about else None,
        )

    @classmethod
    def of_line(cls, kind: str, line: str) -> Self:
        said = Said(line)
        return cls(kind, said.subject, said.verb, line=line)

    @classmethod
    def parse(cls, text: str) -> Self:
        """From the stored text, which `str` gives back whatever it is."""
        kind, _, rest = text.partition(" ")
        if kind in (FOUND, MISSING) and rest:
            return cls.of_line(kind, rest)
        if match := _FINDING.fullmatch(text):
            kind, subject, context, process, cause, memory = match.groups()
            return cls(kind, subject, cause=cause, context=context, process=process, memory=memory)
        if match := _COUNT.fullmatch(text):
            return cls(COUNT, match[2], cause=match[1])
        if match := _ENDING.fullmatch(text):
            cause = match[2] if match[1] else match[4]
            return cls(match[1] or match[3] or TIMEOUT, match[6] or "", match[5] or "", cause)
        return cls(OTHER, line=text)

    @property
    def ending(self) -> str:
        """How the case ended, for one of ENDINGS."""
        if self.kind == TIMEOUT:
            return TIMEOUT
        return f"exit status {self.cause}" if self.kind == EXIT else f"{self.kind}: {self.cause}"

    def __str__(self) -> str:
        if self.kind in ENDINGS:
            when = f"before {self.verb} {self.subject}" if self.verb else "at exit"
            return f"{self.ending} {when}"
        if self.kind == COUNT:
            return f"{self.cause} lines of {self.subject}"
        if self.kind not in findings.KINDS:
            return self.line if self.kind == OTHER else f"{self.kind} {self.line}"
        parts = {
            " in={}": self.context,
            " process={}": self.process,
            ": {}": self.cause,
            " as {} memory": self.memory,
        }
        details = "".join(form.format(value) for form, value in parts.items() if value)
        return f"{self.kind} of {self.subject}{details}"

    def describe(self) -> str:
        """In a plain sentence, without its full stop."""
        kind = calls.MEMORY if self.subject in (SCRATCH, PROBE) else self.object_kind
        ended = calls.ended(kind) if kind else "released"
        when = f"before `{self.verb} {self.subject}`" if self.verb else "at its exit"
        fields = vars(self) | {"object": self._object(), "ended": ended, "when": when}
        sentence = _SENTENCES[self.kind].format_map(fields)
        return f"in process `{self.process}`, {sentence}" if self.process else sentence

    def _object(self) -> str:
        place = f" of context `{self.context}`" if self.context else ""
        if self.subject == SCRATCH:
            return f"the runtime's own {f'{self.memory} ' if self.memory else ''}memory{place}"
        if self.subject == PROBE:
            return f"a page-size probe{place}"
        if self.context or self.subject == self.object_kind != calls.MEMORY:
            return f"an unnamed {calls.noun(self.subject)}{place}"
        noun = f"{calls.noun(self.object_kind)} " if self.object_kind else ""
        return f"{noun}`{self.subject}`"
