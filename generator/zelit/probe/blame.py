"""The first call that failed in a traced arm's failing step."""

import io
import re
from collections.abc import Iterable
from typing import NamedTuple

from zelit.errors import ZelitError
from zelit.explain.explanation import Item
from zelit.explain.reading import explain
from zelit.harness.probe import plan
from zelit.trace import dialects
from zelit.trace.events import SUCCESS, Return
from zelit.trace.findings import FAILED_CALL, MISSING_CALL, UNRETURNED_CALL
from zelit.trace.results import NOT_READY

_LAST_LINES = 20


class Call(NamedTuple):
    name: str
    result: str | None  # None if it never returned
    line: int | None = None
    arguments: str | None = None

    def is_like(self, other: "Call | None") -> bool:
        return other is not None and (self.name, self.result) == (other.name, other.result)

    def __str__(self) -> str:
        spelt = f"{self.name}({self.arguments})" if self.arguments else self.name
        if self.result == NOT_READY:
            return f"{spelt} -> {self.result}, again and again"
        return f"{spelt} -> {self.result}" if self.result else f"{spelt} never returned"


class Blame(NamedTuple):
    driver: Call | None = None
    adapter: Call | None = None  # the UR call that it lay beneath
    sees_driver: bool = False  # whether the trace has Level Zero's results at all

    @property
    def first(self) -> Call | None:
        return self.driver or self.adapter


def variables(libraries: Iterable[str]) -> dict[str, str]:
    """What traces a process that loads these. SYCL_PI_TRACE makes a newer runtime exit."""
    has_plugins = any("/libpi_level_zero" in path for path in libraries)
    runtime = "SYCL_PI_TRACE" if has_plugins else "SYCL_UR_TRACE"
    return {**dialects.LOADER_LOG, "UR_L0_DEBUG": "1", runtime: "2"}


def read(trace: bytes, step: str) -> Blame:
    """What an earlier step survived is not to blame, so those steps' lines are left blank."""
    start = trace.rfind(b"\n", 0, max(trace.find(plan.heading(step).encode()), 0)) + 1
    excerpt = b"\n" * trace.count(b"\n", 0, start) + trace[start:]
    items = explain(io.BytesIO(excerpt), "an arm's trace").findings
    if lacking := next((item for item in items if item.kind == MISSING_CALL), None):
        raise ZelitError(f"the reference device lacks {lacking.call}, which the step {step} needs")
    sees_driver = f"({SUCCESS}) in ze".encode() in trace
    first = next((item for item in items if item.kind in (FAILED_CALL, UNRETURNED_CALL)), None)
    driver, adapter = _calls(first) if first else (None, None)
    if first and first.kind == UNRETURNED_CALL:
        driver = _polled(excerpt) or driver
    return Blame(driver, adapter, sees_driver)


def _polled(trace: bytes) -> Call | None:
    """v1 waits by asking again and again, so which call is open when it is stopped is chance."""
    lines = trace.splitlines()
    skipped = max(len(lines) - _LAST_LINES, 0)
    returns = [event for event in dialects.parse(lines[skipped:]) if isinstance(event, Return)]
    if len(returns) < 2 or any(event.result != NOT_READY for event in returns):
        return None
    return Call(returns[-1].call, NOT_READY, skipped + returns[-1].line)


def _calls(item: Item) -> tuple[Call | None, Call | None]:
    name = item.call or ""
    if not name.startswith("ze"):
        return None, Call(name, item.result, item.line, _as_ur_spells(item.arguments))
    driver = Call(name, item.result, item.line)
    if item.runtime_call is None:
        return driver, None
    arguments = _as_ur_spells(item.runtime_arguments)
    return driver, Call(item.runtime_call, item.runtime_result, None, arguments)


def _as_ur_spells(arguments: str | None) -> str | None:
    """So that a search of the trace, or of a bug tracker, finds them."""
    return arguments and re.sub(r"(\w+)=", r".\1 = ", arguments)
