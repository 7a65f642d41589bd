"""The rules that cases name: see rules.toml."""

import re
from pathlib import Path
from typing import NamedTuple

from zelit.files import read_toml

ID = re.compile(r"\b[SEZA][0-9]{2}\b")


class Rule(NamedTuple):
    kind: str
    text: str
    section: str | None = None
    untested: str | None = None  # why no case can test it
    disputed: str | None = None  # how else its specification can be read


RULES = {
    name: Rule(**fields)
    for name, fields in read_toml(Path(__file__).with_name("rules.toml"), version=1)[
        "rules"
    ].items()
}


def cite(name: str) -> str:
    return f"{name} {RULES[name].text}" if name in RULES else name
