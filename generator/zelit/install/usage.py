"""Which folders of the cache are in use, and when each was last used.

A process that uses a folder holds a shared lock on the file .NAME.used beside it until it ends,
and sets that file's time. Whoever removes the folder first takes that lock exclusively.

tools/run imports this module before anything is installed, so it needs the standard library alone.
"""

import fcntl
import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_held: dict[Path, int] = {}
_holding = threading.Lock()


def hold(folder: Path) -> None:
    """Keep `folder` from being removed while this process lives. It need not exist yet."""
    with _holding, suppress(OSError):  # nobody can remove anything from a read-only cache
        if folder not in _held:
            folder.parent.mkdir(parents=True, exist_ok=True)
            _held[folder] = _lock(_stamp(folder), os.O_RDONLY, fcntl.LOCK_SH)
            os.utime(_held[folder])


def hold_across_exec() -> None:
    for descriptor in _held.values():
        os.set_inheritable(descriptor, True)


def last_use(folder: Path) -> float:
    """A folder that only an earlier zelit has used counts from when it was last changed."""
    times = [0.0]
    for path in (folder, _stamp(folder)):
        with suppress(OSError):
            times.append(path.lstat().st_mtime)
    return max(times)


def is_in_use(folder: Path) -> bool:
    return any(map(_is_locked, (_stamp(folder), setup_lock(folder)))) or _is_open(folder)


@contextmanager
def claim(folder: Path) -> Iterator[bool]:
    """Whether `folder` is unused. If so, nothing can begin to use it until the block ends."""
    files = (_stamp(folder), setup_lock(folder))
    with ExitStack() as locks:
        try:
            is_free = not is_in_use(folder)
            for file in files if is_free else ():
                locks.callback(os.close, _lock(file, os.O_RDWR, fcntl.LOCK_EX | fcntl.LOCK_NB))
        except BlockingIOError:
            is_free = False
        yield is_free
        for file in files if is_free and not folder.exists() else ():
            file.unlink()


def setup_lock(folder: Path) -> Path:
    """The file that is locked while `folder` is being made."""
    return folder.with_name(f".{folder.name}.lock")


def _stamp(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.used")


def _lock(file: Path, mode: int, operation: int) -> int:
    """A removal deletes the file while others wait for it. They then lock a new one."""
    while True:
        with ExitStack() as unless_locked:
            descriptor = os.open(file, mode | os.O_CREAT, 0o666)
            unless_locked.callback(os.close, descriptor)
            fcntl.flock(descriptor, operation)
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), file.stat()):
                    unless_locked.pop_all()
                    return descriptor


def _is_locked(file: Path) -> bool:
    try:
        with file.open("r+b") as opened:
            fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _is_open(folder: Path) -> bool:
    """Whether a process here names it. An earlier zelit takes no lock, nor does an orphan."""
    paths = b"|".join(re.escape(os.fsencode(path)) for path in (folder, folder.resolve()))
    named = re.compile(rb"(?:%s)(?![\w.-])" % paths)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is another user's
            seen = [(process / name).read_bytes() for name in ("cmdline", "environ", "maps")]
            if any(map(named.search, [*seen, os.fsencode((process / "cwd").readlink())])):
                return True
    return False
