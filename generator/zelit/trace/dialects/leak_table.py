"""The tables of UR_L0_LEAKS_DEBUG and of the loader's basic leak checker, which look alike."""

import re

from zelit.trace import calls
from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Balance, Remark


def _row(line: int, match: re.Match[str]) -> Remark:
    # A kind with several calls takes several rows, and only the last has the table's verdict.
    kind, _ = calls.DESTRUCTIONS.get(match[1], (match[1], ""))
    return Balance(line, kind, int(match[2] or 0))


FORMS = [
    Form(
        "\\--->",
        r"\\--->\s{0,64}(ze\w{1,64}) = \d{1,18}(?:\s{0,64}---> LEAK = (-?\d{1,18}))?",
        _row,
    )
]
