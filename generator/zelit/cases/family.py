"""A family: a folder with templates and a family.toml that declares their axes."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from zelit.cases import axes
from zelit.cases.axes import Params
from zelit.errors import ZelitError, unknown
from zelit.files import check_keys, read_text, read_toml

DECLARATION = "family.toml"
MAX_COMBINATIONS = 50_000

_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
_RESERVED = {"baselines", "kernels", "profiles"}  # what else suites/ holds


class Variant(NamedTuple):
    """One case that is to be rendered."""

    id: str
    template: str  # relative to the folder of families
    params: Params


def variants(folder: Path) -> Iterator[Variant]:
    """The cases of every family in `folder`."""
    for declaration in sorted(folder.glob(f"*/{DECLARATION}")):
        family = declaration.parent.name
        if family in _RESERVED or not _WORD.fullmatch(family):
            raise ZelitError(f"{declaration}: a family's folder can't be named {family!r}")
        table = read_toml(declaration, version=1)
        check_keys(table, str(declaration), {"cases": list})
        lines = read_text(declaration).split("\n")
        starts = [n for n, line in enumerate(lines, 1) if re.match(r"\s*\[\[\s*cases\s*]]", line)]
        for index, cases in enumerate(table["cases"]):
            where = f"{declaration}:{starts[index] if index < len(starts) else 1}"
            yield from _expand(cases, declaration.parent, where)


def _expand(cases: dict[str, Any], folder: Path, where: str) -> Iterator[Variant]:
    optional = {"axes": dict, "pairwise": list, "omit": list}
    check_keys(cases, where, {"template": str, "name": str}, optional)
    if not (folder / cases["template"]).is_file():
        raise ZelitError(f"{where}: there is no template {folder / cases['template']}")
    declared = {axis: _words(values, axis, where) for axis, values in cases.get("axes", {}).items()}
    if math.prod(map(len, declared.values())) > MAX_COMBINATIONS:
        raise ZelitError(f"{where}: the axes have more than {MAX_COMBINATIONS} combinations")

    pairwise = list(map(str, cases.get("pairwise", [])))
    spelled = re.findall(r"\{([^}]*)\}", cases["name"])
    omitted = [_condition(omit, declared, where) for omit in cases.get("omit", [])]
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
        name = cases["name"]
        for axis, value in params.items():
            name = name.replace(f"{{{axis}}}", value)
        if not all(map(_WORD.fullmatch, name.split("/"))):
            raise ZelitError(f"{where}: the name {name!r} is not made of letters, digits and _.-/")
        yield Variant(f"{folder.name}/{name}.py", f"{folder.name}/{cases['template']}", params)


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


def _condition(omit: dict[str, Any], declared: dict[str, list[str]], where: str) -> axes.Condition:
    check_keys(omit, f"{where}: omit", {"where": dict, "reason": str})
    condition = {axis: _words(values, axis, where) for axis, values in omit["where"].items()}
    for axis, values in condition.items():
        if axis not in declared:
            raise ZelitError(f"{where}: omit: {unknown('axis', axis, declared)}")
        for value in values:
            if value not in declared[axis]:
                raise ZelitError(f"{where}: omit: {unknown(axis, value, declared[axis])}")
    return condition
