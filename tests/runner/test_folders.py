"""-o moves an earlier run aside, and nothing else."""

import errno
import shutil
from pathlib import Path

import pytest

from zelit.errors import ZelitError
from zelit.runner import folders

RECORD = Path(__file__).with_name("released") / "run.json"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "run/traces").mkdir(parents=True)
    shutil.copy(RECORD, tmp_path / "run")
    return tmp_path / "run"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_run_moves_aside_with_its_reports(run):
    (run / "junit.xml").touch()
    folders.vacate(run, "run.json")
    assert not run.exists()
    assert names(run.with_name("run.1")) == ["junit.xml", "run.json", "traces"]


@pytest.mark.parametrize("text", ["", "[]", '{"command": "make"}', '{"schema": 1}'])
def test_another_programs_run_json_is_no_run(run, text):
    (run / "run.json").write_text(text)
    with pytest.raises(ZelitError, match="is in use"):
        folders.vacate(run, "run.json")
    assert names(run.parent) == ["run"]


@pytest.mark.parametrize("source", ["main.cpp", "src/main.cpp", ".git/HEAD"])
def test_a_run_among_sources_stays(run, source):
    (run / source).parent.mkdir(exist_ok=True)
    (run / source).touch()
    with pytest.raises(ZelitError, match=f"but also {Path(source).parts[0]}"):
        folders.vacate(run, "run.json")
    assert (run / source).exists()


def test_on_a_mount_point_the_earlier_runs_move_inside(run, monkeypatch):
    def rename(path, target, plain=Path.rename):
        if path == run:
            raise OSError(errno.EBUSY, "Device or resource busy")
        return plain(path, target)

    monkeypatch.setattr(Path, "rename", rename)
    (run / "lost+found").mkdir()
    for _ in range(2):
        shutil.copy(RECORD, run)
        assert folders.vacate(run, "run.json") == run
    assert names(run) == ["earlier.1", "earlier.2", "lost+found"]
    assert names(run / "earlier.1") == ["run.json", "traces"]
