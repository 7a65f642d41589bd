"""THAPI's `iprof -t`, and babeltrace's view of the same: inputs at `_entry`, outputs at `_exit`."""

import re

from zelit.trace import results
from zelit.trace.dialects import threads
from zelit.trace.dialects.form import Form
from zelit.trace.events import Entry, Return
from zelit.trace.remarks import Remark

SIGN = "lttng_ust_ze"
_MAX_FIELDS = 4096
_WHO = re.compile(r"vpid(?::| =) (\d{1,10}), vtid(?::| =) (\d{1,10})", re.ASCII)
_FIELD = re.compile(r"(?<= )(\w{1,64})(?::| =) (?:\( \")?(\w{1,100})", re.ASCII)


class Folding:
    """Newer releases give each field a line. The whole event goes on the last of them."""

    def __init__(self) -> None:
        self.begun: list[str] = []

    def fold(self, line: str) -> str:
        if self.begun and line.startswith(" ") and len(self.begun) < _MAX_FIELDS:
            self.begun.append(line.strip())
            return ""
        whole, self.begun = " ".join([*self.begun, line]), []
        if SIGN in line and line.endswith("{"):
            self.begun, whole = [line], whole.removesuffix(line)
        return whole


def _event(line: int, match: re.Match[str]) -> Remark | None:
    call, fields = match[1], dict(reversed(_FIELD.findall(match[3])))
    who = _WHO.search(match.string, max(match.start() - 256, 0), match.end())
    thread = threads.name(threads.TRACER, who and who[1], who and who[2], call)
    if match[2] == "entry":
        return Entry(line, thread, call, ", ".join(map("=".join, reversed(fields.items()))))
    if "zeResult" not in fields:
        return None
    # What a pointer holds goes by the pointer's name, as in the loader's log.
    outputs = [f"{name[:-4]}={value}" for name, value in fields.items() if name.endswith("_val")]
    return Return(line, thread, call, results.name(fields["zeResult"]), ", ".join(outputs))


FORMS = [Form(SIGN, SIGN + r"[a-z]?:(ze\w{1,100})_(entry|exit):(.{0,4096})", _event)]
