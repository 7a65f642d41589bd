"""The frames of backtraces, as debuggers and the languages' runtimes print them."""

import re

from zelit.trace.dialects import prefixes
from zelit.trace.dialects.form import Form
from zelit.trace.remarks import BacktraceStart, Frame, Remark

UNNAMED, NULL = "??", "address 0"

_ADDRESS = r"0x[\da-fA-F]{1,16}"
_LIBRARY = r"[^\s()`]{0,300}\.(?:so|dll)[\d.]{0,32}"
_PLACE = re.compile(rf" (?:from|at) (\S{{1,300}})\s*$| \(({_LIBRARY}) ?\+ ?0x| in ({_LIBRARY})\)")
_LLDB = re.compile(r"([^\s`]{1,200})`([^\s(]{1,400})")
_NAME = re.compile(
    r"(?:\(anonymous namespace\)|operator\(\)|[^(<\s]|<[^(]{0,400}>| (?![(+]|at |from ))*"
)


def _numbered(line: int, match: re.Match[str]) -> Remark | None:
    """gdb, the sanitizers, systemd-coredump, LLVM and PyTorch differ in little but the place."""
    number, address, rest = match.groups()
    place = _PLACE.search(f" {rest}")
    if by_lldb := _LLDB.match(rest):
        return Frame(line, by_lldb[2], by_lldb[1], int(number or 0))
    if not (address or place or rest.startswith("<signal") or re.match(r"[\w:~<>]+ \(\w+=", rest)):
        return None
    name = _NAME.match(rest)
    function = name[0].strip() if name and name[0] not in ("", "n/a") else UNNAMED
    if address and int(address, 16) == 0:
        function = NULL
    function, _, source = function.partition(" /")
    where = next(filter(None, place.groups())) if place else source
    return Frame(line, rest[:32] if rest.startswith("<") else function, where, int(number or 0))


def _frame(sign: str, pattern: str, is_outermost_first: bool = False) -> Form[Remark]:
    def frame(line: int, match: re.Match[str]) -> Remark:
        parts = match.groupdict()
        function = (parts["function"] or UNNAMED) if "function" in parts else None
        place = ":".join(filter(None, [parts.get("place"), parts.get("row")]))
        number = int(parts["number"]) if parts.get("number") else None
        return Frame(line, function, place, number, is_outermost_first)

    return Form(sign, pattern, frame)


def _start(sign: str, pattern: str, is_breakpoint: bool = False) -> Form[Remark]:
    return Form(sign, pattern, lambda line, _: BacktraceStart(line, is_breakpoint))


_HASH = r"#(?:(?<=^#)|(?<=frame #)|(?<=\s\s#))"  # a pattern is fastest with a literal first
_REST = r"(\S.{0,4000})"
_FUNCTION_AT = r"^(?P<function>[^\s(]{1,400})(?:\(.{0,2000}\)(?: const)?)? at "
_PYTHON = r'File "(?P<place>[^"]{1,400})", line (?P<row>\d{1,9})'

FORMS = [
    _start("Traceback (most", r"Traceback \(most recent call last\)"),
    _start("(most recent call first)", r"(?:thread|Thread|Stack).{0,64}\(most recent call first\)"),
    _start("Stacktrace:", "Stacktrace:$"),
    _start("goroutine ", r"^goroutine \d{1,9} .{0,200}\]:$"),
    _start("Breakpoint ", r"(?:^|hit )Breakpoint [\d.]{1,9}, ", is_breakpoint=True),
    Form("#", rf"{_HASH}(\d{{1,4}}):? +(?:({_ADDRESS}) +(?:in )?)?{_REST}", _numbered),
    Form(" in ", rf"^()({_ADDRESS}) in {_REST}", _numbered),  # where gdb stopped
    # gdb wraps a long frame.
    _frame("from ", rf"^\s*from (?P<place>{_LIBRARY})\s*$"),
    _frame("at ", r"^\s*at (?P<place>\S{1,300}\.(?:[ch](?:pp)?|cc|inl):\d{1,9})\s*$"),
    # glibc's backtrace_symbols, which MPI libraries and llama.cpp print.
    _frame(
        "[0x",
        rf"(?<!\S)(?P<place>[^\s()\[]{{1,300}})\((?P<function>\w{{0,1000}})\+{_ADDRESS}\) ?\[0x",
    ),
    _frame('File "', _PYTHON + r"(?:, in (?P<function>\S{1,200})|$)", is_outermost_first=True),
    _frame('File "', _PYTHON + r" in (?P<function>\S{1,200})"),  # faulthandler
    # Julia: after an exception, in two lines; and after a signal.
    _frame(
        prefixes.JULIA_FRAME,
        prefixes.JULIA_FRAME + r" (?P<number>\d{1,7}) (?P<function>[^\s(]{1,200})",
    ),
    _frame(".jl:", r"^\s*@ (?:\S{1,200} )?(?P<place>\S{1,300}\.jl:\d{1,9})"),
    _frame(".jl:", _FUNCTION_AT + r"(?P<place>\S{1,300}\.jl:\d+)"),
    _frame("(unknown line", _FUNCTION_AT + rf"(?P<place>{_LIBRARY}) \(unknown line"),
    _frame("_Cfunc_", r"\._Cfunc_(?P<function>\w{1,200})\("),  # Go's call into C
    # Intel Fortran's table: image, address, routine, line and source.
    _frame(
        "  0000",
        r"^(?P<place>[\w.+-]{1,64}) +[\dA-F]{16}  "
        r"(?:Unknown|(?P<function>\S{1,64})) +(?:Unknown|\d+)  ",
    ),
]
