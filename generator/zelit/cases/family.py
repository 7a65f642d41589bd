"""A family: a folder with templates and a family.toml that declares their axes."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from zelit import stored
from zelit.cases import axes
from zelit.cases.axes import Params
from zelit.errors import ZelitError, unknown
from zelit.files import table_lines

DECLARATION = "family.toml"
MAX_COMBINATIONS = 50_000

_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
_RESERVED = {"baselines", "kernels", "profiles"}  # what else suites/ holds


class Variant(NamedTuple):
    """One case that is to be rendered."""

    id: str
    template: str  # relative to the folder of families
    params: Params


@dataclass(frozen=True)
class _Omit:
    where: dict[str, Any]  # by axis, a value or a list of them
    reason: str


@dataclass(frozen=True)
class _Cases:
    template: str
    name: str
    axes: dict[str, Any] = field(default_factory=dict)  # as `where`
    pairwise: list[str] = field(default_factory=list)
    omit: list[_Omit] = field(default_factory=list)


@dataclass(frozen=True)
class _Family:
    cases: list[Any]  # converted one by one, so that an error can name the line


def variants(folder: Path) -> Iterator[Variant]:
    """The cases of every family in `folder`."""
    for declaration in sorted(folder.glob(f"*/{DECLARATION}")):
        family = declaration.parent.name
        if family in _RESERVED or not _WORD.fullmatch(family):
            raise ZelitError(f"{declaration}: a family's folder can't be named {family!r}")
        tables = stored.from_toml(declaration, _Family, version=1).cases
        for line, table in zip(table_lines(declaration, "cases"), tables, strict=False):
            where = f"{declaration}:{line}"
            yield from _expand(stored.from_table(table, _Cases, where), declaration.parent, where)


def _expand(cases: _Cases, folder: Path, where: str) -> Iterator[Variant]:
    if not (folder / cases.template).is_file():
        raise ZelitError(f"{where}: there is no template {folder / cases.template}")
    declared = {axis: _words(values, axis, where) for axis, values in cases.axes.items()}
    if math.prod(map(len, declared.values())) > MAX_COMBINATIONS:
        raise ZelitError(f"{where}: the axes have more than {MAX_COMBINATIONS} combinations")

    pairwise = cases.pairwise
    spelled = re.findall(r"\{([^}]*)\}", cases.name)
    omitted = [_condition(omit, declared, where) for omit in cases.omit]
    for axis in [*pairwise, *spelled]:
        if axis not in declared:
            raise ZelitError(f"{where}: {unknown('axis', axis, declared)}")
    for axis in declared:
        if axis not in spelled:
            raise ZelitError(f"{where}: the name must spell every axis, and lacks {{{axis}}}")

    combined = axes.combine(declared, pairwise, omitted)
    if not combined:
        raise ZelitError(f"{where}: every combination is omitted")
    for params in combined:
        name = cases.name
        for axis, value in params.items():
            name = name.replace(f"{{{axis}}}", value)
        if not all(map(_WORD.fullmatch, name.split("/"))):
            raise ZelitError(f"{where}: the name {name!r} is not made of letters, digits and _.-/")
        yield Variant(f"{folder.name}/{name}.py", f"{folder.name}/{cases.template}", params)


def _words(values: object, axis: str, where: str) -> list[str]:
    if not axis.isidentifier():
        raise ZelitError(f"{where}: the axis {axis!r} needs a name that a template can use")
    words = values if isinstance(values, list) else [values]
    for word in words:
        if type(word) not in (str, int) or not _WORD.fullmatch(str(word)):
            raise ZelitError(f"{where}: {axis} has {word!r}; a value is a word or a whole number")
    if not words or len(set(map(str, words))) < len(words):
        raise ZelitError(f"{where}: {axis} needs one value or more, all different")
    return list(map(str, words))


def _condition(omit: _Omit, declared: dict[str, list[str]], where: str) -> axes.Condition:
    condition = {axis: _words(values, axis, where) for axis, values in omit.where.items()}
    for axis, values in condition.items():
        if axis not in declared:
            raise ZelitError(f"{where}: omit: {unknown('axis', axis, declared)}")
        for value in values:
            if value not in declared[axis]:
                raise ZelitError(f"{where}: omit: {unknown(axis, value, declared[axis])}")
    return condition
