"""The steps as a template calls them. Each call is taken by the model at once, so that a refusal
has the template's line."""

import functools
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import jinja2

from zelit.program import ending
from zelit.program.model import Model
from zelit.program.step import Refusal, Step
from zelit.program.steps import STEPS
from zelit.program.steps.events import EndBlock, OpenWhenBlocked

SHORTCUTS: dict[str, Callable[..., Iterator[Step]]] = {
    "dispose": ending.dispose,
    "clean_up": ending.clean_up,
}

_MARK = re.compile("\1([0-9]+)\1")


class Recording:
    def __init__(self) -> None:
        self.model = Model()

    def restart(self) -> Model:
        self.model = Model()
        return self.model

    def functions(self) -> dict[str, Callable[..., str]]:
        """For a template. Each writes a mark, by which `notes` places the text around it."""
        steps = {name: functools.partial(self._step, kind) for name, kind in STEPS.items()}
        return steps | {name: functools.partial(self._several, f) for name, f in SHORTCUTS.items()}

    def notes(self, output: str, blank: re.Pattern[str]) -> dict[int, list[str]]:
        """The template's own lines, by the step that they precede. `blank` counts for nothing."""
        texts = _MARK.split(output)
        numbers = [*map(int, texts[1::2]), len(self.model.entries)]
        notes: dict[int, list[str]] = {}
        for number, text in zip(numbers, texts[::2], strict=True):
            if lines := [line for line in text.split("\n") if blank.sub("", line).strip()]:
                notes.setdefault(number, []).extend(_dedented(lines))
        return notes

    def _step(self, kind: type[Step], *arguments: Any, **keywords: Any) -> str:
        block = keywords.pop("caller", None)
        _check_defined([*arguments, *keywords.values()])
        try:
            if bool(block) != (kind is OpenWhenBlocked):
                raise Refusal("OpenWhenBlocked, and no other step, is written {% call ... %}")
            mark = self._take([kind(*arguments, **keywords)])
        except Refusal as refusal:
            raise Refusal(f"{kind.__name__}: {refusal}") from None
        return mark + block() + self._take([EndBlock()]) if block else mark

    def _several(self, steps: Callable[..., Iterator[Step]], *arguments: Any, **more: Any) -> str:
        _check_defined([*arguments, *more.values()])
        return self._take(steps(self.model, *arguments, **more))

    def _take(self, steps: Iterable[Step]) -> str:
        mark = f"\1{len(self.model.entries)}\1"
        for step in steps:
            self.model.apply(step)
        return mark


def _check_defined(values: Iterable[object]) -> None:
    for value in values:
        if isinstance(value, jinja2.Undefined):
            str(value)  # which raises, with the variable's name
        elif isinstance(value, list | tuple):
            _check_defined(value)


def _dedented(lines: list[str]) -> list[str]:
    """A comment's indentation is the template's alone. That of a statement may be Python's."""
    if all(line.lstrip().startswith("#") for line in lines):
        return [line.lstrip() for line in lines]
    return textwrap.dedent("\n".join(lines)).split("\n")
