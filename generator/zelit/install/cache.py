"""The user's cache: entries keyed by content, made under a lock, renamed into place when whole.

tools/run imports this module before anything is installed, so it needs the standard library alone.
"""

import errno
import fcntl
import hashlib
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from fnmatch import fnmatch
from pathlib import Path

from zelit import progress
from zelit.errors import ZelitError
from zelit.files import expand
from zelit.install import bundled, usage

_in_this_process: dict[Path, threading.Lock] = {}  # so that no thread is taken for another zelit


def root() -> Path:
    folder = expand(os.environ.get("ZELIT_CACHE") or _home() / "zelit").absolute()
    if set(str(folder)) & set(":,;"):
        raise ZelitError(
            f"the cache {folder} can't stand in a library search path, for its name holds "
            "one of : , ; Set ZELIT_CACHE to another folder."
        )
    return folder


def digest(parts: Iterable[str | bytes]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(hashlib.sha256(_as_bytes(part)).digest())
    return hasher.hexdigest()[:12]


def ensure(
    name: str, key: Iterable[str | bytes], make: Callable[[Path], None], doing: str | None
) -> Path:
    """The entry `name` for `key`. If it is not there yet, `make` fills an empty folder with it.

    The folder is renamed afterwards, so what `make` writes must not depend on its path.
    `doing` is the progress message, or None for an entry that takes no time to make.
    """
    if bundled.manifest():
        return bundled.find(name)
    return ensure_at(root() / f"{name}-{digest(key)}", make, doing)


def ensure_at(entry: Path, make: Callable[[Path], None], doing: str | None) -> Path:
    usage.hold(entry)
    if entry.is_dir():
        return entry
    try:
        with _locked(entry):
            if not entry.is_dir():
                _make(entry, make, doing)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full() from error
        raise ZelitError(
            f"can't write to the cache {root()}: {error}. Set ZELIT_CACHE to another folder."
        ) from error
    return entry


def scratch(name: str) -> Path:
    """The path of a folder that its users make and fill as they go, such as a compiler's cache."""
    usage.hold(folder := root() / name)
    return folder


def entries(name: str) -> list[Path]:
    """Every whole entry of that name, whatever its key. The name may hold a *."""
    if bundled.manifest():
        return [folder for entry, folder in bundled.folders().items() if fnmatch(entry, name)]
    found = root().glob(f"{name}-{'[0-9a-f]' * len(digest([]))}")
    return sorted(entry for entry in found if not entry.name.startswith("."))


def remove(folder: Path, guard: Path) -> bool:
    """False if `guard`, the folder that its users hold, is in use. Nothing is removed then."""
    if folder in bundled.folders().values():
        raise ZelitError(f"{folder.name} is a part of this bundle, and can't be removed from it")
    try:
        with usage.claim(guard) as is_free:
            if is_free and os.path.lexists(folder):
                # Out of sight first: a removal that is killed must not leave half an entry.
                hidden = _new_partial(folder)
                folder.rename(hidden / "removed")
                shutil.rmtree(hidden)
    except OSError as error:
        raise ZelitError(f"can't remove {folder}: {error.strerror}") from error
    return is_free


def size(folder: Path, counted: set[tuple[int, int]] | None = None) -> int:
    """In bytes. A file with several names counts once, and not at all if it is in `counted`."""
    counted = set() if counted is None else counted
    inside = (f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names)
    total = 0
    for file in [folder] if folder.is_file() else inside:
        with suppress(OSError):  # a running job has just removed it
            stat = os.lstat(file)
            total += 0 if (stat.st_dev, stat.st_ino) in counted else stat.st_size
            counted.add((stat.st_dev, stat.st_ino))
    return total


def disk_full() -> ZelitError:
    return ZelitError(
        f"the disk that holds the cache {root()} is full. Free some space (a first run takes "
        "about 3 GB), or set ZELIT_CACHE to a folder on another disk."
    )


def _as_bytes(part: str | bytes) -> bytes:
    return part.encode(errors="surrogateescape") if isinstance(part, str) else part


def _home() -> Path:
    if bundled.manifest():
        return bundled.cache_home()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def _make(entry: Path, make: Callable[[Path], None], doing: str | None) -> None:
    for partial in entry.parent.glob(f".{entry.name}.partial-*"):
        progress.say(f"an earlier set-up of {entry.name} was interrupted; starting it again")
        shutil.rmtree(partial, ignore_errors=True)
    # A new name each time, because the children of a killed set-up may still be writing.
    partial = _new_partial(entry)
    try:
        with _announced(doing):
            make(partial)
        partial.chmod(entry.parent.stat().st_mode)
        partial.rename(entry)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _announced(doing: str | None) -> AbstractContextManager[None]:
    # A terminal has room for one count of seconds.
    if doing and threading.current_thread() is threading.main_thread():
        return progress.step(doing)
    if doing:
        progress.say(f"{doing} ...")
    return nullcontext()


def _new_partial(entry: Path) -> Path:
    return Path(tempfile.mkdtemp(prefix=f".{entry.name}.partial-", dir=entry.parent))


@contextmanager
def _locked(entry: Path) -> Iterator[None]:
    entry.parent.mkdir(parents=True, exist_ok=True)
    ours = _in_this_process.setdefault(entry, threading.Lock())
    with ours, usage.setup_lock(entry).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress.say(f"waiting for another zelit to set up {entry.name} ...")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
