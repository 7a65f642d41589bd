"""The releases that zelit knows how to install: see catalogue.toml."""

import re
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from zelit.errors import ZelitError
from zelit.files import read_toml

_CATALOGUE = read_toml(Path(__file__).with_name("catalogue.toml"), version=1)

RELEASES: list[str] = _CATALOGUE["releases"]
LOADERS: list[str] = _CATALOGUE["loaders"]
COMPILER: str = _CATALOGUE["compiler"]
NUMBA_DPEX_RELEASE: str = _CATALOGUE["numba-dpex"]["release"]
NUMBA_DPEX_PACKAGES: list[str] = _CATALOGUE["numba-dpex"]["packages"]


@dataclass(frozen=True)
class Series:
    """What goes with a minor series. For one newer than the catalogue, the resolver chooses."""

    dpctl: str | None = None
    python: str | None = None
    numpy: str = ""
    headers: str | None = None
    compiler: str | None = None

    @property
    def requirements(self) -> list[str]:
        return [f"dpctl=={self.dpctl}" if self.dpctl else "dpctl", f"numpy{self.numpy}"]


def is_number(name: str) -> bool:
    return re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+", name) is not None


def series_name(release: str) -> str:
    return release.rpartition(".")[0]


def series(release: str) -> Series:
    if Version(release) < Version(RELEASES[0]):
        raise ZelitError(f"release {release} is too old: the oldest that works is {RELEASES[0]}")
    return Series(**_CATALOGUE["series"].get(series_name(release), {}))
