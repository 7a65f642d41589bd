"""Where a run goes. No run is written over, and no two processes write to one."""

import errno
import fcntl
import os
import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from zelit import progress, stored
from zelit.errors import ZelitError
from zelit.install import cache

TEMPORARY = ".tmp"  # in a run's folder, while it is going

_KEPT_IN_CACHE = 5
_EARLIER = "earlier"
_OWN_FOLDERS = ("traces", "shards", "nodes", TEMPORARY)
_OWN_SUFFIXES = (".json", ".jsonl", ".log", ".xml", ".html", ".md", ".csv")


def vacate(folder: Path, sign: str | None = None) -> Path:
    """Make room in `folder`. An earlier run there, whose record is the file `sign`, moves aside."""
    folder = Path(os.path.realpath(folder))
    try:
        if folder.exists() and not folder.is_dir():
            raise ZelitError(f"{folder} is in use: a run needs a new or empty folder")
        entries = [path for path in folder.iterdir() if not _stays(path)] if folder.exists() else []
        if not entries:
            return folder
        if not (sign and _is_record(folder / sign)) or Path.cwd().is_relative_to(folder):
            raise ZelitError(f"{folder} is in use: a run needs a new or empty folder")
        if stranger := next((path for path in sorted(entries) if not _is_of_a_run(path)), None):
            raise ZelitError(
                f"{folder} is in use: it holds a run, but also {stranger.name}, which no run "
                "makes. Move that away, or choose a new or empty folder."
            )
        os.close(_lock(folder))
        progress.say(f"the earlier run in {folder} is now {_move_aside(folder, entries)}")
    except OSError as error:
        raise ZelitError(f"can't make room in {folder}: {error.strerror}") from error
    return folder


def _stays(entry: Path) -> bool:
    return entry.name == "lost+found" or bool(re.fullmatch(rf"{_EARLIER}\.\d+", entry.name))


def _is_record(file: Path) -> bool:
    """Whether zelit wrote it, as a run's record or a selftest's, in any version."""
    try:
        keys = stored.from_json(file.read_bytes(), dict[str, Any]).keys() if file.is_file() else ()
    except ZelitError:
        return False
    return "schema" in keys and ("zelit" in keys or "faults" in keys)


def _is_of_a_run(entry: Path) -> bool:
    """Or a report on it, which people keep beside it."""
    if entry.is_dir():
        return entry.name in _OWN_FOLDERS or _is_record(entry / "run.json")
    return entry.suffix in _OWN_SUFFIXES or entry.name.startswith(("device-lost", ".run.json."))


def _move_aside(folder: Path, entries: list[Path]) -> Path:
    try:
        return folder.rename(_unused(folder))
    except OSError as error:
        if error.errno not in (errno.EBUSY, errno.EXDEV, errno.EACCES, errno.EPERM, errno.EROFS):
            raise
    # A mount point can't be renamed, and what is beside it may not outlast a container.
    aside = _unused(folder / _EARLIER)
    aside.mkdir()
    for entry in entries:
        entry.rename(aside / entry.name)
    return aside


def _unused(stem: Path) -> Path:
    return next(path for n in count(1) if not (path := Path(f"{stem}.{n}")).exists())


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
