"""A program's steps as a file, which stands beside a case that no template made."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zelit import stored
from zelit.errors import ZelitError, unknown
from zelit.files import read_text
from zelit.program.model import Model
from zelit.program.step import Refusal, Step
from zelit.program.steps import STEPS

SCHEMA = 1


@dataclass(frozen=True)
class _Version:
    schema: int


@dataclass(frozen=True)
class _File:
    steps: list[dict[str, Any]]


def beside(case: Path) -> Path:
    return case.with_suffix(".steps.json")


def text(steps: Iterable[Step]) -> str:
    """One step on each line."""
    lines = []
    for step in steps:
        given = {name: value for name, value in stored.fields_of(step).items() if value is not None}
        lines.append(json.dumps({"step": type(step).__name__, **given}))
    return f'{{"schema": {SCHEMA}, "steps": [\n ' + ",\n ".join(lines) + "\n]}\n"


def read(path: Path) -> Model:
    """The model after the last step."""
    content, model = read_text(path), Model()
    try:
        if (schema := stored.from_json(content, _Version).schema) != SCHEMA:
            raise ZelitError(f"schema {schema}, but this zelit reads schema {SCHEMA}")
        steps = stored.from_json(content, _File).steps
    except ZelitError as error:
        raise ZelitError(f"{path}: {error}") from error
    for number, fields in enumerate(steps, 1):
        try:
            if (name := str(fields.pop("step", None))) not in STEPS:
                raise unknown("step", name, STEPS)
            model.apply(STEPS[name](**fields))
        except (ZelitError, Refusal, TypeError) as error:  # the last is a missing or unknown field
            raise ZelitError(f"{path}: step {number}: {error}") from error
    return model
