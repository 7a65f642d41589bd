"""Installing wheels with uv.

tools/run imports this module before anything is installed, so it needs the standard library alone.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from zelit.install import programs


def make_venv(folder: Path, python: Path, *, uv: Path | None = None) -> None:
    arguments = ["venv", "--relocatable", "--allow-existing", "--python", str(python), str(folder)]
    _uv(uv, arguments, "make a Python environment", folder)


def install(folder: Path, arguments: Sequence[str], what: str, *, uv: Path | None = None) -> None:
    """Install into the environment `folder`; `arguments` are those of `uv pip install`."""
    # Without bytecode every case would pay for compiling numpy again on a read-only cache.
    command = ["pip", "install", "--compile-bytecode", "--python", str(folder / "bin/python")]
    _uv(uv, [*command, *arguments], f"install {what}", folder)


def _uv(uv: Path | None, arguments: Sequence[str], purpose: str, folder: Path) -> None:
    if uv is None:
        from uv import find_uv_bin

        uv = Path(os.fsdecode(find_uv_bin()))
    # With no cache of uv's, removing an entry of ours really frees its space.
    programs.run([uv, "--no-cache", "--color=never", *arguments], purpose, scratch=folder)
