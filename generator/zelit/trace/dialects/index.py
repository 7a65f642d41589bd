"""Finding the few forms that a line may have, in a time that does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Sized
from typing import TypeVar

from zelit.trace.dialects.form import Form
from zelit.trace.remarks import Remark

Candidate = tuple[str, str, Form[Remark]]  # its sign, its dialect's name, and itself
_Trigram = tuple[int, int, int]

_Key = TypeVar("_Key", bound=Sized)
_Value = TypeVar("_Value")

_NUMERALS = b"0123456789abcdef"
_IS_COMMON = bytes(each in b" tinosrhl" for each in range(256))  # in English
_MAX_REMEMBERED, _LONGEST_REMEMBERED = 4096, 1024


def _shape(text: str) -> bytes:
    """A text without its numbers. If a line holds a sign, the line's shape holds the sign's."""
    return text.encode("ascii", "ignore").translate(None, _NUMERALS)


def _trigrams(shape: bytes) -> Iterator[_Trigram]:
    return zip(shape, shape[1:], shape[2:])  # noqa: B905 (a keyword makes the call slower)


def _rarest(shape: bytes) -> _Trigram | None:
    commonness = map(sum, _trigrams(shape.translate(_IS_COMMON)))
    return min(zip(commonness, _trigrams(shape), strict=True), default=(0, None))[1]


class FormIndex:
    """A trace has few shapes of line. In any other log, few lines hold a sign's rarest trigram."""

    def __init__(self, forms: Sequence[tuple[str, Form[Remark]]]) -> None:
        self._forms = [(form.sign, name, form) for name, form in forms]
        # The places of the forms. One whose sign is too short for a key costs time on every line.
        self._by_key: dict[_Trigram | None, set[int]] = defaultdict(set)
        for at, (_, form) in enumerate(forms):
            self._by_key[_rarest(_shape(form.sign))].add(at)
        self._keys = frozenset(self._by_key)
        self._by_held: dict[frozenset[_Trigram | None], list[Candidate]] = {}
        self._by_shape: dict[bytes, list[Candidate]] = {}

    def candidates(self, line: str) -> list[Candidate]:
        """The forms whose signs the line holds, in the order in which they were given."""
        shape = _shape(line)
        possible = self._by_shape.get(shape)
        if possible is None:
            held = self._keys.intersection(_trigrams(shape))
            possible = self._by_held.get(held)
            if possible is None:
                places = self._by_key[None].union(*(self._by_key[key] for key in held))
                forms = [self._forms[at] for at in sorted(places)]
                possible = _remember(self._by_held, held, forms)
            _remember(self._by_shape, shape, possible)
        return [each for each in possible if each[0] in line]


def _remember(memory: dict[_Key, _Value], key: _Key, value: _Value) -> _Value:
    if len(memory) > _MAX_REMEMBERED:
        memory.clear()
    if len(key) < _LONGEST_REMEMBERED:
        memory[key] = value
    return value
