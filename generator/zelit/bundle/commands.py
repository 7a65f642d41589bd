"""The launcher's part: the commands, the manifest, and the environment that joins the parts."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

import tomli_w

from zelit.bundle import part
from zelit.bundle.interpreter import Interpreter
from zelit.bundle.part import Part
from zelit.install import bundled

ENTRY = "launcher"
COMMAND = "bin/zelit"
SURVEY = "--survey"  # as its first argument, it prints what is installed where it runs

_PROGRAMS = {bundled.PROGRAM: "zelit", "filecheck": "filecheck", "lit": "lit"}


def make(manifest: bundled.Manifest, python: Interpreter, imported: Sequence[Part]) -> Part:
    launcher = Path(__file__).with_name("launcher.sh").read_text()
    launcher = launcher.replace("@GLIBC@", manifest.glibc).replace("@SURVEY@", SURVEY)
    scripts = {COMMAND: launcher.replace("@PARTS@", " ".join(manifest.parts.values()))}
    scripts |= {f"bin/{name}": _script(program) for name, program in _PROGRAMS.items()}
    description = tomli_w.dumps({"format": bundled.FORMAT, **asdict(manifest)})

    def fill(folder: Path) -> None:
        site = python.make_environment(folder)
        (site / "parts.pth").write_text("".join(f"../../../../{each.name}\n" for each in imported))
        (folder / bundled.MANIFEST).write_text(description)
        for name, text in scripts.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)

    return part.ensure(ENTRY, [description, *scripts.values()], fill, "the launcher")


def _script(program: str) -> str:
    """A console script with no absolute path. -I: the host's PYTHON variables aren't for it."""
    (start,) = metadata.distribution(program).entry_points.select(name=program)
    code = f"import sys, {start.module} as m; sys.argv[0] = {program!r}; sys.exit(m.{start.attr}())"
    return f'#!/bin/sh\nexec "${{0%/*}}/python" -I -u -c "{code}" "$@"\n'
