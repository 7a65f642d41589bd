"""Colour, progress and JSON."""

import json
import re
import sys
import time

import pytest

from zelit import progress

ONE_CASE = ["run", "context-ownership/keep.py", "--device=reference", "--adapter=v1"]
COLOUR = re.compile(r"\x1b\[[0-9;]*[34][0-7]m")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_lits_bar_has_colour_unless_that_is_unwanted(program, on_a_terminal, tmp_path, no_color):
    shown = on_a_terminal([program, *ONE_CASE, "-o", tmp_path], NO_COLOR=no_color)
    assert "100%" in shown
    assert bool(COLOUR.search(shown)) == (not no_color)


def test_a_script_finds_the_counts_and_the_failing_cases_on_stdout(zelit, tmp_path):
    fails, passes = (f"buffer-ownership/used/{each}-shared.py" for each in ("transfer", "keep"))
    options = ["--device=reference", "--adapter=v1", "--fault=double-free", "-o", tmp_path]
    done = zelit("run", fails, passes, *options)
    assert done.returncode == 1
    assert f"FAIL: zelit :: suites/{fails}@v1 (" in done.stdout
    assert f"Failed Tests (1):\n  zelit :: suites/{fails}@v1\n" in done.stdout
    assert re.findall(r"^  (\w+): (\d) ", done.stdout, re.M) == [("Passed", "1"), ("Failed", "1")]


def test_a_run_as_json_is_its_record_and_nothing_else(zelit, tmp_path):
    done = zelit(*ONE_CASE, "--json", "-o", "my-run", cwd=tmp_path)
    stored = json.loads((tmp_path / "my-run/run.json").read_text())
    assert json.loads(done.stdout) == {"folder": str(tmp_path / "my-run"), **stored}
    assert "PASS: " in done.stderr
    assert "\x1b" not in done.stderr

    done = zelit("accept", tmp_path / "my-run", "--reason=None", "--suites", tmp_path, "--json")
    assert json.loads(done.stdout) == {"additions": [], "errors": 0}


def test_a_step_that_is_usually_quick_speaks_up_when_it_is_not(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PATIENCE", 600)
    with progress.if_slow("reading"):
        pass
    assert capsys.readouterr() == ("", "")

    monkeypatch.setattr(progress, "_PATIENCE", 0.01)
    monkeypatch.setattr(progress, "_REMINDER", 0.01)
    said = []
    monkeypatch.setattr(progress, "say", said.append)
    with progress.if_slow("reading"):
        while len(said) < 2:
            time.sleep(0.01)
    assert said[0] == "reading ..."
    assert re.fullmatch(r"reading \.\.\. \d+ s", said[1])


def test_on_a_terminal_a_message_wipes_the_seconds_out(on_a_terminal):
    source = "from zelit import progress\n"
    source += "with progress.step('a'): progress._is_counting.wait(); progress.say('b')"
    shown = on_a_terminal([sys.executable, "-c", source])
    assert re.search(r"\r +\rzelit: b", shown)
    assert "\x1b" not in shown
