"""Reading a case file: its directives, checks, parameters and rules."""

import ast
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from zelit.errors import ZelitError
from zelit.program import rules

_OF_LIT = {"RUN", "REQUIRES", "UNSUPPORTED", "ALLOW_RETRIES", "DEFINE"}
KEYWORDS = {*_OF_LIT, "CASE", "PARAMS", "CATCHES", "TAGS"}
SMOKE = "smoke"
TAGS = (SMOKE,)

_DIRECTIVE = re.compile(r"\s*# ([A-Z][A-Z0-9_-]+): ?(.*)")
_SUFFIX = re.compile(r"(.*?)(?:-(NOT|DAG|LABEL|SAME|COUNT-[1-9][0-9]*))?")


class Directive(NamedTuple):
    line: int
    name: str
    text: str
    rule: str | None  # the one that a comment above it names last

    @property
    def prefix(self) -> str:
        return _parts(self.name)[0]

    @property
    def suffix(self) -> str:
        return _parts(self.name)[1]

    @property
    def words(self) -> list[str]:
        return self.text.replace(",", " ").split()


@cache
def _parts(name: str) -> tuple[str, ...]:
    match = _SUFFIX.fullmatch(name)
    return match.groups("") if match else (name, "")


class Pass(NamedTuple):
    """One call of filecheck in a RUN line."""

    line: int
    options: list[str]
    reads_raw: bool  # and not the ledger

    @property
    def prefix(self) -> str:
        return self.options[0].partition("=")[2] if self.options else "CHECK"


@dataclass(frozen=True)
class Source:
    text: str

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            return cls(path.read_text("utf-8-sig", "replace"))
        except OSError as error:
            raise ZelitError(f"{path}: {error.strerror}") from error

    @cached_property
    def case_calls(self) -> list[ast.Call]:
        """Where it calls the harness's `case`. There are none in what is not Python."""
        try:
            nodes = ast.walk(ast.parse(self.text))
        except (SyntaxError, ValueError):
            return []
        return [n for n in nodes if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "case"]

    @cached_property
    def directives(self) -> list[Directive]:
        found, rule = [], None
        for number, line in self._comments:
            match = _DIRECTIVE.fullmatch(line)
            if match and not rules.ID.fullmatch(match[1]):
                found.append(Directive(number, match[1], match[2].strip(), rule))
            elif named := rules.ID.search(line):
                rule = named[0]
        return found

    @cached_property
    def checks(self) -> list[Directive]:
        return [directive for directive in self.directives if directive.name not in KEYWORDS]

    @cached_property
    def passes(self) -> list[Pass]:
        return [
            Pass(run.line, re.findall(r"(?<!\S)-\S+", arguments), "%raw" in run.text)
            for run in self.directives
            if run.name == "RUN"
            for arguments in re.findall(r"\bfilecheck\b([^|]*)", run.text)
        ]

    @cached_property
    def rules(self) -> list[str]:
        directives = {directive.line for directive in self.directives}
        comments = [line for number, line in self._comments if number not in directives]
        return sorted(set(rules.ID.findall("\n".join(comments))))

    @property
    def params(self) -> dict[str, str]:
        pairs = (word.partition("=") for word in " ".join(self.values("PARAMS")).split())
        return {name: value for name, _, value in pairs}

    @property
    def catches(self) -> list[str]:
        """The faults that `zelit selftest` plants under this case."""
        return self._words("CATCHES")

    @property
    def tags(self) -> list[str]:
        return self._words("TAGS")

    def values(self, keyword: str) -> list[str]:
        return [directive.text for directive in self.directives if directive.name == keyword]

    def _words(self, keyword: str) -> list[str]:
        return [word for each in self.directives if each.name == keyword for word in each.words]

    @cached_property
    def _comments(self) -> list[tuple[int, str]]:
        lines = enumerate(self.text.split("\n"), 1)
        return [(number, line) for number, line in lines if line.lstrip().startswith("#")]
