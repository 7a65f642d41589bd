"""What the cache holds, by the names that users know."""

from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from zelit.errors import ZelitError, unknown
from zelit.install import cache
from zelit.stacks import catalogue, prefixes
from zelit.stacks.selection import Selection

_LOADER = "loader-"
_SHARED = {
    "reference": (("reference/device", "reference/opencl"), "with its OpenCL CPU runtime"),
    "pythons": (("pythons/*",), "for bundles, and stacks with no dpctl for this Python"),
    "pytest": (("pytest/*",), "for dpctl's own tests"),
    "parts": (("parts/*",), "of bundles, which share most files with the above"),
}


@dataclass(frozen=True)
class Item:
    name: str
    size: int  # in bytes; 0 if it isn't installed
    note: str


def items() -> list[Item]:
    return [_item(name, note) for name, note in _notes().items()]


def installed() -> list[str]:
    return [name for name in _notes() if _entries(name) or name in prefixes.names()]


def find(name: str) -> Item:
    notes = _notes()
    if name not in notes:
        raise unknown("stack", name, notes)
    if name not in installed():
        raise ZelitError(f"{name} is not installed")
    return _item(name, notes[name])


def remove(name: str) -> None:
    for entry in _entries(name):
        cache.remove(entry)
    if name in prefixes.names():
        prefixes.forget(name)


def _item(name: str, note: str) -> Item:
    return Item(name, sum(map(cache.size, _entries(name))), note)


def _notes() -> dict[str, str]:
    notes = {release: _describe(release) for release in _releases("stacks", catalogue.RELEASES)}
    notes |= {name: _describe_added(name) for name in prefixes.names()}
    for release in _releases("loaders", catalogue.LOADERS):
        notes[_LOADER + release] = "default" if release == Selection.loader else ""
    return notes | {name: note for name, (_, note) in _SHARED.items()}


def _entries(name: str) -> list[Path]:
    if name in _SHARED:
        kinds = _SHARED[name][0]
    elif name.startswith(_LOADER):
        kinds = (f"loaders/{name.removeprefix(_LOADER)}",)
    else:
        kinds = (f"stacks/{name}", f"bridges/{name}")
    return [entry for kind in kinds for entry in cache.entries(kind)]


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
