"""The lines that zelit's own parts print."""

import re

from zelit.trace import markers
from zelit.trace.dialects.form import Form
from zelit.trace.events import Marker, MissingCall

MISSING_CALL = Form(
    "zelit-refdev: ",
    r"zelit-refdev: missing call (\w+)",
    lambda line, match: MissingCall(line, match[1]),
)

MARKER = Form(
    markers.TAG,
    re.escape(markers.TAG) + r" \[thread-id: ([\d,]+)\] (\w+)(.*)",
    lambda line, match: Marker(line, match[1].split(","), match[2], match[3].strip()),
)
