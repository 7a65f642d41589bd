"""Finding every check of a case that fails. filecheck stops at the first, which may be excused."""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout

from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.options import Options
from filecheck.parser import Parser, pattern_for_opts

from zelit.cases.source import Directive, Source


def failing(source: Source, prefix: str, text: str) -> Iterator[Directive]:
    """Strike each failing check out in turn, and run filecheck again on what is left."""
    lines = source.text.split("\n")
    checks = [check for check in source.checks if check.prefix == prefix]
    by_line = {check.line: index for index, check in enumerate(checks)}
    while (index := by_line.pop(_first_failure(lines, prefix, text), None)) is not None:
        check = checks[index]
        yield check
        lines[check.line - 1] = ""
        for later in checks[index + 1 : index + 2]:
            # These lean on the check before them, and would fail for its sake alone.
            if later.suffix == "SAME" or check.suffix.startswith("COUNT"):
                lines[later.line - 1] = ""


def _first_failure(lines: list[str], prefix: str, text: str) -> int:
    """The line of the first check that fails, or 0."""
    options = Options("case", check_prefixes=[prefix])
    parser = Parser(options, io.StringIO("\n".join(lines)), *pattern_for_opts(options))
    matcher = Matcher(options, FInput("trace", text), parser)
    matcher.stderr = message = io.StringIO()
    with redirect_stdout(io.StringIO()):  # after a -DAG it prints a line of its own debugging
        status = matcher.run()
    failure = status and re.search(r"^case:(\d+):", message.getvalue(), re.MULTILINE)
    return int(failure[1]) if failure else 0
