"""Where a run goes. No run is written over, and no two processes write to one."""

import fcntl
import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import psutil

from zelit import progress
from zelit.errors import ZelitError
from zelit.install import cache

_KEPT_IN_CACHE = 5


def vacate(folder: Path, sign: str | None = None) -> Path:
    """Make room in `folder`. If it holds the file `sign` it is an earlier run, and moves aside."""
    folder = Path(os.path.realpath(folder))
    try:
        if sign and (folder / sign).is_file() and not Path.cwd().is_relative_to(folder):
            os.close(_lock(folder))
            aside = next(path for n in count(1) if not (path := Path(f"{folder}.{n}")).exists())
            folder.rename(aside)
            progress.say(f"the earlier run in {folder} is now {aside}")
        elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise ZelitError(f"{folder} is in use: a run needs a new or empty folder")
    except OSError as error:
        raise ZelitError(f"can't make room in {folder}: {error.strerror}") from error
    return folder


def new_in_cache(kind: str) -> Path:
    """A new folder among the last few of its kind."""
    parent = cache.root() / kind
    for old in sorted(parent.glob("*Z-[0-9]*"))[: 1 - _KEPT_IN_CACHE]:
        process = old.name.rpartition("-")[2]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            shutil.rmtree(old, ignore_errors=True)
    return parent / f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{os.getpid()}"


def hold(folder: Path) -> None:
    """Keep the folder to this process until it ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = [_lock(folder)]
    except OSError as error:
        raise ZelitError(f"can't write to {folder}: {error.strerror}") from error

    def let_go() -> None:
        while held:
            os.close(held.pop())

    os.register_at_fork(after_in_child=let_go)  # lit's workers may outlive it by a moment


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    with suppress(OSError):  # some network file systems can't lock a folder
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise ZelitError(f"a run is still going in {folder}") from None
    return descriptor
