"""A short document, for a terminal or as Markdown. Text that is not ours stays text in both."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zelit import escapes

_LONGEST = 400
_WIDTH = 100


class Quoted(str):
    """Text from a device, a log or the caller."""


Line = str | Sequence[str]  # of our own words, and of Quoted ones


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    line: Line


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Line]]


class Listing(NamedTuple):
    """Lines that are all quoted."""

    lines: Sequence[str]


Block = Heading | Paragraph | Table | Listing


def printable(text: str) -> str:
    """One line of bounded length, with nothing in it that a terminal would act on."""
    shown = escapes.printable(text[:_LONGEST], kept="")
    return f"{shown}..." if len(text) > _LONGEST else shown


def text(title: str, blocks: Iterable[Block]) -> str:
    return "\n\n".join([title, *("\n".join(_text(block)) for block in blocks)])


def markdown(title: str, blocks: Iterable[Block]) -> str:
    return "\n\n".join([f"## {title}", *("\n".join(_markdown(block)) for block in blocks)]) + "\n"


def _text(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield from (block.text, "-" * len(block.text))
    elif isinstance(block, Paragraph):
        yield textwrap.fill(
            _plain(block.line), _WIDTH, break_long_words=False, break_on_hyphens=False
        )
    elif isinstance(block, Listing):
        yield from (f"  {printable(line)}" for line in block.lines)
    else:
        rows = [list(map(_plain, row)) for row in [block.header, *block.rows] if any(row)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("  ".join(["", *map(str.ljust, row, widths)]).rstrip() for row in rows)


def _markdown(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"### {block.text}"
    elif isinstance(block, Paragraph):
        yield _marked(block.line)
    elif isinstance(block, Listing):
        lines = list(map(printable, block.lines))
        fence = _ticks("".join(lines), at_least=3)
        yield from (fence, *lines, fence)
    else:
        for row in [block.header, ["---"] * len(block.header), *block.rows]:
            cells = (_marked(cell).replace("|", "\\|") for cell in row)
            yield f"| {' | '.join(cells)} |"


def _parts(line: Line) -> Sequence[str]:
    return [line] if isinstance(line, str) else line


def _plain(line: Line) -> str:
    return "".join(printable(part) if isinstance(part, Quoted) else part for part in _parts(line))


def _marked(line: Line) -> str:
    return "".join(
        _span(part) if isinstance(part, Quoted) else part for part in _parts(line) if part
    )


def _span(quoted: str) -> str:
    """A code span, since no escape stops a tracker from linking @names, #numbers and addresses."""
    # Renderers disagree on whether a backslash can undo the escape of a pipe in a table.
    shown = printable(quoted).replace("\\|", "\\ |")
    ticks, pad = _ticks(shown, at_least=1), " " if "`" in shown else ""
    return f"{ticks}{pad}{shown}{pad}{ticks}"


def _ticks(content: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", content))])
