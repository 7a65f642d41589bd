"""Finding the cases under some paths, and the faults that each is tagged for."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from zelit.cases import lint
from zelit.cases.source import SMOKE, Source
from zelit.errors import ZelitError
from zelit.files import read_text


class Case(NamedTuple):
    id: str
    path: Path
    catches: tuple[str, ...]
    is_smoke: bool
    is_selected: bool  # else it is only in the same suite as one that is
    params: tuple[tuple[str, str], ...] = ()

    @property
    def suite(self) -> Path:
        return self.path.parents[self.id.count("/")]

    @property
    def family(self) -> str:
        return self.id.partition("/")[0] if "/" in self.id else "."


def find(paths: Sequence[Path]) -> list[Case]:
    """Every case of the suites that hold `paths`."""
    paths = [path.resolve() for path in paths]
    suites = dict.fromkeys(map(_suite, paths))
    cases = [case for suite in suites for case in _cases(suite, paths)]
    for path in paths:
        if not any(case.path.is_relative_to(path) for case in cases):
            raise ZelitError(f"{path} holds no case")
    by_id: dict[str, Case] = {}
    for case in cases:
        if case.is_selected and (twin := by_id.setdefault(case.id, case)) != case:
            raise ZelitError(f"{twin.path} and {case.path} have one id: test one suite at a time")
    return cases


def _suite(path: Path) -> Path:
    for folder in (path, *path.parents):
        if (folder / "lit.cfg.py").is_file():
            # A checkout's configuration is at its top, beside its suites.
            return folder / "suites" if (folder / "suites").is_dir() else folder
    raise ZelitError(f"{path} is in no suite: there is no lit.cfg.py in or above it")


def _cases(suite: Path, paths: Sequence[Path]) -> Iterator[Case]:
    for file in sorted(suite.rglob("*.py")):
        if file.name.startswith((".", "lit.")) or not file.is_file():
            continue
        is_selected = any(file.is_relative_to(path) for path in paths)
        source = Source(read_text(file))
        for line, cause in lint.tagging(source) if is_selected else ():
            raise ZelitError(f"{file}:{line}: {cause}")
        case_id = file.relative_to(suite).as_posix()
        catches, params = tuple(source.catches), tuple(source.params.items())
        yield Case(case_id, file, catches, SMOKE in source.tags, is_selected, params)
