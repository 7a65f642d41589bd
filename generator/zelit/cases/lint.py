"""Refusing a case whose checks might not be checked.

filecheck 1.0.6 passes some inputs that LLVM's FileCheck fails, and both skip a mistyped directive
in silence. Cases keep to the subset in which the two agree.
"""

import ast
import difflib
import re
from collections.abc import Iterator
from itertools import pairwise

from zelit.cases.source import KEYWORDS, TAGS, Directive, Source
from zelit.errors import unknown
from zelit.harness.faults import FAULTS
from zelit.profiles.profile import PREFIX_START
from zelit.program.rules import RULES
from zelit.stacks import features

Problem = tuple[int, str]  # a line of the case, and what is wrong there

_SUFFIXES = "-NOT, -DAG, -LABEL, -SAME and -COUNT-n"
_NAMES = {"CATCHES": ("fault", tuple(FAULTS)), "TAGS": ("tag", TAGS)}
_BLOCK = re.compile(r"\{\{(.*?)\}\}|\[\[(\w+):(.*?\]*)\]\]|\[\[(\w+)\]\]")


def problems(source: Source) -> Iterator[Problem]:
    prefixes = _prefixes(source)
    yield from _commands(source)
    yield from _spelling(source, set(prefixes))
    for prefix, line in prefixes.items():
        checks = [check for check in source.checks if check.prefix == prefix]
        if all(check.suffix == "NOT" for check in checks):
            yield line, f"the prefix {prefix} has no positive check, so an empty trace would pass"
        yield from _order(checks)
        yield from _patterns(checks)
    yield from _evidence(source)
    yield from tagging(source)


def tagging(source: Source) -> Iterator[Problem]:
    """A mistyped fault or tag would leave the case out of a selection, in silence."""
    for directive in source.directives:
        if directive.name in _NAMES:
            what, known = _NAMES[directive.name]
            for word in directive.words:
                if word not in known:
                    yield directive.line, str(unknown(what, word, known))


def _prefixes(source: Source) -> dict[str, int]:
    """Each prefix that a RUN line uses, with that line."""
    profiles = [check.prefix for check in source.checks if check.prefix.startswith(PREFIX_START)]
    return {
        prefix: each.line
        for each in source.passes
        for prefix in (profiles if each.prefix == "%profile" else [each.prefix])
    }


def _commands(source: Source) -> Iterator[Problem]:
    for directive in source.directives:
        if directive.name == "RUN" and re.search(r'(?<!")%[st]\b', directive.text):
            yield directive.line, 'a bare %s or %t breaks on a path with spaces: write "%s"'
        if directive.name in ("REQUIRES", "UNSUPPORTED"):
            # Only near misses: a lit.local.cfg may add features of its own.
            for name in features.strangers(directive.text, features.ALL):
                for near in difflib.get_close_matches(name.lower(), features.ALL, n=1, cutoff=0.75):
                    yield directive.line, f"no set-up has the feature {name}. Did you mean {near}?"
    for each in source.passes:
        if not re.fullmatch(r"(--check-prefix=[\w%-]+)?", " ".join(each.options)):
            yield each.line, "the one safe option of filecheck is a single --check-prefix=NAME"
    if not source.passes:
        yield 1, "no RUN line calls filecheck"


def _spelling(source: Source, prefixes: set[str]) -> Iterator[Problem]:
    directives = {directive.line: directive for directive in source.directives}
    known = {*prefixes, *KEYWORDS}
    words = "|".join(map(re.escape, known | {"CHECK"}))
    stray = re.compile(rf"\b({words})(?![A-Za-z])|#\s*((?i:{words}))([-_]\S*)?\s*:")
    for number, line in enumerate(source.text.split("\n"), 1):
        directive = directives.get(number)
        if directive is None:
            # The header quotes a path, which may hold any word.
            if (match := stray.search(line)) and not line.startswith("# Generated from "):
                word = (match[1] or match[2]).upper()
                yield number, f"this looks like a mistyped directive: write `# {word}: ...`"
        elif not line.isascii():
            yield number, "a directive is ASCII, as the trace that it is matched against is"
        elif directive.name == "XFAIL":
            yield number, "XFAIL would excuse any failure: use the baseline"
        elif directive.name not in KEYWORDS and directive.prefix not in prefixes:
            yield number, _unknown_directive(directive.name, prefixes)
        elif not directive.text and directive.name != "PARAMS":
            yield number, f"{directive.name} is empty"
        elif directive.name not in KEYWORDS and re.search(f"(COM|RUN).*{directive.prefix}", line):
            yield number, "filecheck drops a line in which COM or RUN stands before the prefix"


def _unknown_directive(name: str, prefixes: set[str]) -> str:
    if name.endswith(("-NEXT", "-EMPTY")):
        return f"{name} is outside filecheck's safe subset, which has {_SUFFIXES}"
    suffixes = ("", "-NOT", "-DAG", "-LABEL", "-SAME", "-COUNT-2")
    spellings = [*KEYWORDS, *(prefix + suffix for prefix in prefixes for suffix in suffixes)]
    near = difflib.get_close_matches(name, spellings, n=1)
    return f"nothing reads the directive {name}" + (f". Did you mean {near[0]}?" if near else "")


def _order(checks: list[Directive]) -> Iterator[Problem]:
    for before, check in pairwise([None, *checks, None]):
        if check and check.suffix == "SAME" and (before is None or before.suffix):
            yield check.line, "-SAME is safe only straight after a plain check"
        if before and before.suffix.startswith("COUNT") and (not check or check.suffix != "NOT"):
            yield before.line, "-COUNT-n allows more than n: follow it with a -NOT"
    for index, check in enumerate(checks):
        following = next((later for later in checks[index:] if later.suffix != "NOT"), None)
        if check.suffix == "NOT" and following and check.text in following.text:
            yield check.line, f"filecheck's -NOT also covers the match of line {following.line}"


def _patterns(checks: list[Directive]) -> Iterator[Problem]:
    defined = set()
    for check in checks:
        if re.search(r"\[\[|\{\{", _BLOCK.sub("", check.text)):
            yield check.line, "an unclosed block, or a numeric variable, which is not safe"
        for regex, name, pattern, used in _BLOCK.findall(check.text):
            if re.search(r"[()\s^$]", re.sub(r"\\.|\[\^", "", regex or pattern)):
                yield check.line, "a safe regex has no groups, spaces or anchors"
            if name in defined:
                yield check.line, f"the variable {name} is defined twice"
            if used and used not in defined:
                yield check.line, f"the variable {used} is not defined yet"
            if name:
                defined.add(name)


def _evidence(source: Source) -> Iterator[Problem]:
    try:
        ast.parse(source.text)
    except SyntaxError as error:
        yield error.lineno or 1, f"not Python: {error.msg}"
    if not any(c.text.startswith("end of trace:") and not c.suffix for c in source.checks):
        yield 1, "a cut trace would pass: end with `# CHECK: end of trace: 0 findings`"
    if not source.rules:
        yield 1, "the case names no rule: put one, such as S23, in a comment above its checks"
    for name in source.rules:
        if name not in RULES:
            line = source.text.count("\n", 0, source.text.index(name)) + 1
            yield line, f"there is no rule {name}"
