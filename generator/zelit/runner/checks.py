"""All that zelit uses of filecheck's insides, to run it in this process."""

import io
import re
import traceback
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import filecheck.colors
from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.options import Options
from filecheck.parser import Parser, pattern_for_opts

from zelit.cases.source import Directive, Source
from zelit.runner.commands import Command


def run(case: Path, checks: str, prefix: str, text: str) -> Command:
    """`filecheck --check-prefix=PREFIX CASE`, reading `text`. `checks` is the case's content."""
    filecheck.colors.COLOR_SUPPORT = False  # it has looked at our terminal
    options = Options(str(case), check_prefixes=[prefix])
    parser = Parser(options, io.StringIO(checks), *pattern_for_opts(options))
    lines = FInput("-", FInput.canonicalize_line_ends(text))
    # After a -DAG it prints a line of its own debugging.
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as stderr:
        try:
            status = Matcher(options, lines, parser).run()
        except Exception:  # as on a regex that doesn't compile
            traceback.print_exc()
            status = 1
    option = [] if prefix == "CHECK" else [f"--check-prefix={prefix}"]
    return Command(["filecheck", *option, str(case)], status, stderr=stderr.getvalue())


def failing(source: Source, prefix: str, text: str) -> Iterator[Directive]:
    """Every check that fails. filecheck stops at the first, which the baseline may excuse.

    So each is struck out in turn, and filecheck is run again on what is left.
    """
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
    checked = run(Path("case"), "\n".join(lines), prefix, text)
    failure = checked.status and re.search(r"^case:(\d+):", checked.stderr, re.MULTILINE)
    return int(failure[1]) if failure else 0
