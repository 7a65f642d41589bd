"""The lines that zelit's own parts print."""

import re

from zelit.trace import markers
from zelit.trace.dialects import threads
from zelit.trace.dialects.form import Form
from zelit.trace.events import Marker, MissingCall

MISSING_CALL = Form(
    "zelit-refdev: ",
    r"zelit-refdev: missing call (\w+)",
    lambda line, match: MissingCall(line, match[1]),
)
SHORTAGE = Form(
    "zelit-allocation: ",
    r"zelit-allocation: \d{1,20} of \d{1,20} bytes fails",
    lambda line, match: Marker(line, [], markers.SHORTAGE, ""),
)


def _marker(line: int, match: re.Match[str]) -> Marker:
    pid, ids = match[1] or "", match[2].split(",")
    # The loader's lines have no pid if the program has set a pattern of its own.
    with_pid = [threads.name(threads.LOADER, pid, each) for each in ids if pid]
    return Marker(line, with_pid + ids, match[3], match[4].strip(), pid)


MARKER = Form(
    markers.TAG,
    re.escape(markers.TAG) + r" (?:\[pid: (\d+)\] )?\[thread-id: ([\d,]+)\] (\w+)(.*)",
    _marker,
)
