"""Finding the few forms that a line may have, in a time that does not grow with their number."""

from collections.abc import Sequence, Sized
from typing import TypeVar

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Remark

Candidate = tuple[str, str, Form[Remark]]  # its sign, its dialect's name, and itself

_Key = TypeVar("_Key", bound=Sized)
_Value = TypeVar("_Value")

_NUMERALS = b"0123456789abcdef"
_MAX_REMEMBERED, _LONGEST_REMEMBERED = 1 << 14, 1024


def _shape(text: str) -> bytes:
    """A text without its numbers. If a line holds a sign, the line's shape holds the sign's."""
    return text.encode("ascii", "ignore").translate(None, _NUMERALS)


class _ByWord(dict[str, list[int]]):
    """For a word, the places of the keys that it holds."""

    def __init__(self, keys: list[str]) -> None:
        self._keys = [(at, key) for at, key in enumerate(keys) if key]

    def __missing__(self, word: str) -> list[int]:
        return _remember(self, word, [at for at, key in self._keys if key in word])


class FormIndex:
    """A trace has few shapes of line, and any other log has few words."""

    def __init__(self, forms: Sequence[tuple[str, Form[Remark]]]) -> None:
        self._forms = [(form.sign, name, form) for name, form in forms]
        # A sign's key is its longest word.
        keys = [max(_shape(form.sign).decode().split(), key=len, default="") for _, form in forms]
        self._always = frozenset(at for at, key in enumerate(keys) if not key)
        self._by_word = _ByWord(keys)
        self._by_places: dict[frozenset[int], list[Candidate]] = {}
        self._by_shape: dict[bytes, list[Candidate]] = {}

    def candidates(self, line: str) -> list[Candidate]:
        """The forms whose signs the line holds, in the order in which they were given."""
        shape = _shape(line)
        possible = self._by_shape.get(shape)
        if possible is None:
            places = self._always.union(*map(self._by_word.__getitem__, shape.decode().split()))
            possible = self._by_places.get(places)
            if possible is None:
                forms = [self._forms[at] for at in sorted(places)]
                possible = _remember(self._by_places, places, forms)
            _remember(self._by_shape, shape, possible)
        return [each for each in possible if each[0] in line]


def _remember(memory: dict[_Key, _Value], key: _Key, value: _Value) -> _Value:
    if len(memory) > _MAX_REMEMBERED:
        memory.clear()
    if len(key) < _LONGEST_REMEMBERED:
        memory[key] = value
    return value
