"""Signs that lines were left out of a log, or that one of a trace's is damaged."""

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Gap, Remark


def _gap(sign: str, pattern: str) -> Form[Remark]:
    return Form(sign, pattern, lambda line, _: Gap(line))


FORMS = [
    # A line that holds nothing but an ellipsis, once a time stamp or a quote is taken off.
    _gap("...", r"^[-\d:.TZ>\[\] \t]{0,64}?[\[(<]?\.\.\.[\])>]?\s{0,8}$"),
    _gap("snip", r"[\[<]snip(?:ped)?[\]>]"),
    _gap(" lines ", r"\d lines (?:omitted|skipped|truncated|removed)"),
    _gap("ZE_RESULT_SUCCESS", r"\(ZE_RESULT_SUCCESS\)|-> ZE_RESULT_"),
]
