"""Making a failing program as small and as plain as it can be while it fails alike.

A step that is taken out takes along those that the model then refuses, and the clean-up is worked
out anew. So every candidate is a valid program.
"""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from zelit.explore.programs import Bounds, Program
from zelit.program.model import Model
from zelit.program.objects import Handle
from zelit.program.step import Step

_Body = tuple[Step, ...]


def shrink(program: Program, bounds: Bounds, fails: Callable[[Program], bool]) -> Program:
    tried = {program.case}

    def take(body: _Body) -> bool:
        nonlocal program
        candidate = bounds.program(body)
        if not candidate or candidate.case in tried or _size(candidate) >= _size(program):
            return False
        tried.add(candidate.case)
        if is_better := fails(candidate):
            program = candidate
        return is_better

    while True:
        before = program
        # What the later steps need comes early, so the cuts that take most along are tried first.
        place = 0
        while place < len(program.body):
            place += not take(program.body[:place] + program.body[place + 1 :])
        place = 0
        while place < len(program.body):
            place += not any(map(take, _plainer(program.body, place)))
        if program is before:
            return program


def _plainer(body: _Body, place: int) -> Iterator[_Body]:
    """Without the object that this step makes, or with one of its fields at the default."""
    step, before, after = body[place], body[:place], body[place + 1 :]
    earlier, name = Model(before).objects, getattr(step, "name", None)
    if name and name not in earlier:
        made = Model(body[: place + 1]).objects.get(name)
        named = [each for each in vars(step).values() if isinstance(each, str) and each in earlier]
        alike = [each.name for each in earlier.values() if type(each) is type(made)]
        home = [made.context.name] if isinstance(made, Handle) else []  # it can stand for a queue
        for other in dict.fromkeys(named + alike + home):
            yield before + tuple(_renamed(each, name, other) for each in after)
    for field in _unusual(step):
        yield (*before, dataclasses.replace(step, **{field: getattr(type(step), field)}), *after)


def _renamed(step: Step, old: str, new: str) -> Step:
    def renamed(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(renamed, value))
        return new if value == old else value

    return dataclasses.replace(step, **{key: renamed(value) for key, value in vars(step).items()})


def _unusual(step: Step) -> list[str]:
    """The fields that are set, though they needn't be. Data is left, since it shows what moved."""
    fields = (each for each in dataclasses.fields(step) if each.default is not dataclasses.MISSING)
    changed = (each.name for each in fields if getattr(step, each.name) != each.default)
    return [name for name in changed if name not in ("shape", "count", "start", "scalars")]


def _size(program: Program) -> tuple[int, int, int]:
    return len(program.steps), len(program.body), sum(len(_unusual(s)) for s in program.body)
