"""`zelit kernels`. Only the test marked `dpex` has the real compiler."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from zelit.cases.kernels import compile_kernels
from zelit.cases.spirv import repair
from zelit.cli import kernels as cli
from zelit.errors import ZelitError

PYTHON = Path(sys.executable)


def zelit_kernels(*arguments):
    return CliRunner().invoke(cli.command, arguments, catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def outdated(tmp_path, monkeypatch, capture):
    """A folder with a missing, a changed and a stale kernel, and a compiler that replays."""
    sources, folder = tmp_path / "templates" / "kernels", tmp_path / "suites" / "kernels"
    sources.mkdir(parents=True)
    (sources / "compile.py").write_text(
        "import shutil, sys\n"
        "for name in 'new', 'edited':\n"
        f"    shutil.copy({str(capture)!r}, f'{{sys.argv[1]}}/{{name}}-float32-2d.spv')\n"
    )
    folder.mkdir(parents=True)
    for name in "edited-float32-2d.spv", "gone-float32-2d.spv", "notes.txt":
        (folder / name).write_bytes(b"old")
    environment = SimpleNamespace(python=PYTHON, variables=os.environ)
    monkeypatch.setattr(cli, "numba_dpex_environment", lambda: environment)
    monkeypatch.setattr(cli, "TEMPLATES", sources.parent)
    monkeypatch.setattr(cli, "SUITES", folder.parent)
    return folder


def test_check_lists_what_differs_and_writes_nothing(outdated):
    before = contents(outdated)
    result = zelit_kernels("--check")
    assert result.exit_code == 1
    assert result.output.splitlines()[:-1] == [
        f"changed: {outdated / 'edited-float32-2d.spv'}",
        f"stale: {outdated / 'gone-float32-2d.spv'}",
        f"missing: {outdated / 'new-float32-2d.spv'}",
    ]
    assert contents(outdated) == before


def test_writing_repairs_and_removes_only_stale_spirv(outdated, capture):
    assert zelit_kernels().exit_code == 0
    assert contents(outdated) == {
        "edited-float32-2d.spv": repair(capture.read_bytes(), "edited", 2),
        "new-float32-2d.spv": repair(capture.read_bytes(), "new", 2),
        "notes.txt": b"old",
    }
    assert zelit_kernels("--check").exit_code == 0


@pytest.mark.parametrize(
    ("program", "message"),
    [("raise SystemExit('no such type')", "status 1:\nno such type"), ("", "compiled no kernel")],
)
def test_a_failed_compilation_removes_nothing(outdated, program, message):
    before = contents(outdated)
    (cli.TEMPLATES / "kernels" / "compile.py").write_text(program)
    with pytest.raises(ZelitError, match=message):
        zelit_kernels()
    assert contents(outdated) == before


def test_a_missing_interpreter_is_named(tmp_path):
    with pytest.raises(ZelitError, match=r"can't start .*absent"):
        compile_kernels(tmp_path, tmp_path / "absent", {})


def test_numba_settings_do_not_reach_the_compiler(tmp_path):
    (tmp_path / "compile.py").write_text(
        "import os\nraise SystemExit(f\"saw {os.getenv('NUMBA_OPT')} and {os.getenv('OTHER')}\")"
    )
    with pytest.raises(ZelitError, match="saw None and kept"):
        compile_kernels(tmp_path, PYTHON, {**os.environ, "NUMBA_OPT": "0", "OTHER": "kept"})


@pytest.mark.dpex
def test_the_committed_spirv_is_what_numba_dpex_compiles():
    result = zelit_kernels("--check")
    assert result.exit_code == 0, result.output
