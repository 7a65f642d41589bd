"""Findings: what is wrong in a trace, whatever the case expected."""

from typing import NamedTuple

LEAK = "leak"
DOUBLE_FREE = "double-free"
UNKNOWN_FREE = "unknown-free"
WRONG_CONTEXT = "wrong-context"
FAILED_CALL = "failed-call"
UNRETURNED_CALL = "unreturned-call"
MISSING_CALL = "missing-call"


class Finding(NamedTuple):
    kind: str
    subject: str  # an object's name in the ledger, or a call
    detail: str
    line: int
    result: str | None = None

    def __str__(self) -> str:
        return f"finding {self.kind} of {self.subject}: {self.detail}"
