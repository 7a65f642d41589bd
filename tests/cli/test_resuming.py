import json
import re

import pytest

from zelit.resources import SUITES


@pytest.mark.parametrize(("added", "status"), [([], 0), (["since-lost"], 2)])
def test_a_run_from_a_zelit_that_knew_fewer_features_is_resumed(run_cases, zelit, added, status):
    done = run_cases(SUITES / "context-ownership/keep.py", "--adapter", "v1")
    for each in (*done.record["device"]["devices"], *done.record["stack"]["adapters"].values()):
        each["features"] = each["features"][1:] + added
    (done.folder / "run.json").write_text(json.dumps(done.record))
    assert zelit("run", "--resume", done.folder).returncode == status


@pytest.mark.parametrize(("library", "status"), [("libzelit_", 0), ("libsycl", 2)])
def test_an_upgrade_of_zelit_is_no_change_of_the_set_up(run_cases, zelit, library, status):
    done = run_cases(SUITES / "context-ownership/keep.py", "--adapter", "v1")
    digests = done.record["stack"]["digests"]
    digests |= {name: "0" * 12 for name in digests if name.startswith(library)}
    done.record["zelit"] = "0.0.1"
    text = re.sub(rf"-[0-9a-f]{{12}}(?=/{library})", "-earlier", json.dumps(done.record))
    (done.folder / "run.json").write_text(text)
    assert zelit("run", "--resume", done.folder).returncode == status


def test_the_junit_in_a_runs_folder_moves_aside_with_it(zelit, tmp_path):
    case, run = SUITES / "context-ownership/keep.py", tmp_path / "run"
    run.mkdir()
    options = ["--device", "reference", "--adapter", "v1", "-o", run, "--junit", run / "junit.xml"]
    assert [zelit("run", case, *options).returncode for _ in range(2)] == [0, 0]
    assert len(list(tmp_path.glob("run*/junit.xml"))) == 2
