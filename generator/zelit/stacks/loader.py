"""The Level Zero loader."""

from pathlib import Path

from zelit.errors import unknown
from zelit.install import cache, conda
from zelit.stacks import catalogue

SYSTEM = "system"


def check_name(name: str) -> None:
    if name != SYSTEM and not catalogue.is_number(name):
        raise unknown("loader", name, [*catalogue.LOADERS, SYSTEM])


def install(name: str) -> Path | None:
    """The folder with that release's libraries, or None for the system's loader."""
    if name == SYSTEM:
        return None
    what = f"Level Zero loader {name}"

    def make(folder: Path) -> None:
        conda.install(folder, [f"level-zero=={name}"], what)
        unversioned = folder / "lib/libze_loader.so"  # v2 of 2025.2 opens it by this name
        if not unversioned.exists():
            unversioned.symlink_to("libze_loader.so.1")

    return cache.ensure(f"loaders/{name}", [], make, f"installing {what}") / "lib"
