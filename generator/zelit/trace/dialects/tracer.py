"""The call logs of unitrace, onetrace and ze_tracer: inputs at `>>>>`, outputs at `<<<<`."""

import re

from zelit.trace.dialects import threads
from zelit.trace.dialects.form import Form
from zelit.trace.events import Entry, Return
from zelit.trace.remarks import End, Remark

_HEAD = r" \[\d{1,20}\] (?:<PID:(\d{1,10})> )?(?:<TID:(\d{1,20})> )?(ze\w{1,100})"
# What stands in parentheses is an output's content before the call.
_ARGUMENT = re.compile(r"(?<= )(\w{1,64}) = (\w{1,32})", re.ASCII)
_KERNEL_NAME = re.compile(r"hKernel = \w{1,32} \(([\w:.$]{1,200})\)", re.ASCII)


def _thread(match: re.Match[str]) -> str:
    return threads.name(threads.TRACER, match[1], match[2], match[3])


def _entry(line: int, match: re.Match[str]) -> Remark:
    inputs = ", ".join(f"{name}={value}" for name, value in _ARGUMENT.findall(match[4]))
    if kernel := _KERNEL_NAME.search(match[4]):
        inputs += f", kernelName={kernel[1]}"
    return Entry(line, _thread(match), match[3], inputs)


def _return(line: int, match: re.Match[str]) -> Remark:
    # An output goes by the name of what it points to: ptr for pptr, hEvent for phEvent.
    outputs = ", ".join(f"p{name}={value}" for name, value in _ARGUMENT.findall(match[4]))
    return Return(line, _thread(match), match[3], match[5], outputs)


FORMS = [
    Form(">>>> [", ">>>>" + _HEAD + r":([^<>]{0,4096})", _entry),
    Form("<<<< [", "<<<<" + _HEAD + r"([^<>]{0,4096})-> (ZE_RESULT_\w+)", _return),
    Form("=== API Timing", r"=== API Timing", lambda line, _: End(line)),
]
