"""The oldest glibc that binaries run on, from the symbol versions that they ask for."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from packaging.version import Version

from zelit.errors import ZelitError
from zelit.install import programs

_FIRST = "2.2.5"  # on x86-64
_UNNUMBERED = {"ABI_DT_RELR": "2.36", "ABI_GNU2_TLS": "2.42", "ABI_DT_X86_64_PLT": "2.42"}


def newest(versions: Iterable[str]) -> str:
    return max([_FIRST, *versions], key=Version)


def needed_by(files: Iterable[Path], scratch: Path) -> str:
    binaries = [file for file in files if _is_elf(file)]
    if not binaries:
        return _FIRST
    if not shutil.which("readelf"):
        raise ZelitError(
            "readelf is missing, and zelit finds a bundle's oldest glibc with it. "
            "Install binutils (`apt install binutils`, `dnf install binutils`)."
        )
    command: list[str | Path] = ["env", "LC_ALL=C", "readelf", "--version-info", *binaries]
    listing = programs.run(command, "read the binaries' symbol versions", scratch=scratch)
    names = set(re.findall(r"Name: GLIBC_(\S+)\s+Flags: none", listing))
    return newest(name if name[0].isdigit() else _UNNUMBERED.get(name, _FIRST) for name in names)


def _is_elf(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(4) == b"\x7fELF"
