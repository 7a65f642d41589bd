import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from zelit.resources import SUITES


@pytest.fixture(scope="session")
def zelit():
    """zelit(*arguments): the installed command, which must never end in a traceback."""

    def run(*arguments, cwd=None):
        command = [Path(sys.executable).with_name("zelit"), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=1200)
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def runs(zelit, tmp_path_factory):
    """A folder of real runs of three cases: `v1`, `v2`, and `leaky`, which is v1 with a fault."""
    folder = tmp_path_factory.mktemp("runs")
    cases = [
        SUITES / "accounting/one-context/pooling-off-shared-keep.py",
        SUITES / "accounting/three-contexts/pooling-off-host-transfer.py",
        SUITES / "buffer-ownership/used/transfer-host.py",
    ]
    for name, options in {
        "v1": ["--adapter", "v1"],
        "v2": ["--adapter", "v2"],
        "leaky": ["--adapter", "v1", "--fault", "transfer-leaks"],
    }.items():
        done = zelit("run", *cases, "--device", "reference", *options, "-o", folder / name)
        assert done.returncode == (name == "leaky"), done.stderr
    return folder


@pytest.fixture
def edited(runs, tmp_path):
    """edited(name, edit): a copy of one of those runs, with `edit` applied to its record."""

    def copy(name, edit):
        run = shutil.copytree(runs / name, tmp_path / f"edited-{name}")
        record = json.loads((run / "run.json").read_text())
        edit(record)
        (run / "run.json").write_text(json.dumps(record))
        return run

    return copy
