"""A result in a program's own message: by name, or as a hexadecimal or decimal number."""

import re

from zelit.trace import layers, markers, results
from zelit.trace.dialects import pi
from zelit.trace.dialects.form import Form
from zelit.trace.dialects.trouble import is_source_code, quote
from zelit.trace.remarks import RUNTIME_ERROR, Complaint, Message, Remark, Unexplained, Weight

_CHATTER = re.compile(r"\[(?:info|debug|trace|warn)|DEBUG_TRACE|(?:UR|ZE) (?:--->|<---)", re.I)
_TROUBLE = re.compile(
    r"[Ff]ail|FAIL|[Ee]rror|\bERROR\b|[Ee]xception|[Rr]eturn|what\(\)|[Cc]ould not|[Uu]nable to"
)
_CALL = re.compile(r"\b(?:ze[sxt]?|ur)[A-Z][a-zA-Z]{3,100}\d?\b", re.ASCII)
_LEVEL_ZERO = re.compile(r"level.?zero|\b(?:ZE|L0)\b|\bze_", re.I)
# Source code and tests name results that nothing returned.
_MENTION = re.compile(r"(?:[=!]= ?|\b(?:case|return|#define|[Ee]xpect(?:ed|s|ing):?) |::|@ref )\Z")
_DECLARATION = re.compile(r" = (?:0x)?\w+,|;")
_ADAPTERS_OWN = re.compile(r"Error \(\Z")

_WORD_BEFORE = re.compile(r"(\w{1,100})(\W{0,8})\Z", re.ASCII)
_NAMES_A_RESULT = re.compile(
    r"(?:err(?:or)?|fail\w*|res(?:ult)?|ret(?:urn(?:ed|s)?|val)?|^rc|status|code|^ze|^l0|zero)\Z",
    re.I,
)
_NAMES_ANOTHER_THING = re.compile(
    r"(?:addr(?:ess)?|ptr|pointer|offset|size|len(?:gth)?|flags?|mask|handle|seed|hash|sum|value"
    r"|base|count|expected|actual|^(?:at|to|from|of|id|pid|pc|ip|va|crc|alloc\w*))\Z",
    re.I,
)
_UNIT = re.compile(r" ?(?:bytes|B|elements|[num]?s)\b|-0x|\.\d")
_PIS_WORDS = {"(The plugin has": "-996", "(Command failed": "-997", "(Function exists": "-998"}
_INT_MAX_LESS_ONE = 0x7FFFFFFE  # ZE_RESULT_ERROR_UNKNOWN, and common in other roles
# How the results start, in hexadecimal and in decimal.
_STARTS = ("700", "7800", "7ff", "7FF", "1879", "20132", "2147")


def _around(match: re.Match[str]) -> tuple[str, str]:
    line, start, end = match.string, match.start(), match.end()
    return line[max(start - 256, 0) : start], line[end : end + 256]


def _complaint(line: int, match: re.Match[str], result: str) -> Remark | None:
    before, after = _around(match)
    if _CHATTER.search(before + after) or _MENTION.search(before) or is_source_code(match):
        return None
    if markers.TAG in before and not _TROUBLE.search(before + after):
        return None  # a case says so of a refusal that it expects
    calls = _CALL.findall(before)[-1:] or _CALL.findall(after)
    is_debug = _ADAPTERS_OWN.search(before) is not None
    return Complaint(line, result, calls[0] if calls else None, quote(match), is_debug)


def _by_name(line: int, match: re.Match[str]) -> Remark | None:
    if _DECLARATION.match(match.string, match.end()) and not _TROUBLE.search(_around(match)[0]):
        return None
    return _complaint(line, match, match[0])


def _by_number(line: int, match: re.Match[str]) -> Remark | None:
    digits = match[2]
    is_hex = bool(match[1]) or len(digits) != 10
    if not is_hex and not digits.isdigit():
        return None
    # oneMKL prints the two forms with nothing between them.
    is_joined = len(digits) == 18 and str(int(digits[:8], 16)) == digits[8:]
    number = int(digits[:8] if is_joined else digits, 16 if is_hex else 10)
    result = results.by_number().get(number)
    if result is None or result in results.ANSWERS or "ZE_RESULT_" in match.string:
        return None
    if match[0] == match.string.strip() and not is_joined:
        return _alone(line, match[0], result)
    is_doubtful = number == _INT_MAX_LESS_ONE or (is_hex and not match[1])
    return _complaint(line, match, result) if is_joined or _is_result(match, is_doubtful) else None


def _alone(line: int, number: str, result: str) -> Remark:
    """No word says what it is, so it is no finding. But whoever pastes it wants its name."""
    what, step = f"{number} stands alone", f"If it is a result, it is {result}."
    return Message(line, RUNTIME_ERROR, what, number, layers.UNKNOWN, step, Weight.NOTE)


def _is_result(match: re.Match[str], is_doubtful: bool) -> bool:
    """Addresses, sizes and seeds take these values too, so the words beside a number decide."""
    before, after = _around(match)
    last = _WORD_BEFORE.search(before)
    word, between = last.groups() if last else ("", "")
    if _UNIT.match(after):
        return False
    is_about_level_zero = bool(_CALL.search(before + after) or _LEVEL_ZERO.search(before))
    if _CALL.fullmatch(word) and "(" not in between.replace("()", ""):
        return True
    if "ze_result" in before[-32:]:
        return True
    if _NAMES_A_RESULT.search(word) or (")" in between and is_about_level_zero):
        return is_about_level_zero or not is_doubtful
    if _NAMES_ANOTHER_THING.search(word) or "=" in between:
        return False
    is_trouble = _TROUBLE.search(before + after) is not None
    if is_doubtful:
        return is_trouble and is_about_level_zero
    return is_trouble or (is_about_level_zero and "(" not in between and "," not in between)


def _by_pis_number(line: int, match: re.Match[str]) -> Remark | None:
    if "_ERROR_" in match.string:
        return None
    # Releases differ in what -996 to -998 mean, and print the meaning beside them.
    number = next((value for words, value in _PIS_WORDS.items() if words in match.string), match[1])
    return _complaint(line, match, pi.name(number))


def _unexplained(line: int, match: re.Match[str]) -> Remark | None:
    is_idle = _CHATTER.search(match.string, 0, 256) or is_source_code(match)
    return None if is_idle else Unexplained(line, quote(match))


FORMS = [
    Form("_ERROR_", r"\b(?:ZE_RESULT(?:_EX[PT])?|UR_RESULT|PI)_ERROR_[A-Z_]{1,100}", _by_name),
    *(
        Form(start, rf"(?<![\w.-])(0[xX]0{{0,8}})?({start}[\da-fA-F]{{3,15}})\b", _by_number)
        for start in _STARTS
    ),
    Form("Native API returns: -", r"Native API returns: (-\d{1,5})", _by_pis_number),
]
UNEXPLAINED = [
    Form(sign, rf"^.{{0,300}}?{pattern}", _unexplained)
    for sign, pattern in {
        "rror": r"\b[Ee]rror ?[:\]]",
        "ERROR": r"\bERROR(?: ?[:\]|]| \d\d-\d\d .{0,80}\] Error)",
        "in kernel: ": r"^in kernel: ",  # oneMKL's, after its result
        " returned": r"\b(?:ze|ur)[A-Z]\w{1,100}(?:\(\))? returned:? -?[1-9]\d{1,9}\b",
        "FATAL": r"\bFATAL\b",
        "ailed": r"(?<!\d )\b[Ff]ailed (?:to|with)\b",
    }.items()
]
