"""A program as a case in Python, on the harness. python_steps.j2 has each step's statement."""

import functools
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2

from zelit.cases import compiled
from zelit.cases.emitters import checks
from zelit.program import ending
from zelit.program.expectations import Expectation, Now
from zelit.program.model import Model
from zelit.program.steps.events import EndBlock, OpenWhenBlocked
from zelit.trace import records

_WIDTH = 100
_INDENT = "    "
_MODULES = re.compile(
    r"(?<![\w.])(graphs|interop|ipc|kernels|peers|pools|processes|threads|timing|usm|virtual)\."
)
_CALL = re.compile(r"([^(#]+\()(.+)\)")


@dataclass(frozen=True)
class Options:
    """What a case has beside its steps. A template sets these as variables."""

    catches: Sequence[str] = ()
    smoke: bool = False
    requires: Sequence[str] = ()  # beside the features that the model works out
    commands: Sequence[str] = ()  # further RUN lines
    ending: str = ""  # the checks of those
    trace_values: bool = True  # false for a case that runs under a loader which prints none


def case(
    model: Model, options: Options | None = None, notes: Mapping[int, Sequence[str]] | None = None
) -> str:
    """The text of the case, which ends the model's program.

    `notes` has lines to write as they are, by the number of the step that they precede.
    """
    options, notes = options or Options(), notes or {}
    expected = [() if entry.is_childs else entry.expected for entry in model.entries]
    expected.append(ending.close(model))  # with the child's, whose lines follow its parent's
    if not options.trace_values:
        expected = [_without_values(each) for each in expected]
    *of_steps, of_end = checks.checks(expected)
    for number, step in enumerate(model.steps):
        if isinstance(step, EndBlock):  # which has no statement for its checks to stand above
            of_steps[number - 1] += of_steps[number]

    body, statements, depth = _Lines(), [], 1
    turn = None
    for number, (entry, own) in enumerate(zip(model.entries, of_steps, strict=True)):
        macro = getattr(_templates()[0], type(entry.step).__name__)
        statement = macro(entry.step, entry.objects).splitlines()
        statements += statement
        if entry.turn != turn and (statement or not entry.turn):
            turn, depth = entry.turn, 2 if entry.turn else 1
            body.leave_gap()
            body.write(1, (), (), [f'if processes.turn("{turn}"):'] if turn else [])
        if isinstance(entry.step, EndBlock):
            is_empty = isinstance(model.entries[number - 1].step, OpenWhenBlocked)
            body.write(depth, notes.get(number, ()), (), ["pass"] * is_empty)
            body.leave_gap()
            depth -= 1
        else:
            body.write(depth, notes.get(number, ()), own, statement)
            depth += isinstance(entry.step, OpenWhenBlocked)
    body.write(1, notes.get(len(of_steps), ()), (), ())
    closing = _Lines()
    closing.write(0, (), of_end, ())

    by_hand = [line for lines in notes.values() for line in lines if not line.startswith("#")]
    return _templates()[1].render(
        options=options,
        requires=[
            *sorted(model.features),
            *["trace-values"] * options.trace_values,
            *options.requires,
        ],
        variables=[f"{name}={_quoted(value)}" for name, value in model.variables.items()],
        python="%dpex-python" if "numba-dpex" in model.features else "%python",
        imports=sorted({"case", *_MODULES.findall("\n".join(statements + by_hand))}),
        sycl=model.has_sycl,
        forks_first=model.other and not model.other.is_late,
        body="\n".join(body.lines).rstrip() + ("" if statements or by_hand else f"\n{_INDENT}pass"),
        closing="\n".join(closing.lines).rstrip(),
    )


class _Lines:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._comments = checks.Comments()

    def write(
        self, depth: int, notes: Sequence[str], own: Sequence[checks.Check], code: Sequence[str]
    ) -> None:
        """A step with comments or checks begins a paragraph."""
        indent = _INDENT * depth
        if notes:
            self._comments.rule = None  # one of them may have named another
        above = [*notes, *(f"# {text}" for text in self._comments.lines(own))]
        if above and code:
            self.leave_gap()
        self.lines += [indent + line for line in above]
        for line in code:
            self.lines += _wrapped(indent + line) if line else [line]

    def leave_gap(self) -> None:
        last = self.lines[-1].strip() if self.lines else ""
        if last and not last.startswith("#") and not last.endswith(":"):
            self.lines.append("")


def _wrapped(line: str) -> list[str]:
    """A call that is too long, as the formatter would wrap it."""
    call = len(line) > _WIDTH and _CALL.fullmatch(line)
    if not call:
        return [line]
    indent = line[: len(line) - len(line.lstrip())]
    return [call[1], indent + _INDENT + call[2], f"{indent})"]


def _without_values(expected: Sequence[Expectation]) -> tuple[Expectation, ...]:
    """The ledger then has only what the harness says, and no verdict by identity."""
    kept = []
    for each in expected:
        if isinstance(each, Now) and isinstance(each.record, records.End):
            either = records.Said(f"end of trace: {records.wildcard('0.findings|no.values')}")
            kept.append(Now(either, each.rules))
        elif isinstance(each, Now) and isinstance(each.record, records.Data):
            kept.append(replace(each, absent=()))
    return tuple(kept)


def _quoted(value: str) -> str:
    return value if re.fullmatch(r"\w+", value) else f'"{value}"'


def _call(function: str, *arguments: object, **keywords: object) -> str:
    given = [(None, each) for each in arguments] + [*keywords.items()]
    words = [
        f"{keyword}={value}" if keyword else str(value)
        for keyword, value in given
        if value is not None and not isinstance(value, jinja2.Undefined) and value != ""
    ]
    return f"{function}({', '.join(words)})"


@functools.cache
def _templates() -> tuple[Any, jinja2.Template]:
    """The macros of the steps, and the frame."""
    jinja = compiled.environment(jinja2.FileSystemLoader(Path(__file__).parent))
    jinja.globals["call"] = _call
    jinja.filters["q"] = json.dumps
    return jinja.get_template("python_steps.j2").module, jinja.get_template("python_case.j2")
