"""Reading stored files into dataclasses, with msgspec, and saying where one doesn't fit."""

import json
import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from zelit.errors import ZelitError, unknown
from zelit.files import read_toml

T = TypeVar("T")

_KINDS = {
    "str": "a string",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "array": "a list",
    "object": "a table",
}


def from_toml(path: Path, kind: type[T], *, version: int) -> T:
    return from_table(read_toml(path, version=version), kind, str(path))


def from_table(table: object, kind: type[T], where: str) -> T:
    """Of what people write, in which an unknown key is a slip. `where` leads the message."""
    try:
        value = convert(table, kind)
        _refuse_unknown_keys(table, value, "")
    except ZelitError as error:
        raise ZelitError(f"{where}: {error}") from error
    return value


def from_json(text: str | bytes, kind: type[T]) -> T:
    """Unknown keys are ignored, since a later zelit may have written them."""
    try:
        # Not msgspec's own parser, which refuses the escapes in a path that is not UTF-8.
        return convert(json.loads(text), kind)
    except (ValueError, RecursionError) as error:
        raise ZelitError(str(error)) from error


def to_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, default=fields_of)


def fields_of(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def convert(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise ZelitError(_in_plain_words(str(error))) from error


def _in_plain_words(complaint: str) -> str:
    cause, _, place = complaint.partition(" - at `$")
    place = place.removesuffix("`").removeprefix(".")
    if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return f"`{place}{'.' if place else ''}{missing[1]}` is missing"
    subject = f"`{place}`" if place else "it"
    if mistyped := re.fullmatch(r"Expected `(.*)`, got `(.*)`", cause):
        wanted = " or ".join(_KINDS.get(each, each) for each in mistyped[1].split(" | "))
        given = "a decimal" if mistyped[2] == "float" else _KINDS.get(mistyped[2], mistyped[2])
        return f"{subject} must be {wanted}, not {given}"
    return f"{subject} {cause.replace('Invalid enum value', 'has the unknown value')}"


def _refuse_unknown_keys(given: Any, taken: Any, place: str) -> None:
    """msgspec passes over the keys that a dataclass lacks, so those are not in `taken`."""
    if isinstance(given, dict):
        taken = fields_of(taken) if is_dataclass(taken) else taken
        for key, value in given.items():
            if key not in taken:
                raise ZelitError(f"{place}{unknown('key', key, taken)}")
            _refuse_unknown_keys(value, taken[key], f"{place}{key}: ")
    elif isinstance(given, list):
        for pair in zip(given, taken, strict=True):
            _refuse_unknown_keys(*pair, place)
