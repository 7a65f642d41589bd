"""What all steps have in common."""

import functools
import inspect
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args, get_origin, get_type_hints

import msgspec

from zelit.errors import unknown
from zelit.program.rules import RULES

if TYPE_CHECKING:
    from zelit.program.model import Model

Ownership = Literal["keep", "transfer", "default"]


class Refusal(Exception):
    """A step is misspelt, or the rules forbid it at this point of the program."""

    def __init__(self, reason: str, rule: str | None = None) -> None:
        super().__init__(f"{reason} ({rule}: {RULES[rule].text})" if rule else reason)


def require(condition: object, reason: str, rule: str | None = None) -> None:
    if not condition:
        raise Refusal(reason, rule)


@dataclass(frozen=True)
class Step:
    """One thing that a program does. It refers to objects by name, and holds no program text.

    A new step has its fields checked against their types. A list is taken for a tuple and digits
    for a number, since that is what a template has.
    """

    SYCL: ClassVar[bool | None] = True  # whether its program has SYCL; None if either will do
    IN_BOTH: ClassVar[bool] = False  # whether both processes take it, whoever has the turn
    IN_LATE_CHILD: ClassVar[bool] = False  # whether a child can that was forked after the start

    # The rule that the step's checks belong to, in place of the one that the model would name.
    rule: str | None = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        kind: type = type(self)
        for name, hint in _hints(kind).items():
            if type(value := getattr(self, name)) is not hint:
                object.__setattr__(self, name, _converted(name, value, hint))
        if self.rule is not None and self.rule not in RULES:
            raise Refusal(f"there is no rule {self.rule!r}. docs/rules.md lists the rules")

    def check(self, model: "Model") -> None:
        """Raise a Refusal unless the rules allow the step now. This changes nothing."""

    def apply(self, model: "Model") -> None:
        """Change the model as the step changes the program's state, and say what must show."""
        raise NotImplementedError


@functools.cache
def _hints(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {name: hints[name] for name in inspect.signature(kind).parameters}


def _converted(name: str, value: object, hint: Any) -> Any:
    try:
        return msgspec.convert(value, hint, strict=False)
    except msgspec.ValidationError as error:
        words = _words(hint)
        given = value if isinstance(value, list | tuple) else [value]
        for word in given if words else ():
            if word not in words:
                raise Refusal(str(unknown(name, word, words))) from None
        raise Refusal(f"{name} can't be {value!r}: {error}") from None


def _words(hint: Any) -> list[str]:
    """The values of the Literal in a type, if it has one."""
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [word for part in get_args(hint) for word in _words(part)]
