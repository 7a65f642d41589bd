"""The generated suite: rendering all of it, and bringing a folder up to date with that."""

import ast
import gc
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zelit.cases import family, raw_counts
from zelit.cases.family import Variant
from zelit.cases.rendering import Renderer
from zelit.errors import ZelitError, did_you_mean
from zelit.files import read_text, write_atomically
from zelit.profiles.profile import Profile, load_all
from zelit.program.step import Step
from zelit.resources import SUITES, TEMPLATES

_RARELY = 100_000  # allocations between two collections

_HEADER = re.compile(r"""# Generated from (?:(?P<own>'.*'|".*"), )?.*\n# CASE: (?P<id>.*)\n""")
_LIT_CONFIGURATION = """\
# ruff: noqa: F821 (lit provides `config` and `lit_config`)
from pathlib import Path

try:
    from zelit.runner import configure
except ImportError:
    lit_config.fatal("this lit can't import zelit: use the lit installed with it, or `zelit run`")

configure(config, lit_config, Path(__file__).parent)
"""


@dataclass(frozen=True)
class Changes:
    write: dict[Path, str]
    remove: list[Path]
    total: int

    def apply(self) -> None:
        for path, text in self.write.items():
            write_atomically(path, text)
        for path in self.remove:
            path.unlink()
            for folder in path.parents:
                if any(folder.iterdir()):
                    break
                folder.rmdir()


def changes(output: Path, own: Sequence[Path], profiles: Sequence[Profile]) -> Changes:
    """What it takes to make `output` current, with the user's `own` folders of families too."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_RARELY)  # Jinja's trees are many small objects, and few are garbage
    try:
        cases = _render(output, own, profiles)
    finally:
        gc.set_threshold(*thresholds)
    write = {}
    for case_id, text in cases.items():
        path = output / case_id
        if path.exists() and not _is_generated(path, case_id):
            raise ZelitError(f"{path} is in the way: zelit didn't generate it, so move it first")
        if not path.exists() or path.read_bytes() != text.encode():
            write[path] = text
    if output.resolve() != SUITES and not (output / "lit.cfg.py").exists():
        write[output / "lit.cfg.py"] = _LIT_CONFIGURATION

    # The cases of a folder of the user's are stale only when that folder is rendered too.
    origins = [_origin(folder, output) for folder in (TEMPLATES, *own)]
    found = {path.relative_to(output).as_posix(): path for path in sorted(output.rglob("*.py"))}
    remove = [
        path
        for case_id, path in found.items()
        if case_id not in cases and any(_is_generated(path, case_id, each) for each in origins)
    ]
    return Changes(write, remove, len(cases))


def program(case_id: str) -> tuple[Step, ...]:
    """The steps of a built-in case."""
    variants = {variant.id: variant for variant in family.variants(TEMPLATES)}
    if case_id not in variants:
        hint = did_you_mean(case_id, variants)
        raise ZelitError(f"there is no built-in case {case_id}. {hint}".strip())
    return _renderer(TEMPLATES, []).steps(variants[case_id])


def program_of(case: Path, output: Path) -> tuple[Step, ...]:
    """The steps of a case in the suite `output`, if it is as a template of steps wrote it."""
    text = "\n".join(map(str.rstrip, read_text(case).strip().splitlines()))
    header = _HEADER.match(text)
    if not header:
        return ()
    folder = output / ast.literal_eval(header["own"]) if header["own"] else TEMPLATES
    for variant in family.variants(folder):
        if variant.id == header["id"]:
            renderer = _renderer(folder, load_all(output))
            written = renderer.render(variant, _header(variant, folder, output))
            return renderer.steps(variant) if written.split() == text.split() else ()
    return ()


def programs() -> dict[str, tuple[Step, ...]]:
    """The steps of every built-in case, by its id."""
    renderer = _renderer(TEMPLATES, [])
    return {variant.id: renderer.steps(variant) for variant in family.variants(TEMPLATES)}


def _renderer(folder: Path, profiles: Sequence[Profile]) -> Renderer:
    shared = {"raw_counts": lambda program: raw_counts.blocks(program, profiles)}
    return Renderer([folder, TEMPLATES], shared)


def _render(output: Path, own: Sequence[Path], profiles: Sequence[Profile]) -> dict[str, str]:
    """Every case's text, by id. A case of the user's takes the place of a built-in one."""
    chosen: dict[str, tuple[Path, Variant]] = {}
    for folder in (TEMPLATES, *own):
        variants = list(family.variants(folder))
        if not variants:
            raise ZelitError(f"{folder} holds no family: none of its folders has a family.toml")
        for variant in variants:
            if variant.id in chosen and (chosen[variant.id][0] != TEMPLATES or folder == TEMPLATES):
                template = folder / variant.template
                raise ZelitError(f"{template}: there is a case {variant.id} already")
            chosen[variant.id] = folder, variant
    renderers = {folder: _renderer(folder, profiles) for folder in (TEMPLATES, *own)}
    return {
        case_id: renderers[folder].render(variant, _header(variant, folder, output))
        for case_id, (folder, variant) in chosen.items()
    }


def _origin(folder: Path, output: Path) -> str:
    """How the header starts. Two folders of the user's may have one name, so it has the path."""
    if folder == TEMPLATES:
        return "# Generated from templates/"
    return f"# Generated from {os.path.relpath(folder.resolve(), output.resolve())!a}, "


def _header(variant: Variant, folder: Path, output: Path) -> str:
    command = "zelit generate" if folder == TEMPLATES else "zelit generate --templates"
    params = " ".join(f"{axis}={value}" for axis, value in variant.params.items())
    return (
        f"{_origin(folder, output)}{variant.template}; edit that, then run `{command}`.\n"
        f"# CASE: {variant.id}\n"
        f"# PARAMS: {params}\n"
    )


def _is_generated(path: Path, case_id: str, origin: str = "# Generated from ") -> bool:
    """A copy that someone made to work on has the header too, but lies at another path."""
    if not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first, second = file.readline(1000), file.readline(1000)
    return first.startswith(origin) and second.rstrip() == f"# CASE: {case_id}"
