"""Findings: what is wrong in a trace, whatever the case expected."""

from typing import NamedTuple

from zelit.trace.objects import Object

LEAK = "leak"
DOUBLE_FREE = "double-free"
EARLY_FREE = "early-free"
USE_AFTER_DESTROY = "use-after-destroy"
UNKNOWN_FREE = "unknown-free"
WRONG_CONTEXT = "wrong-context"
FAILED_CALL = "failed-call"
UNRETURNED_CALL = "unreturned-call"
MISSING_CALL = "missing-call"

# Those that only a trace with values can show.
BY_IDENTITY = (LEAK, DOUBLE_FREE, EARLY_FREE, USE_AFTER_DESTROY, UNKNOWN_FREE, WRONG_CONTEXT)

FREED, COPIED, LAUNCHED, USED = "freed", "copied", "launched", "used"  # the uses


class Finding(NamedTuple):
    kind: str
    subject: str  # an object's name in the ledger, or a call
    detail: str
    line: int
    cause: str | None = None  # a failed call's result, or the use made in the wrong context
    about: Object | None = None
    context: Object | None = None  # the wrong one

    def __str__(self) -> str:
        return f"finding {self.kind} of {self.subject}: {self.detail}"
