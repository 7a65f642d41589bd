"""Arguments that name cases: paths, or else ids and findings of the suite that comes with zelit."""

import difflib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from zelit import progress
from zelit.resources import SUITES
from zelit.runner import known

_CONFIGURATIONS = ("lit.cfg.py", "lit.cfg", "lit.site.cfg.py", "lit.site.cfg")
_NO_CASES = ("baselines", "kernels", "profiles", "__pycache__", "lit.cfg.py")


class CasePath(click.Path):
    """An installed zelit has no suites/ at hand. Both `accounting` and `suites/accounting` do."""

    def __init__(self) -> None:
        super().__init__(exists=True, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value and not os.path.lexists(value):
            shipped = _shipped(Path(value))
            if shipped and os.path.lexists(shipped):
                return shipped
            findings = known.findings()
            if finding := findings.get(str(value)):
                case = known.case_of(finding.name)
                if not (ctx and ctx.resilient_parsing):
                    progress.say(f"{finding.name} is shown by {finding.case}, {finding.where}")
                return case
            alike = difflib.get_close_matches(str(value), findings, 1, cutoff=0.8)
            near = alike[0] if alike else _nearest(Path(value))
            hint = f" Did you mean {near}?" if near else " Nor is it a finding that has a case."
            self.fail(f"Path {click.format_filename(value)!r} does not exist.{hint}", param, ctx)
        path = Path(os.fsdecode(super().convert(value, param, ctx)))
        # lit looks above a link, and not above what it leads to.
        found = next(filter(_is_in_a_suite, (path, path.resolve())), None)
        if found is None:
            self.fail(f"{path} is in no suite: no folder above it has a lit.cfg.py", param, ctx)
        return found

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem[str]]:
        found = _completions(incomplete)
        if incomplete:  # else they would bury the few families
            found += [name for name in known.findings() if name.startswith(incomplete)]
        if len(found) == 1 and found[0].endswith("/"):  # or the shell would add a space
            found += _completions(found[0])
        return [CompletionItem(each) for each in found] or [CompletionItem(incomplete, type="file")]


def _is_in_a_suite(path: Path) -> bool:
    tops = (path, *path.absolute().parents)
    return any(os.path.lexists(top / name) for top in tops for name in _CONFIGURATIONS)


def _shipped(path: Path) -> Path | None:
    if path.is_absolute() or ".." in path.parts:
        return None
    return SUITES.joinpath(*path.parts[path.parts[:1] == (SUITES.name,) :])


def _entries(folder: Path) -> Iterator[Path]:
    """What may be a case or hold one, in `folder` here and in our suite."""
    for place in filter(None, (folder, _shipped(folder))):
        try:
            names = sorted(entry.name for entry in place.iterdir())
        except OSError:
            continue
        for name in names:
            is_wanted = name.endswith(".py") or os.path.isdir(place / name)  # noqa: PTH112
            if is_wanted and not name.startswith(".") and name not in _NO_CASES:
                yield place / name


def _completions(incomplete: str) -> list[str]:
    folder, slash, start = incomplete.rpartition("/")
    return sorted(
        {
            f"{folder}{slash}{entry.name}{'/' if entry.is_dir() else ''}"
            for entry in _entries(Path(folder + slash))
            if entry.name.startswith(start)
        }
    )


def _nearest(path: Path) -> Path | str | None:
    """Each name in it is mended in turn. Failing that, it may be an id with a part missing."""
    mended = Path()
    for name in path.parts:
        places = filter(None, (mended / name, _shipped(mended / name)))
        if any(map(os.path.lexists, places)):
            mended /= name
        elif near := difflib.get_close_matches(name, [each.name for each in _entries(mended)], 1):
            mended /= near[0]
        else:
            ids = [str(file.relative_to(SUITES)) for file in sorted(SUITES.rglob("*.py"))]
            alike = [each for each in ids if Path(each).stem == path.stem]
            return next(iter(difflib.get_close_matches(str(path), alike, 1, cutoff=0)), None)
    return mended
