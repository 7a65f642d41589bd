"""What the cache holds, by the names that users know."""

from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from zelit.errors import ZelitError, unknown
from zelit.stacks import cache, catalogue, prefixes

_LOADER = "loader-"
_SHARED = {
    "reference": (("reference/device", "reference/opencl"), "with its OpenCL CPU runtime"),
    "pythons": (("pythons/*",), "for bundles, and stacks with no dpctl for this Python"),
    "parts": (("parts/*",), "of bundles, which share most files with the above"),
}


@dataclass(frozen=True)
class Item:
    name: str
    size: int  # in bytes; 0 if it isn't installed
    note: str


def items() -> list[Item]:
    notes = {release: _describe(release) for release in _releases("stacks", catalogue.RELEASES)}
    for name in prefixes.names():
        prefix = prefixes.describe(name)
        notes[name] = f"release {prefix.release} in {prefix.root}"
    for release in _releases("loaders", catalogue.LOADERS):
        notes[_LOADER + release] = "default" if release == catalogue.LOADERS[-1] else ""
    notes |= {name: note for name, (_, note) in _SHARED.items()}
    return [Item(name, sum(map(cache.size, _entries(name))), note) for name, note in notes.items()]


def find(name: str) -> Item:
    by_name = {item.name: item for item in items()}
    if name not in by_name:
        raise unknown("stack", name, by_name)
    if not by_name[name].size and name not in prefixes.names():
        raise ZelitError(f"{name} is not installed")
    return by_name[name]


def remove(name: str) -> None:
    for entry in _entries(name):
        cache.remove(entry)
    if name in prefixes.names():
        prefixes.forget(name)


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
    default = ", default" if release == catalogue.RELEASES[-1] else ""
    return f"dpctl {catalogue.series(release).dpctl}{default}"
