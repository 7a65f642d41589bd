"""The record for what a case says in a `say` marker."""

import re
from collections.abc import Callable

from zelit.trace import records
from zelit.trace.records import Record

_FORMS: dict[str, tuple[str, Callable[..., Record]]] = {
    "wrap": (r"(\S+) as=(\S+)(?: ownership=(\S+))?", records.Wrap),
    "share": (r"(\S+) as=(\S+)", records.Share),
    "slice": (r"(\S+) as=(\S+)(?: first=(\S+) rows=(\S+))?", records.Slice),
    "release": (r"(\S+)", records.Release),
    "released": (r"(\S+)", records.Released),
    "unwrap": (r"(\S+)", records.Unwrap),
    "lost": (r"(\S+)", records.Lost),
    "data": (
        r"(\[[^\]]*\]|gone)(?: (.+))? of=(\S+)",
        lambda values, guards, name: records.Data(name, values, guards),
    ),
}


def read(text: str) -> Record:
    """Whatever its type, the record renders as `text` again."""
    verb, _, rest = text.partition(" ")
    if verb in _FORMS:
        pattern, record = _FORMS[verb]
        if match := re.fullmatch(pattern, rest):
            return record(*match.groups())
    return records.Said(text)
