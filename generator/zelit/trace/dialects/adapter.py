"""What UR's adapter prints under UR_L0_DEBUG: the source text of its calls, and no values."""

import re

from zelit.trace.dialects import threads
from zelit.trace.dialects.form import Form
from zelit.trace.events import Entry
from zelit.trace.remarks import Remark, RuntimeReturn

_THREAD = threads.name(threads.ADAPTER, None, None, "any")
_INNER_RESULT = re.compile(r"\)\((UR_RESULT_ERROR_\w+)\)")


def _inner_failure(line: int, match: re.Match[str]) -> Remark | None:
    result = _INNER_RESULT.search(match.string, match.end(), match.end() + 1024)
    return RuntimeReturn(line, match[1], result[1], is_inner=True) if result else None


FORMS = [
    Form("ZE ---> ", r"ZE ---> (ze\w+)\(", lambda line, match: Entry(line, _THREAD, match[1])),
    Form(")(UR_RESULT_ERROR", r"UR <--- [^(]{0,200}?(\w{1,100}+)\(", _inner_failure),
]
