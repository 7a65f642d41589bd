import json

import pytest

from zelit.resources import SUITES


@pytest.mark.parametrize(("added", "status"), [([], 0), (["since-lost"], 2)])
def test_a_run_from_a_zelit_that_knew_fewer_features_is_resumed(run_cases, zelit, added, status):
    done = run_cases(SUITES / "context-ownership/keep.py", "--adapter", "v1")
    for each in (*done.record["device"]["devices"], *done.record["stack"]["adapters"].values()):
        each["features"] = each["features"][1:] + added
    (done.folder / "run.json").write_text(json.dumps(done.record))
    assert zelit("run", "--resume", done.folder).returncode == status
