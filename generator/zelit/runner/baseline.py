"""Baselines: the known failures, in commented TOML files layered from general to specific."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lit.BooleanExpression import BooleanExpression
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from zelit.devices import device
from zelit.devices.backend import DRIVER_MAKERS, INTEL
from zelit.errors import ZelitError, unknown
from zelit.files import check_keys, read_text, read_toml
from zelit.resources import SUITES
from zelit.stacks import features
from zelit.trace import findings

FORMAT = 1

_SCOPE = dict.fromkeys(("releases", "adapter", "device", "driver", "driver_versions"), str)
_ENTRY = {"cases": list, "signature": list, "reason": str}
_OPTIONAL = {"finding": str, "example": str}
_TABLES = ("failure", "fixed")


@dataclass(frozen=True)
class Entry:
    cases: list[str]
    signature: list[str]
    reason: str
    origin: str
    fixed: bool  # takes back what a more general layer expects
    finding: str | None = None  # the fault's name, by which summaries and reports call it
    example: str | None = None  # the one of its cases that shows the finding best

    def __str__(self) -> str:
        return f"{f'{self.finding}: ' if self.finding else ''}{self.reason} ({self.origin})"


@dataclass(frozen=True)
class Expectation:
    """What one case is known to do wrong."""

    entries: dict[str, Entry]  # by the part of a signature that it expects

    def excuses(self, part: str) -> bool:
        return any(matches(pattern, part) for pattern in self.entries)

    def unmet(self, signature: Sequence[str]) -> list[str]:
        return [p for p in self.entries if not any(matches(p, part) for part in signature)]

    def findings(self, signature: Sequence[str]) -> dict[str, str]:
        """The name of the known fault behind each part of a signature that has one."""
        return {
            part: entry.finding
            for part in signature
            for pattern, entry in self.entries.items()
            if entry.finding and matches(pattern, part)
        }

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.entries.values())))


class Baseline:
    def __init__(
        self, suites: Path, release: str, adapter: str, present: set[str], driver_version: str = ""
    ) -> None:
        """The layers of ours and of `suites` that apply to this set-up."""
        folders = dict.fromkeys(folder.resolve() / "baselines" for folder in (SUITES, suites))
        layers = [read(path) for folder in folders for path in sorted(folder.rglob("*.toml"))]
        # A trace with no values can't show these, which is not the same as their being mended.
        self._unseen = () if features.TRACE_VALUES in present else findings.BY_IDENTITY
        maker = device.backend_with(present).driver_maker
        self._entries = [
            entry
            for scope, entries in sorted(layers, key=lambda layer: _specificity(layer[0]))
            if SpecifierSet(scope.get("releases", "")).contains(release)
            and scope.get("adapter", adapter) == adapter
            and BooleanExpression.evaluate(scope.get("device", "true"), present)
            and scope.get("driver", maker) == maker
            and _has_version(scope.get("driver_versions"), driver_version)
            for entry in entries
        ]

    def expectation(self, case_id: str) -> Expectation:
        entries: dict[str, Entry] = {}
        for entry in self._entries:
            if any(matches(pattern, case_id) for pattern in entry.cases):
                for part in entry.signature:
                    if entry.fixed:
                        entries.pop(part, None)
                    elif not part.startswith(self._unseen):
                        entries[part] = entry
        return Expectation(entries)


def matches(pattern: str, text: str) -> bool:
    """`*` is the one wildcard: signatures are full of brackets."""
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text) is not None


def read(path: Path) -> tuple[dict[str, str], list[Entry]]:
    """A layer: where it applies, and its entries in the order of the file."""
    table = read_toml(path, version=FORMAT)
    check_keys(table, str(path), {}, {**_SCOPE, **dict.fromkeys(_TABLES, list)})
    scope = {key: table[key] for key in _SCOPE if key in table}
    _check_scope(scope, path)
    lines = read_text(path).split("\n")
    entries = [entry for name in _TABLES for entry in _entries(table, name, path, lines)]
    return scope, [entry for _, entry in sorted(entries, key=lambda pair: pair[0])]


def _entries(
    table: dict[str, Any], name: str, path: Path, lines: Iterable[str]
) -> Iterator[tuple[int, Entry]]:
    starts = (n for n, line in enumerate(lines, 1) if re.match(rf"\s*\[\[\s*{name}\s*]]", line))
    for fields in table.get(name, []):
        line = next(starts, 1)
        check_keys(fields, f"{path}:{line}", _ENTRY, _OPTIONAL)
        reason = " ".join(fields["reason"].split())
        if not reason:
            raise ZelitError(f"{path}:{line}: every entry needs a reason")
        for key in ("cases", "signature"):
            if not fields[key] or not all(isinstance(item, str) for item in fields[key]):
                raise ZelitError(f"{path}:{line}: `{key}` must list one string or more")
        if any(not part.strip("* ") for part in fields["signature"]):
            raise ZelitError(f"{path}:{line}: a signature of `*` would excuse any failure")
        origin = f"{path.name}:{line}"
        optional = {key: fields[key] for key in _OPTIONAL if key in fields}
        entry = Entry(
            fields["cases"], fields["signature"], reason, origin, name == "fixed", **optional
        )
        _check_finding(entry, f"{path}:{line}")
        yield line, entry


def _check_finding(entry: Entry, where: str) -> None:
    if entry.finding is not None and not re.fullmatch(r"\w[\w.-]*", entry.finding):
        raise ZelitError(f'{where}: write `finding` as one word, like "host-transfer-leaks"')
    if entry.example is None:
        return
    if not entry.finding:
        raise ZelitError(f"{where}: `example` names the case of a finding, so it needs `finding`")
    if not any(matches(pattern, entry.example) for pattern in entry.cases):
        raise ZelitError(f"{where}: the `example` {entry.example} is not among the entry's `cases`")


def _has_version(wanted: str | None, reported: str) -> bool:
    """Intel's driver may add a hotfix to its version, as in 1.15.39122+14."""
    number = re.match(r"\d+(\.\d+)*", reported)
    return not wanted or bool(number and SpecifierSet(wanted).contains(number[0]))


def _check_scope(scope: dict[str, str], path: Path) -> None:
    for key, example in (("releases", ">=2025.2, <2026.1"), ("driver_versions", "<=1.15.39122")):
        try:
            SpecifierSet(scope.get(key, ""))
        except InvalidSpecifier:
            raise ZelitError(f'{path}: write `{key}` like "{example}"') from None
    if scope.get("driver", INTEL) not in DRIVER_MAKERS:
        raise ZelitError(f"{path}: {unknown('driver', scope['driver'], DRIVER_MAKERS)}")
    if scope.get("adapter", "v1") not in ("v1", "v2"):
        raise ZelitError(f"{path}: {unknown('adapter', scope['adapter'], ('v1', 'v2'))}")
    try:
        BooleanExpression.evaluate(scope.get("device", "true"), set())
    except ValueError as error:
        raise ZelitError(f"{path}: `device`: {' '.join(str(error).split())}") from None
    for name in features.strangers(scope.get("device", ""), features.OBSERVED):
        raise ZelitError(f"{path}: `device`: {unknown('feature', name, features.OBSERVED)}")


def _specificity(scope: dict[str, str]) -> tuple[int, bool, int]:
    one_release = scope.get("releases", "").startswith("==")
    return len(scope), one_release, scope.get("device", "").count("&&")
