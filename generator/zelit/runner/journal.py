"""The journal: each outcome, on disk as soon as it is known, so that a kill loses none."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from zelit import stored
from zelit.errors import ZelitError

NAME = "journal.jsonl"


def append(run: Path, entry: object, *, durable: bool = True) -> None:
    """One write for each entry, because lit's workers share the file."""
    try:
        with (run / NAME).open("ab", buffering=0) as file:
            line = f"{stored.to_json(entry)}\n".encode()
            while line:  # what is left of a short write, as on a full disk, raises the cause
                line = line[file.write(line) :]
            if durable:  # on a GPU, the next case may take the machine down
                os.fsync(file.fileno())
    except OSError as error:
        raise ZelitError(f"can't write {run / NAME}: {error.strerror}") from error


def entries(run: Path) -> Iterator[Any]:
    with suppress(FileNotFoundError):
        for line in (run / NAME).read_bytes().splitlines():
            with suppress(ValueError):  # torn by a crash: its case counts as not run
                yield json.loads(line)


def clear(run: Path) -> None:
    (run / NAME).unlink(missing_ok=True)
