"""Programs that know nothing of zelit, on Intel's driver: SYCL ones, and dpctl's own tests."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.emulated
ROOT = Path(__file__).parents[2]
ADAPTERS = ("v1", "v2")
EXPECTED = {
    "features": {
        "constants": "47 67",
        "local": "3 2 1 0 7 6 5 4",
        "reduction": "49995000 9999",
        "images": "4 4 12 15",
        "region-3d": "42 43 46 47 58 59 62 63",
    },
    "globals": {"globals": "12 24"},
}


@pytest.mark.icpx
@pytest.mark.parametrize("name", EXPECTED)
def test_sycl_programs(environment, tmp_path, name):
    icpx = runpy.run_path(str(ROOT / "tools/bench/icpx.py"))
    icpx["build"](ROOT / f"tests/refdev/sycl/{name}.cpp", tmp_path / name)
    lines = [f"{feature}: {values}" for feature, values in EXPECTED[name].items()]
    for adapter in ADAPTERS:
        selected = environment(stack=icpx["STACK"], device="emulated", adapter=adapter)
        env = selected.variables | {"ZE_AFFINITY_MASK": "0"}  # v2's images work on one card only
        command = [tmp_path / name, *EXPECTED[name]]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
        assert (done.returncode, done.stderr, done.stdout.splitlines()) == (0, "", lines), adapter


@pytest.mark.stacks
@pytest.mark.parametrize("adapter", ADAPTERS)
def test_dpctls_own_tests(zelit, tmp_path, adapter):
    command = ["python", "-m", "pytest", "-q", "--capture=sys", "--pyargs", "dpctl.tests"]
    done = zelit("exec", "--device", "emulated", "--adapter", adapter, "--", *command, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-4000:]
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 1700
    assert "zelit-card: " not in done.stderr
