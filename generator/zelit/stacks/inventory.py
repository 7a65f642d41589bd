"""What the cache holds, by the names that users know."""

from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from zelit.devices import host
from zelit.devices.driver import Driver
from zelit.errors import ZelitError, unknown
from zelit.install import cache
from zelit.stacks import catalogue, contents, prefixes
from zelit.stacks.selection import Selection

_LOADER = "loader-"


@dataclass(frozen=True)
class Item:
    name: str
    size: int  # in bytes; 0 if it isn't installed
    note: str


def items() -> list[Item]:
    """They add up to the whole cache. A file that two of them share counts for the first."""
    counted: set[tuple[int, int]] = set()
    found = [
        Item(name, sum(cache.size(folder, counted) for folder in _folders(name)), note)
        for name, note in _notes().items()
    ]
    rest = cache.size(cache.root(), counted)
    return [*found, Item(contents.OTHER, rest, "the names of added stacks, and anything else")]


def installed() -> list[str]:
    names = [*_stack_notes(), *contents.KINDS]
    return [name for name in dict.fromkeys(names) if _folders(name) or name in prefixes.names()]


def check_removable(name: str) -> None:
    if name in (*installed(), contents.OTHER):
        return
    if name not in (notes := _notes()):
        raise unknown("stack", name, notes)
    raise ZelitError(f"{name} is not installed")


def remove(name: str) -> tuple[int, list[Path]]:
    """The size of what was removed, and the folders that stay because they are in use."""
    counted: set[tuple[int, int]] = set()
    sizes = {folder: cache.size(folder, counted) for folder in _folders(name)}
    kept = [folder for folder in sizes if not contents.remove(folder)]
    if name in prefixes.names() and not kept:
        prefixes.forget(name)
    return sum(size for folder, size in sizes.items() if folder not in kept), kept


def _notes() -> dict[str, str]:
    notes = _stack_notes()
    return notes | {name: _describe_kind(name) for name in contents.KINDS if name not in notes}


def _stack_notes() -> dict[str, str]:
    notes = {release: _describe(release) for release in _releases("stacks", catalogue.RELEASES)}
    notes |= {name: _describe_added(name) for name in prefixes.names()}
    for release in _releases("loaders", catalogue.LOADERS):
        notes[_LOADER + release] = "default" if release == Selection.loader else ""
    return notes


def _folders(name: str) -> list[Path]:
    # A stack may have been added under a name that zelit took later.
    if name in contents.KINDS and name not in prefixes.names():
        return contents.KINDS[name].find()
    if name.startswith(_LOADER):
        return cache.entries(f"loaders/{name.removeprefix(_LOADER)}")
    return [*cache.entries(f"stacks/{name}"), *cache.entries(f"bridges/{name}")]


def _describe_kind(name: str) -> str:
    note = contents.KINDS[name].note
    if name not in (contents.DEBIAN_DRIVER, contents.PACKAGED_DRIVERS):
        return note
    libraries = (file for entry in _folders(name) for file in entry.glob(f"lib/{host.DRIVER}"))
    releases = sorted({Driver(file.resolve()).release for file in libraries if file.is_file()})
    return f"{note}: {', '.join(releases)}" if releases else note


def _releases(kind: str, catalogued: list[str]) -> list[str]:
    """The catalogue's, and any other that was installed by its number."""
    installed = (entry.name.rpartition("-")[0] for entry in cache.entries(f"{kind}/*"))
    return sorted({*catalogued, *filter(catalogue.is_number, installed)}, key=Version)


def _describe(release: str) -> str:
    if release not in catalogue.RELEASES:
        return "not in the catalogue"
    default = ", default" if release == Selection.stack else ""
    return f"dpctl {catalogue.series(release).dpctl or 'as the resolver chooses'}{default}"


def _describe_added(name: str) -> str:
    try:
        prefix = prefixes.describe(name)
    except ZelitError as error:  # it must still be listed, so that it can be removed
        return f"damaged: {error}"
    return f"release {prefix.release} in {prefix.root}"
