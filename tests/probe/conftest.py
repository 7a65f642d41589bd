import dataclasses
import os
import subprocess
import sys

import pytest

from zelit.probe import subject
from zelit.probe.examination import examine


@pytest.fixture(scope="session")
def zelit_probe():
    """zelit_probe(*arguments, **variables): the command, as a user runs it."""

    def run(*arguments, **variables):
        program = "from zelit.cli.main import main; main()"
        return subprocess.run(
            [sys.executable, "-c", program, "probe", *map(str, arguments)],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run


@pytest.fixture
def raw_probe(tmp_path):
    """raw_probe(timeout=10, **options): a probe without its SYCL arms, which take the time."""

    def run(timeout=10, **options):
        chosen = subject.choose({"device": "reference", **options}, None)
        return examine(dataclasses.replace(chosen, runtime=None), timeout, tmp_path)

    return run
