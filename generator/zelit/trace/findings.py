"""Findings: what is wrong in a trace, whatever the case expected."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from zelit.trace import records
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
UNMODELLED_CALL = "unmodelled-call"

# Those that only a trace with values can show.
BY_IDENTITY = (LEAK, DOUBLE_FREE, EARLY_FREE, USE_AFTER_DESTROY, UNKNOWN_FREE, WRONG_CONTEXT)
# Those that show a limit of zelit's, and no fault of the stack.
BLIND_SPOTS = (MISSING_CALL, UNMODELLED_CALL)
KINDS = (*BY_IDENTITY, FAILED_CALL, UNRETURNED_CALL, *BLIND_SPOTS)

FREED, COPIED, LAUNCHED, USED = "freed", "copied", "launched", "used"  # the uses


class Finding(NamedTuple):
    kind: str
    subject: str  # an object's name in the ledger, or a call
    detail: str
    line: int
    cause: str | None = None  # a failed call's result, or the use made in the wrong context
    about: Object | None = None
    context: Object | None = None  # the wrong one
    home: str | None = None  # the name of the object's own context, if the detail gives it
    process: str | None = None  # unless it is the first in the trace

    @property
    def record(self) -> records.Finding:
        return records.Finding(self.subject, self.kind, self.detail, self.home, self.process)

    def __str__(self) -> str:
        return str(self.record)


Report = Callable[[Finding], None]


def leak(left: Object) -> Finding:
    place = f" in={left.place}" if left.place else ""
    detail = f"{left.kind} made{place} by={left.by}, still there at exit"
    return Finding(LEAK, left.name, detail, left.line, about=left, home=left.place)


def wrong_context(used: Object, context: Object | None, use: str, line: int) -> Finding | None:
    """The finding, if `used` belongs to another context than that."""
    if context is None or used.context in (None, context):
        return None
    detail = f"made in={used.place}, {use} in={context.name}"
    return Finding(WRONG_CONTEXT, used.name, detail, line, use, used, context, used.place)


class Group(NamedTuple):
    """The findings that one fault accounts for."""

    root: Finding
    others: list[Finding]


def by_root(found: Iterable[Finding]) -> list[Group]:
    """One group for each fault, in the order in which the faults first show.

    A leak stands under that of the outermost object that it was made from: an event under its
    pool's, and both under their context's. Any other finding stands under the first one like it.
    """
    found = list(found)
    leaks = {each.about: each for each in found if each.kind == LEAK and each.about}
    firsts: dict[object, Finding] = {}
    groups: dict[int, Group] = {}
    for each in found:
        if each.kind == LEAK and each.about:
            root = [leaks[owner] for owner in each.about.lineage() if owner in leaks][-1]
        else:
            root = firsts.setdefault((each.kind, each.subject, each.cause, each.process), each)
        group = groups.setdefault(id(root), Group(root, []))
        if each is not root:
            group.others.append(each)
    return list(groups.values())
