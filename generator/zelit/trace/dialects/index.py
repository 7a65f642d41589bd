"""Finding the few forms that a line may have, in a time that does not grow with their number."""

from collections.abc import Sequence, Sized
from typing import TypeVar

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Remark

Candidate = tuple[str, str, Form[Remark]]  # its sign, its dialect's name, and itself
_Places = tuple[int, ...]  # in the list of forms

_Key = TypeVar("_Key", bound=Sized)
_Value = TypeVar("_Value")

_VARYING = b"0123456789abcdef" + b",;\"'"
_SHORTEST_KEY = 3
_MAX_REMEMBERED, _LONGEST_REMEMBERED = 1 << 14, 1024


def _shape(text: str) -> str:
    """A text less its numbers and commas. If a line holds a sign, its shape holds the sign's."""
    return text.encode("ascii", "ignore").translate(None, _VARYING).decode()


class _ByWord(dict[str, _Places]):
    """For a word, the places of the keys that it holds."""

    def __init__(self, keys: dict[int, str]) -> None:
        self._by_start: dict[tuple[str, ...], list[tuple[int, str]]] = {}
        for at, key in keys.items():
            self._by_start.setdefault(tuple(key[:_SHORTEST_KEY]), []).append((at, key))

    def __missing__(self, word: str) -> _Places:
        found: _Places = ()
        for start in self._by_start.keys() & zip(word, word[1:], word[2:]):  # noqa: B905
            found += tuple(at for at, key in self._by_start[start] if key in word)
        return _remember(self, word, found)


class FormIndex:
    """A trace has few shapes of line, and any other log has few words."""

    def __init__(self, forms: Sequence[tuple[str, Form[Remark]]]) -> None:
        self._forms = [(form.sign, name, form) for name, form in forms]
        # A sign's key is its longest word. One with no long word costs time on every line.
        words = [max(_shape(form.sign).split(), key=len, default="") for _, form in forms]
        keys = {at: word for at, word in enumerate(words) if len(word) >= _SHORTEST_KEY}
        self._always = {*range(len(forms))} - keys.keys()
        self._by_word = _ByWord(keys)
        self._by_hits: dict[tuple[_Places, ...], list[Candidate]] = {}
        self._by_shape: dict[str, list[Candidate]] = {}

    def candidates(self, line: str) -> list[Candidate]:
        """The forms whose signs the line holds, in the order in which they were given."""
        shape = _shape(line)
        possible = self._by_shape.get(shape)
        if possible is None:
            hits = tuple(filter(None, map(self._by_word.__getitem__, shape.split())))
            possible = self._by_hits.get(hits)
            if possible is None:
                forms = [self._forms[at] for at in sorted(self._always.union(*hits))]
                possible = _remember(self._by_hits, hits, forms)
            if hits:  # as on each line of a trace
                _remember(self._by_shape, shape, possible)
        return [each for each in possible if each[0] in line]


def _remember(memory: dict[_Key, _Value], key: _Key, value: _Value) -> _Value:
    if len(memory) > _MAX_REMEMBERED:
        memory.clear()
    if len(key) < _LONGEST_REMEMBERED:
        memory[key] = value
    return value
