"""A bundle on a file system that this machine can write to."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from zelit import progress
from zelit.errors import ZelitError
from zelit.remote.target import Part


def fill(bundle: Path, parts: Sequence[Part]) -> None:
    """Give `bundle` the parts that it lacks. Each is renamed into place when whole."""
    for part in parts:
        with suppress(OSError):
            os.utime(bundle / part.name)  # `stacks prune` takes that for its last use
    lacking = [part for part in parts if not (bundle / part.name).is_dir()]
    if not lacking:
        return
    try:
        with progress.step(f"putting {len(lacking)} of {len(parts)} parts into {bundle}"):
            for part in lacking:
                _add(part.folder, bundle / part.name)
    except OSError as error:
        raise ZelitError(f"can't fill {bundle}: {error.strerror or error!s:.300}") from error


def link_or_copy(source: str | Path, destination: str | Path) -> None:
    try:
        os.link(source, destination)
    except OSError:  # another file system, or one without links
        shutil.copy2(source, destination)


def _add(folder: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=place.parent) as partial:
        whole = Path(partial, "part")
        shutil.copytree(folder, whole, symlinks=True, copy_function=link_or_copy)
        try:
            whole.rename(place)
        except OSError:
            if not place.is_dir():  # else another zelit was quicker
                raise
