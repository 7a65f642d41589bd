"""A dialect is a module of forms, and a form is one kind of line."""

import functools
import re
from collections.abc import Callable
from typing import Generic, TypeVar

_Event = TypeVar("_Event", covariant=True)


class Form(Generic[_Event]):
    """A pattern, and the function that makes an event of a match and its line's number.

    Every line of the form holds `sign`, which is cheaper to look for. Patterns aren't anchored,
    since a prefix or another thread's message may be glued to either end of a line. They bound
    their repeats, so that the time stays linear on any line.
    """

    def __init__(
        self, sign: str, pattern: str, event: Callable[[int, re.Match[str]], _Event | None]
    ) -> None:
        self.sign = sign
        self._source = pattern
        self._event = event

    @functools.cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source, re.ASCII)  # late, since a log meets few of the forms

    def events(self, number: int, line: str) -> list[_Event]:
        found = []
        for match in self._pattern.finditer(line):
            if (event := self._event(number, match)) is not None:
                found.append(event)
        return found
