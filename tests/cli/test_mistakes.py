"""A user's mistake gets a line that names it, and the status 2."""

import json
import os
import shlex
import subprocess

import pytest

from zelit.cli.case_paths import CasePath
from zelit.resources import ROOT, SUITES

CASE = "context-ownership/keep.py"
LOG = ROOT / "tests/trace/logs/peer-residency.log"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("rnu", "Did you mean 'run'?"),
        ("stacks remov", "Did you mean 'remove'?"),
        ("run --stack 2025.3", "Did you mean 2025.3."),
        ("run --fault transfer-leak", "Did you mean transfer-leaks?"),
        ("run --adapter V2", "Did you mean v2?"),
        ("run suites/acounting/raw", "Did you mean suites/accounting/raw?"),
        ("run context-ownership/keep", f"Did you mean {CASE}?"),
        ("run buffer-ownership/zzz/keep-host.py", "Did you mean buffer-ownership/"),
        (f"bisect {CASE} --good 2025.1 --bad 2026.2.1", "Did you mean 2025.1.1?"),
        ("run --stack 2025.3.33 --device refrence", "Did you mean 2025.3.3?"),
        ("run file", "file is in no suite"),
        ("run --filter (", "--filter (: missing )"),
        ("run -o file/run", "file/run: Not a directory"),
        ("run -o loop", "loop"),
        ("run --junit missing/junit.xml", "can't write a file there"),
        ("run --junit file/junit.xml", "can't write a file there"),
        ("run --driver ~nobody-at-all/lib", "no such file or folder"),
        ("run --driver loop", "no such file or folder"),
        ("probe --python ~nobody-at-all/python", "no such program"),
        ("accept file --reason why", "is not a run record"),
        ("report . -o page.html", "run.json: No such file"),
        ("exec -- ''", "name is empty"),
        ("trace -- ''", "name is empty"),
        (f"bisect {CASE} --good 2025.1.1 --bad 2026.2.1 -o file/x", "error: can't write to"),
        ("explain .", "Is a directory"),
    ],
)
def test_a_slip(zelit, tmp_path, arguments, said):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    done = zelit(*shlex.split(arguments), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
    assert "Traceback" not in done.stderr


def test_a_link_to_a_suites_folder_stands_for_it(tmp_path):
    (tmp_path / "link").symlink_to(SUITES / "accounting")
    assert CasePath().convert(str(tmp_path / "link"), None, None) == SUITES / "accounting"


@pytest.mark.parametrize("arguments", ["run", "exec true", "stacks install"])
def test_a_file_for_a_cache(zelit, tmp_path, arguments):
    (tmp_path / "file").touch()
    done = zelit(*arguments.split(), env={"ZELIT_CACHE": str(tmp_path / "file")})
    assert done.returncode == 2
    assert done.stderr.startswith("zelit: error: can't write to")


@pytest.mark.parametrize("name", ["LIT_OPTS", "CXXFLAGS"])
def test_a_quote_that_is_left_open(zelit, name):
    done = zelit("run", CASE, env={name: '"'})
    assert done.returncode == 2
    assert done.stderr.startswith(f"zelit: error: {name} can't be split")


def test_a_failed_set_up_leaves_no_earlier_junit(zelit, tmp_path):
    (tmp_path / "junit.xml").write_text("<testsuites/>")
    done = zelit("run", CASE, "--driver=absent", "--junit=junit.xml", "-o", "run", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "junit.xml").exists()) == (2, False)


def test_a_current_folder_that_is_gone(program, tmp_path):
    command = ["sh", "-c", f'rmdir "$PWD" && "$0" run {CASE} -o run', program]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("zelit: error: the current folder has been removed\n")


def test_a_damaged_stack_is_listed_and_can_be_removed(zelit, tmp_path):
    (tmp_path / "added").mkdir()
    (tmp_path / "added/mine.toml").write_text("prefix =")
    env = {"ZELIT_CACHE": str(tmp_path)}
    assert "damaged" in zelit("stacks", "list", env=env).stdout
    assert zelit("stacks", "remove", "mine", "mine", env=env).returncode == 0
    assert "mine" not in zelit("stacks", "list", env=env).stdout


@pytest.mark.parametrize(
    ("redirection", "status", "said"),
    [(">/dev/full", 2, "zelit: error: No space left on device\n"), (">&- 2>&-", 1, "")],
)
def test_output_that_goes_nowhere(program, redirection, status, said):
    command = ["sh", "-c", f'"$0" explain "$1" {redirection}', program, LOG]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (status, said)


def test_a_run_outlasts_the_reader_of_its_output(program, tmp_path):
    reader, writer = os.pipe()
    command = [program, "run", CASE, "--device=reference", "--adapter=v1", "-o", tmp_path]
    with subprocess.Popen(command, stdout=writer, stderr=subprocess.PIPE, text=True) as process:
        os.close(writer)
        os.close(reader)
        said = process.communicate(timeout=300)[1]
    assert (process.returncode, "Traceback" in said) == (0, False)
    assert json.loads((tmp_path / "run.json").read_text())["complete"]
