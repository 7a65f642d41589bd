"""Where a finding happened, in words that are the same in each run of one fault."""

import re

from zelit.runner.result import Result
from zelit.runner.status import Status
from zelit.trace import calls, dialects, records
from zelit.trace.events import Entry, Return
from zelit.trace.ledger import Ledger

# All of Intel's driver's aborts have one innermost frame, so only this tells them apart.
_DRIVER_ABORT = re.compile(r"Abort was called at (\d+) line in file:\s+(?:\S*/)?(\S+)")
_CLOSING = ("account", "finding", "trace", "end")  # the verbs that the ledger adds as it closes
_HOUSEKEEPING = (records.SCRATCH, records.PROBE)


def open_call(trace: bytes) -> str | None:
    """The Level Zero call that was entered last, of those that are under way at the trace's end."""
    entered: dict[str, Entry] = {}
    for event in dialects.parse(trace.split(b"\n")):
        if isinstance(event, Entry | Return):
            entered.pop(event.thread, None)
        if isinstance(event, Entry) and event.call not in calls.ENTRY_ONLY:
            entered[event.thread] = event
    return next((entry.call for entry in reversed(entered.values())), None)


def last_step(trace: bytes) -> str | None:
    """The verb and the object of the ledger's last line that is about the case's own doing."""
    steps = [
        f"{record.verb} {record.subject}"
        for record in Ledger.of(trace).history
        if record.verb not in _CLOSING and records.stem(record.subject) not in _HOUSEKEEPING
    ]
    return steps[-1] if steps else None


def of_ending(result: Result, trace: bytes) -> str | None:
    """Of a crash or a hang, if the trace shows it."""
    if result.status == Status.TIMEOUT:
        return (call := open_call(trace)) and f"in {call}"
    if not result.crash:
        return None
    if abort := _DRIVER_ABORT.search("\n".join(result.crash.output)):
        return f"at {abort[2]}:{abort[1]}"
    library = result.crash.library
    return library and f"at {next(f for f in result.crash.frames if f.startswith(library))}"
