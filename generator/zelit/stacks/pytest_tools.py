"""What dpctl's own tests import and build with. No case needs it, so no stack holds it."""

from pathlib import Path

from zelit.install import bundled, cache, wheels
from zelit.stacks.stack import Stack

_PACKAGES = ("pytest", "setuptools", "cython")
_SITE_PACKAGES = "lib/python3.*/site-packages"


def install(stack: Stack) -> Path | None:
    """The folder to import them from, or None in a bundle and for a stack that has a pytest."""
    if bundled.manifest() or any(stack.python.parents[1].glob(f"{_SITE_PACKAGES}/pytest")):
        return None
    python = stack.python.resolve()

    def make(folder: Path) -> None:
        wheels.make_venv(folder, python)
        wheels.install(folder, _PACKAGES, "pytest")

    folder = cache.ensure("pytest/tools", [str(python), *_PACKAGES], make, "installing pytest")
    return next(folder.glob(_SITE_PACKAGES))
