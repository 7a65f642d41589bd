"""On a stack of zelit's, `python` is the stack's. That surprises a caller who has their own."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

_BY_PATH = re.compile(rb"#! ?\S*/env +(python[\d.]*)")


def notes(program: str, variables: Mapping[str, str]) -> Iterator[str]:
    """`variables` are the program's environment."""
    name = _interpreter_of(program) or program
    taken, own = shutil.which(name, path=variables.get("PATH")), shutil.which(name)
    if taken is None or taken == own:
        return
    is_active = own and any(
        own.startswith(os.environ.get(prefix) or "\0") for prefix in ("VIRTUAL_ENV", "CONDA_PREFIX")
    )
    whose = "that of your active environment" if is_active else "your own"
    yield (
        f"`{name}` was the one in zelit's stack, which has only dpctl and numpy, and not {whose}. "
        f"To run yours, give its path: `zelit trace -- {own or f'/path/to/{name}'} ...`."
    )


def _interpreter_of(program: str) -> str | None:
    """What a script looks for on PATH."""
    try:
        with Path(shutil.which(program) or program).open("rb") as file:
            match = _BY_PATH.match(file.read(128))
    except OSError:
        return None
    return match[1].decode() if match else None
