"""A part: one folder of a bundle, named after its content."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from zelit.bundle import glibc
from zelit.install import cache

_RECIPES = "2"  # raise it when a part is to be made otherwise from the same inputs


@dataclass(frozen=True)
class Part:
    """Copy it with its symbolic links as they are: some lead into the parts beside it."""

    name: str  # its path inside a bundle
    folder: Path
    entry: str  # the cache entry that it stands for
    glibc: str  # the oldest that its binaries run on


def ensure(entry: str, key: Iterable[str | bytes], fill: Callable[[Path], None], what: str) -> Part:
    """The part that `fill` makes in an empty folder, from the cache if it was made before."""
    label = entry.replace("/", "-")

    def make(folder: Path) -> None:
        content = folder / "content"
        content.mkdir()
        fill(content)
        sums = checksums(content)
        _link_twins(content, sums)
        links = [f"{path.relative_to(content)} {path.readlink()}" for path in _links(content)]
        (folder / "key").write_text(cache.digest([*sums, *sums.values(), *links]))
        (folder / "glibc").write_text(glibc.needed_by([content / name for name in sums], folder))

    made = cache.ensure(f"parts/{label}", [_RECIPES, *key], make, f"packing {what}")
    name = f"{label}-{(made / 'key').read_text()}"
    return Part(name, made / "content", entry, (made / "glibc").read_text())


def checksums(folder: Path) -> dict[str, str]:
    """The SHA-256 of each regular file, by its path in `folder`."""
    sums = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256")
            sums[str(path.relative_to(folder))] = digest.hexdigest()
    return sums


def files(source: Path, left_out: Sequence[str] = ()) -> Iterator[Path]:
    """The files at or under `source`, less bytecode and whatever has a name in `left_out`."""
    if any(fnmatch(source.name, pattern) for pattern in ("__pycache__", *left_out)):
        return
    if source.is_file():
        yield source
    elif source.is_dir():
        for child in sorted(source.iterdir()):
            if not (child.is_symlink() and child.is_dir()):  # it may lead round in a circle
                yield from files(child, left_out)


def copy(source: Path, target: Path, left_out: Sequence[str] = ()) -> None:
    """Copy `files(source)`. A link becomes its file, and what is there already stays."""
    for file in files(source, left_out):
        new = target / file.relative_to(source)
        if not new.exists():
            new.parent.mkdir(parents=True, exist_ok=True)
            _clone(file.resolve(), new)


def copy_libraries(libraries: Iterable[Path], target: Path) -> None:
    """Into one folder, where the first of a name wins. Links stay: a real name tells a release."""
    for library in libraries:
        real, new = library.resolve(), target / library.name
        if not new.exists():
            copy(real, target / real.name)
            if real.name != library.name:
                new.symlink_to(real.name)


def _clone(file: Path, new: Path) -> None:
    # The cache's files never change, so a part can share them and take no room.
    if file.is_relative_to(cache.root().resolve()) and file.stat().st_mode & 0o004:
        try:
            os.link(file, new)
        except OSError:
            pass
        else:
            return
    shutil.copyfile(file, new)
    new.chmod(0o755 if os.access(file, os.X_OK) else 0o644)


def _link_twins(folder: Path, sums: dict[str, str]) -> None:
    """A wheel can't hold links, so it has each library up to three times over."""
    first: dict[str, Path] = {}
    for name, digest in sums.items():
        path = folder / name
        if ".so" in path.name and first.setdefault(digest, path) != path:
            path.unlink()
            _clone(first[digest].resolve(), path)


def _links(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_symlink())
