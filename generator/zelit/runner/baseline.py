"""Baselines: the known failures, in commented TOML files layered from general to specific."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from lit.BooleanExpression import BooleanExpression
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from zelit import stored
from zelit.devices import device
from zelit.devices.backend import DRIVER_MAKERS
from zelit.errors import ZelitError, unknown
from zelit.files import table_lines
from zelit.resources import SUITES
from zelit.runner.crash import Crash
from zelit.stacks import features
from zelit.trace import findings

FORMAT = 1
CRASH = "crash: "  # how that part of a signature starts


@dataclass(frozen=True)
class Scope:
    """Where a layer applies. What it leaves out doesn't matter."""

    releases: str | None = None
    adapter: str | None = None
    device: str | None = None  # an expression of features
    driver: str | None = None  # whose it is
    driver_versions: str | None = None

    @property
    def conditions(self) -> dict[str, str]:
        values = {each.name: getattr(self, each.name) for each in fields(Scope)}
        return {name: value for name, value in values.items() if value is not None}


@dataclass(frozen=True)
class _Layer(Scope):
    # The entries are converted one by one, so that an error can name the line.
    failure: list[Any] = field(default_factory=list)
    fixed: list[Any] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class _Written:
    cases: list[str]
    signature: list[str]
    reason: str
    finding: str | None = None  # the fault's name, by which summaries and reports call it
    example: str | None = None  # the one of its cases that shows the finding best
    # Patterns that tie a crash to its cause, so that another crash in the same place is news.
    crash_library: str | None = None
    crash_message: str | None = None


@dataclass(frozen=True, kw_only=True)
class Entry(_Written):
    origin: str
    fixed: bool  # takes back what a more general layer expects

    def covers(self, part: str, crash: Crash | None) -> bool:
        """Whether a part that its signature matches has the cause that the entry names."""
        if not part.startswith(CRASH):
            return True
        library, output = (crash.library or "", crash.output) if crash else ("", [])
        return matches(self.crash_library or "*", library) and (
            not self.crash_message or any(matches(f"*{self.crash_message}*", o) for o in output)
        )

    def __str__(self) -> str:
        return f"{f'{self.finding}: ' if self.finding else ''}{self.reason} ({self.origin})"


@dataclass(frozen=True)
class Expectation:
    """What one case is known to do wrong."""

    entries: dict[str, Entry]  # by the part of a signature that it expects

    def excuses(self, part: str, crash: Crash | None = None) -> bool:
        entries = self.entries.items()
        return any(matches(pattern, part) and e.covers(part, crash) for pattern, e in entries)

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
            if SpecifierSet(scope.releases or "").contains(release)
            and scope.adapter in (None, adapter)
            and BooleanExpression.evaluate(scope.device or "true", present)
            and scope.driver in (None, maker)
            and _has_version(scope.driver_versions, driver_version)
            for entry in entries
        ]

    @property
    def findings(self) -> set[str]:
        """The names of the known faults of this set-up."""
        # A later entry overrides an earlier one, as in `expectation`.
        parts = {(c, p): e for e in self._entries for c in e.cases for p in e.signature}
        return {entry.finding for entry in parts.values() if entry.finding and not entry.fixed}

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


def read(path: Path) -> tuple[Scope, list[Entry]]:
    """A layer: where it applies, and its entries in the order of the file."""
    layer = stored.from_toml(path, _Layer, version=FORMAT)
    scope = Scope(**layer.conditions)
    _check_scope(scope, path)
    entries = [*_entries(layer.failure, "failure", path), *_entries(layer.fixed, "fixed", path)]
    return scope, [entry for _, entry in sorted(entries, key=lambda pair: pair[0])]


def _entries(tables: list[Any], name: str, path: Path) -> Iterator[tuple[int, Entry]]:
    for line, table in zip(table_lines(path, name), tables, strict=False):
        where = f"{path}:{line}"
        written = stored.from_table(table, _Written, where)
        written = replace(written, reason=" ".join(written.reason.split()))
        if not written.reason:
            raise ZelitError(f"{where}: every entry needs a reason")
        for key in ("cases", "signature"):
            if not getattr(written, key):
                raise ZelitError(f"{where}: `{key}` must list one string or more")
        if any(not part.strip("* ") for part in written.signature):
            raise ZelitError(f"{where}: a signature of `*` would excuse any failure")
        is_tied = written.crash_library is not None or written.crash_message is not None
        if is_tied and not any(part.startswith(CRASH) for part in written.signature):
            raise ZelitError(
                f"{where}: `crash_library` and `crash_message` need a signature that starts "
                f"with `{CRASH}`"
            )
        entry = Entry(**asdict(written), origin=f"{path.name}:{line}", fixed=name == "fixed")
        _check_finding(entry, where)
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


def _check_scope(scope: Scope, path: Path) -> None:
    for key, example in (("releases", ">=2025.2, <2026.1"), ("driver_versions", "<=1.15.39122")):
        try:
            SpecifierSet(getattr(scope, key) or "")
        except InvalidSpecifier:
            raise ZelitError(f'{path}: write `{key}` like "{example}"') from None
    if scope.driver not in (None, *DRIVER_MAKERS):
        raise ZelitError(f"{path}: {unknown('driver', scope.driver, DRIVER_MAKERS)}")
    if scope.adapter not in (None, "v1", "v2"):
        raise ZelitError(f"{path}: {unknown('adapter', scope.adapter, ('v1', 'v2'))}")
    try:
        BooleanExpression.evaluate(scope.device or "true", set())
    except ValueError as error:
        raise ZelitError(f"{path}: `device`: {' '.join(str(error).split())}") from None
    for name in features.strangers(scope.device or "", features.OBSERVED):
        raise ZelitError(f"{path}: `device`: {unknown('feature', name, features.OBSERVED)}")


def _specificity(scope: Scope) -> tuple[int, bool, int]:
    one_release = (scope.releases or "").startswith("==")
    return len(scope.conditions), one_release, (scope.device or "").count("&&")
