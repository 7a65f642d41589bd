"""SYCL_UR_TRACE. From 2025.1 a call has two lines, `---> name` and `<--- name(...) -> RESULT;`.

Before that it has one, which is broken after the name by whatever the layers beneath print.
"""

import re

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import RUNTIME_SUCCESS, Remark, RuntimeEntry, RuntimeReturn

_NAME = re.compile(r"(?:<---|--->) (ur[A-Z]\w{0,100})\((?=[.)])", re.ASCII)
# An output is `.ppMem = ADDRESS (VALUE)`.
_ARGUMENT = re.compile(r"\.(\w{1,64}) = (\w{1,32})(?: \((\w{1,32})\))?", re.ASCII)
# Arguments cost time, so a call that succeeded gives only those that are followed.
_CREATES = re.compile(r"\.p(?:p?Mem|h(?:Mem|Queue|Buffer|Context)) = |\.hNative")
_SUBJECT = re.compile(r"\(\.(hQueue|hMem|hContext) = (\w{1,32})", re.ASCII)
_LONGEST = 8192


def _return(line: int, match: re.Match[str]) -> Remark:
    text = match.string[max(match.start() - _LONGEST, 0) : match.start()]
    text = text.rpartition(") -> UR_RESULT_")[2]  # after a call that is glued in front
    named = _NAME.search(text)
    arguments = ""
    if match[1] not in RUNTIME_SUCCESS or _CREATES.search(text):
        pairs = _ARGUMENT.findall(text)
        arguments = ", ".join(f"{name}={output or value}" for name, value, output in pairs)
    elif subject := _SUBJECT.search(text):
        arguments = f"{subject[1]}={subject[2]}"
    return RuntimeReturn(line, named[1] if named else None, match[1], arguments)


FORMS = [
    Form(
        "---> ur",
        r"---> (?<!UR ---> )(ur[A-Z]\w{0,100}?)(?=ZE --->|UR --->|ze[A-Z]\w{0,64} with|\W|$)",
        lambda line, match: RuntimeEntry(line, match[1]),
    ),
    Form(") -> UR_RESULT_", r"\) -> (UR_RESULT_\w+)", _return),
]
