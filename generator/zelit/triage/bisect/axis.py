"""The candidates between the good end and the bad one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from zelit.errors import ZelitError, did_you_mean
from zelit.files import expand
from zelit.stacks import catalogue

NAMES = ("stack", "loader", "driver")  # each is also the option that selects a candidate

_CATALOGUED = {"stack": catalogue.RELEASES, "loader": catalogue.LOADERS}


@dataclass(frozen=True)
class Axis:
    name: str
    candidates: list[str]  # from the good end to the bad one
    seeks_fix: bool  # the bad end is the older

    @classmethod
    def between(cls, name: str, good: str, bad: str, among: Sequence[str] = ()) -> "Axis":
        """`among` is oldest first. Without it: the catalogue, or the drivers' neighbours."""
        if name == "driver":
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
    if name == "driver":
        return _neighbours(Path(good), Path(bad))
    for end in (good, bad):
        if not catalogue.is_number(end):
            hint = " For a driver's folder, add --axis driver." if Path(end).exists() else ""
            raise ZelitError(
                f"{end} is no release number. {did_you_mean(end, _CATALOGUED[name])}"
                f"Its place among the {name}s is unknown: "
                f"list them, oldest first, with --among.{hint}"
            )
    return sorted({*_CATALOGUED[name], good, bad}, key=Version)


def _neighbours(good: Path, bad: Path) -> list[str]:
    """The folders, or else the files, beside the two ends. Numbers in names sort as numbers."""
    for end in (good, bad):
        if not end.exists():
            raise ZelitError(f"{end}: no such file or folder")
    if good.parent != bad.parent or good.is_dir() != bad.is_dir():
        raise ZelitError(
            f"{good} and {bad} are not side by side: list the drivers, oldest first, with --among"
        )
    try:
        beside = {path for path in good.parent.iterdir() if path.is_dir() == good.is_dir()}
    except OSError as error:
        raise ZelitError(f"{good.parent}: {error.strerror}") from error
    return sorted(map(str, beside | {good, bad}), key=_naturally)


def _naturally(name: str) -> list[int | str]:
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", name))]
