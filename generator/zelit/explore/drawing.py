"""Random values for the fields of any step.

A field that names an object is first left blank. The step's own `check` then asks the model for
it, and so tells which classes of object will do. A new step therefore needs nothing here, unless
it has a number whose name is not in `_NUMBERS` and whose default is not enough.
"""

import dataclasses
import functools
import re
from itertools import count
from random import Random
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from zelit.program.model import Model
from zelit.program.objects import Object
from zelit.program.step import Refusal, Step
from zelit.program.steps.buffers import Image
from zelit.program.steps.graphs import MEMCPY, Node
from zelit.program.steps.modules import Kernel, source_of
from zelit.program.steps.operands import SIGNATURES

_O = TypeVar("_O", bound=Object)

_BLANK = "?"
_SMALL = range(1, 100)
# Most data has one shape, and most parts one size, so that one can be copied to another.
_NUMBERS: dict[str, Any] = {
    "shape": [(8,)] * 16 + [(4,), (4,), (4, 2)],
    "count": (8, 8, 4),
    "rows": (4,),
    "first": (0, 2, 4),
    "dtype": ["int32"] * 18 + ["uint8", "int64"],
    "start": _SMALL,
    "value": _SMALL,
    "chunks": (1, 2, 2),
    "rounds": (1, 2),
    "counted": (False,),  # true needs a program with no other graph
    "at": (0, 1),
    "offset": (0, 0, 1),
    "native": (False, False, False, True),
    "made_by": ("app", "runtime"),  # the platform's context would outlast its program
    "queue": ["sycl"] * 6 + ["command-queue", "immediate-list"],
    "device": (0, 0, 1),
    "also": [()] * 5 + [(1,)],
    "devices": [(0, 1), (1, 0)],
}


class _Blank(Exception):
    def __init__(self, blank: str, kinds: tuple[type[Object], ...] = ()) -> None:
        """With no `kinds`, it is to be the name of something new."""
        self.blank, self.kinds = blank, kinds


class Drawing(Model):
    """A model that can make up a step which it allows."""

    def get(self, name: str, *kinds: type[_O]) -> _O:
        if name.startswith(_BLANK):
            raise _Blank(name, kinds)
        return super().get(name, *kinds)

    def check_name(self, name: str) -> None:
        if name.startswith(_BLANK):
            raise _Blank(name)
        super().check_name(name)

    def draw(self, kind: type, random: Random) -> Step | None:
        """None if the values that came up are not allowed now."""
        fields: dict[str, Any] = {}
        for name, (hint, default) in _fields(kind).items():
            fields[name] = self._value(name, hint, default, fields, random)
        try:
            step: Step = kind(**fields)
            while asked := self._first_blank(step):
                if not (names := self._names_for(asked, step)):
                    return None
                # The newer of two, so that what was made gets used.
                _fill(step, asked.blank, names[int(len(names) * random.random() ** 0.5)])
        except Refusal:
            return None
        return None if _BLANK in repr(step) else step

    def _first_blank(self, step: Step) -> _Blank | None:
        try:
            self.check(step)
        except _Blank as asked:
            return asked.with_traceback(None)
        return None

    def _value(
        self, name: str, hint: Any, default: Any, earlier: dict[str, Any], random: Random
    ) -> Any:
        options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        if NoneType in options and random.random() < 0.6:
            return None
        hint, parts = options[0], get_args(options[0])
        if name in ("operands", "scalars"):
            source = source_of(self, earlier["kernel"])
            if name == "scalars":
                return tuple(random.randrange(2, 10) for _ in SIGNATURES[source].scalars)
            return tuple(f"{_BLANK}{each}" for each in SIGNATURES[source].buffers)
        if name == "kernel" and hint is str:
            rare = [each.name for each in self.alive(Kernel)] + ["shift"] * bool(self.alive(Image))
            return random.choice(["affine", "affine", "copy", "copy", "fill", *rare * 3])
        if parts and parts[0] is Node:
            return tuple(self._node(f"{number}", random) for number in range(random.randint(1, 2)))
        if parts and parts[0] is str:
            return tuple(f"{_BLANK}{number}" for number in range(random.randint(2, 3)))
        if name in _NUMBERS and hint is not str:
            return random.choice(_NUMBERS[name])
        if hint is str:
            return f"{_BLANK}{name}"
        if hint is bool or get_origin(hint) is Literal:
            return random.choice(parts or (False, True))
        if parts and get_origin(parts[0]) is Literal:
            return tuple(word for word in get_args(parts[0]) if random.random() < 0.4)
        return random.choice(_SMALL) if default is dataclasses.MISSING else default

    def _node(self, label: str, random: Random) -> Node:
        action = random.choice(["affine", "affine", "fill", "copy", MEMCPY])
        signature = SIGNATURES["copy" if action == MEMCPY else action]
        operands = tuple(f"{_BLANK}{label}{each}" for each in signature.buffers)
        return Node(action, operands, tuple(random.randrange(2, 10) for _ in signature.scalars))

    def _names_for(self, asked: _Blank, step: Step) -> list[str]:
        kind, fields = type(step), vars(step)
        if asked.kinds:
            alive = (each for each in self.objects.values() if each.is_alive)
            others = fields.get("operands") or (fields.get("source"), fields.get("target"))
            return [e.name for e in alive if isinstance(e, asked.kinds) and e.name not in others]
        field = asked.blank.removeprefix(_BLANK)
        stem = re.findall("[A-Z][a-z]*", kind.__name__)[-1].lower() if field == "name" else field
        taken = {*self.objects, *(vars(each.step).get("name") for each in self.entries)}
        return [next(name for n in count(1) if (name := f"{stem}{n}") not in taken)]


@functools.cache
def _fields(kind: Any) -> dict[str, tuple[Any, Any]]:
    """The type and the default of each."""
    hints, fields = get_type_hints(kind), dataclasses.fields(kind)
    return {each.name: (hints[each.name], each.default) for each in fields if not each.kw_only}


def _fill(step: Step, blank: str, name: str) -> None:
    """In place, since nobody has seen the step yet, and a new one would have its types checked."""

    def filled(value: Any) -> Any:
        if not isinstance(value, tuple):
            return name if value == blank else value
        return Node._make(map(filled, value)) if isinstance(value, Node) else (*map(filled, value),)

    vars(step).update({key: filled(value) for key, value in vars(step).items()})
