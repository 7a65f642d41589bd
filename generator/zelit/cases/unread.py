"""Finding the checks of a case that nothing would read, and that would let it pass in silence.

A run refuses these alone. `generate` holds its own cases to much more, in lint.py.
"""

import difflib
import re
from collections.abc import Iterator

from zelit.cases.source import KEYWORDS, Source
from zelit.profiles.profile import PREFIX_START

_SUFFIXES = ("NOT", "DAG", "LABEL", "SAME", "NEXT", "EMPTY", "COUNT-2")
_SUFFIX = r"-(?:NOT|DAG|LABEL|SAME|NEXT|EMPTY|COUNT-[1-9]\d*)"
_OF_LIT = {"COM", "XFAIL", "REDEFINE"}
_COMMENT = re.compile(r"(?:^|\s)#+\s*([A-Za-z][\w{}-]*)(\s*:)?")
_COMMANDS = re.compile(r"(?:RUN|DEFINE):(.*)")


def checks(source: Source, substitutions: str = "") -> Iterator[tuple[int, str]]:
    """Each such line, with its mistake. `substitutions` is the text that the suite's stand for."""
    read = _prefixes(" ; ".join([*_COMMANDS.findall(source.text), substitutions]))
    for number, line in enumerate(source.text.split("\n"), 1):
        if comment := _COMMENT.search(line):
            word, colon = comment.groups("")
            if mistake := _mistake(word, colon, line, read):
                yield number, mistake


def _prefixes(commands: str) -> set[str]:
    """Those that some call of filecheck reads."""
    named = re.findall(r"-check-prefix(?:es)?[= ]+[\"']?(%?[\w,-]+)", commands)
    prefixes = {prefix for each in named for prefix in each.split(",")}
    calls = re.findall(r"\bfilecheck\b([^|;]*)", commands, re.IGNORECASE)
    # Under a %if, the option may be left out.
    is_default = any("-check-prefix" not in call.partition("%if")[0] for call in calls)
    return prefixes | ({"CHECK"} if is_default else set())


def _mistake(word: str, colon: str, line: str, read: set[str]) -> str | None:
    prefix = re.sub(rf"({_SUFFIX})?({{LITERAL}})?$", "", word, count=1)
    if word in KEYWORDS or word in _OF_LIT:
        return None if colon == ":" or word != "RUN" else "write `# RUN: ...`, or lit skips it"
    if prefix in read or (prefix.startswith(PREFIX_START) and "%profile" in read):
        if colon != ":":
            return f"write `# {word}: ...`, or filecheck skips it"
        if re.search(f"(COM|RUN).*{re.escape(prefix)}", line):
            return "filecheck drops a line in which COM or RUN stands before the prefix"
        return None
    if not colon and not word.isupper():
        return None  # prose
    is_directive = word.isupper() and (prefix == "CHECK" or (colon and prefix != word))
    near = _nearest(word, read, 0.75 if word.isupper() and colon else 0.85)
    if (is_directive or (colon and word.startswith(PREFIX_START))) and not _nearest(prefix, read):
        return f"no RUN line calls filecheck with the prefix {prefix}, so nothing reads this check"
    if near or (colon and word.startswith("CHECK-")):
        return f"nothing reads `{word}{colon}`" + (f". Did you mean `{near}:`?" if near else "")
    return None


def _nearest(word: str, prefixes: set[str], cutoff: float = 0.75) -> str | None:
    """The directive that `word` is a slip for."""
    upper = word.upper().replace("_", "-")
    if not word.isupper() and re.match(r"CHECK[A-Z]", upper):
        return None  # prose, as "Checks: ..."
    ends = ("", *(f"-{suffix}" for suffix in _SUFFIXES))
    spellings = [prefix + end for prefix in prefixes for end in ends]
    return next(iter(difflib.get_close_matches(upper, spellings, n=1, cutoff=cutoff)), None)
