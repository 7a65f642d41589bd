"""What the dialects of messages share: quoting a line, and making a form of a known message."""

import re
from typing import NamedTuple

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Message, Remark, Weight

_BEFORE, _LONGEST = 150, 500  # characters of a quote
# People paste the code that prints a message, and a traceback shows it too.
_SOURCE = re.compile(
    r"\b(?:raise|throw) [\w.:]+\(|(?:\bprint|printf|TORCH_\w+|\bwarn)\((?:stderr, )?f?[\"']|<< \""
)


def quote(match: re.Match[str]) -> str:
    """The line of a match, or as much of a long one as stands around it."""
    line = match.string
    start = max(match.start() - _BEFORE, 0) if len(line) > _LONGEST else 0
    text = " ".join(line[start : start + _LONGEST].split())
    return f"{'...' if start else ''}{text}{'...' if len(line) > start + _LONGEST else ''}"


def is_source_code(match: re.Match[str]) -> bool:
    return _SOURCE.search(match.string, max(match.start() - 256, 0), match.start()) is not None


class Trouble(NamedTuple):
    """One thing that goes wrong, which several messages may report."""

    kind: str
    layer: str
    next_step: str
    weight: Weight = Weight.FINDING

    def form(self, sign: str, what: str, pattern: str | None = None) -> Form[Remark]:
        """`what` is the message's meaning. It may name the pattern's groups, as in `\\1`."""

        def message(line: int, match: re.Match[str]) -> Remark | None:
            if is_source_code(match):
                return None
            meaning = match.expand(what)
            return Message(
                line, self.kind, meaning, quote(match), self.layer, self.next_step, self.weight
            )

        return Form(sign, pattern or re.escape(sign), message)


HARMLESS = Trouble("", "", "", Weight.HARMLESS)
