"""The candidates between the good end and the bad one."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from zelit.errors import ZelitError, did_you_mean
from zelit.files import expand
from zelit.stacks import catalogue

NAMES = ("stack", "loader", "driver", "library")  # each is the option that selects a candidate
BUILDS = ("driver", "library")  # whose candidates are paths
STOCK = "stock"  # as a library: the one that the stack came with

_CATALOGUED = {"stack": catalogue.RELEASES, "loader": catalogue.LOADERS}


@dataclass(frozen=True)
class Axis:
    name: str
    candidates: list[str]  # from the good end to the bad one
    seeks_fix: bool  # the bad end is the older

    @classmethod
    def between(cls, name: str, good: str, bad: str, among: Sequence[str] = ()) -> "Axis":
        """`among` is oldest first. Without it: the catalogue, or the builds' neighbours."""
        if name in BUILDS:
            good, bad, *among = (str(expand(each)) for each in (good, bad, *among))
        if good == bad:
            raise ZelitError(f"--good and --bad are both {good}")
        ordered = list(dict.fromkeys(among)) or _in_order(name, good, bad)
        for end in (good, bad):
            if end not in ordered:
                raise ZelitError(
                    f"--among must name {end} too, so that it has a place in the order"
                )
        start, stop = ordered.index(good), ordered.index(bad)
        span = ordered[min(start, stop) : max(start, stop) + 1]
        return cls(name, span if start < stop else span[::-1], seeks_fix=stop < start)


def _in_order(name: str, good: str, bad: str) -> list[str]:
    if name == "library" and STOCK in (good, bad):
        return [STOCK, bad if good == STOCK else good]
    if name in BUILDS:
        return _neighbours(Path(good), Path(bad))
    for end in (good, bad):
        if not catalogue.is_number(end):
            hint = " For a build, add --axis driver or library." if Path(end).exists() else ""
            raise ZelitError(
                f"{end} is no release number. {did_you_mean(end, _CATALOGUED[name])}"
                f"Its place among the {name}s is unknown: "
                f"list them, oldest first, with --among.{hint}"
            )
    return sorted({*_CATALOGUED[name], good, bad}, key=Version)


def _neighbours(good: Path, bad: Path) -> list[str]:
    """The paths that differ from the ends in the same one name. Numbers sort as numbers.

    So builds/101/lib/a.so and builds/140/lib/a.so have builds/*/lib/a.so between them.
    """
    for end in (good, bad):
        if not end.exists():
            raise ZelitError(f"{end}: no such file or folder")
    pairs = list(zip(good.parts, bad.parts, strict=False))
    differing = [place for place, (one, other) in enumerate(pairs) if one != other]
    if len(good.parts) != len(bad.parts) or len(differing) != 1 or good.is_dir() != bad.is_dir():
        raise ZelitError(
            f"{good} and {bad} are not side by side: list the builds, oldest first, with --among"
        )
    top, rest = Path(*good.parts[: differing[0]]), good.parts[differing[0] + 1 :]
    try:
        places = [entry.joinpath(*rest) for entry in top.iterdir()]
    except OSError as error:
        raise ZelitError(f"{top}: {error.strerror}") from error
    is_alike = os.path.isdir if good.is_dir() else os.path.isfile
    return sorted(map(str, {*filter(is_alike, places), good, bad}), key=_naturally)


def _naturally(name: str) -> list[int | str]:
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", name))]
