"""The bundle that this zelit runs from, if any. Its parts stand in for the cache's entries.

tools/run imports this module before anything is installed, so it needs the standard library alone.
"""

import functools
import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from zelit.errors import ZelitError
from zelit.files import read_toml

FORMAT = 1
MANIFEST = "manifest.toml"
RUNTIME = "runtime"  # in a stack's part; in lib/, dpctl's run path would let no other be tested
PROGRAM = "zelit-bundle"  # what the launcher starts, and no other Python environment has

_LAUNCHER = Path(sys.prefix)  # in a bundle, the launcher's part is the Python environment


@dataclass(frozen=True)
class Manifest:
    zelit: str
    glibc: str  # the oldest that every binary runs on
    stack: str  # this and the loader are the bundle's defaults
    loader: str
    releases: dict[str, str]  # by the stack's name
    parts: dict[str, str]  # each one's name, by the cache entry that it stands for


def read(launcher: Path) -> Manifest:
    table = read_toml(launcher / MANIFEST, version=FORMAT)
    try:  # zelit alone writes it, and tools/run imports this before msgspec is installed
        return Manifest(**table)
    except TypeError as error:
        raise ZelitError(f"{launcher / MANIFEST} is not a bundle's manifest: {error}") from error


@functools.cache
def manifest() -> Manifest | None:
    """None unless this zelit runs from a bundle."""
    return read(_LAUNCHER) if (_LAUNCHER / "bin" / PROGRAM).exists() else None


def folders() -> dict[str, Path]:
    """Each part, by the cache entry that it stands for."""
    held = manifest()
    if held is None:
        return {}
    others = {entry: _LAUNCHER.parent / name for entry, name in held.parts.items()}
    return others | {"launcher": _LAUNCHER}


def find(entry: str) -> Path:
    if folder := folders().get(entry):
        return folder
    raise lacks(entry)


def lacks(entry: str) -> ZelitError:
    kind, _, name = entry.partition("/")
    if kind == "reference":
        return ZelitError(
            "this bundle was made for hardware, and has no reference device. "
            "Make one with `zelit bundle --device auto`."
        )
    if kind in ("emulated", "drivers"):
        what = {"card": "emulated card", "debian": "driver from Debian"}.get(name, "newer glibc")
        return ZelitError(
            f"this bundle has no {what}. Make one with `zelit bundle --device emulated`."
        )
    word = kind.removesuffix("s")
    others = [each.partition("/")[2] for each in folders() if each.startswith(f"{kind}/")]
    return ZelitError(
        f"this bundle has no {word} {name}; it has {', '.join(others) or 'none'}. "
        f"Make one with `zelit bundle --{word} {name}`."
    )


@functools.cache
def cache_home() -> Path:
    """The user's folder for caches, or a private temporary one if that can't be written to."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    with suppress(OSError):
        if usual.is_absolute():  # else the user has no home at all
            (usual / "zelit").mkdir(parents=True, exist_ok=True)
            if os.access(usual / "zelit", os.W_OK):
                return usual
    return temporary_folder()


def temporary_folder() -> Path:
    """The same one each time, and this user's alone."""
    try:
        private = Path(tempfile.gettempdir()) / f"zelit-{os.getuid()}"
        private.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ZelitError("no temporary folder can be written to: name one in TMPDIR") from error
    if private.lstat().st_uid != os.getuid():
        raise ZelitError(f"{private} is another user's. Set TMPDIR to a folder of your own.")
    return private
