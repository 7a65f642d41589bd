"""The path that hardware takes, run with copies of the reference device as the driver."""

import shutil
import subprocess
import sys
from itertools import pairwise

import pytest

from zelit.devices import host
from zelit.resources import SUITES

USED = "buffer-ownership/used"
CASE = f"{USED}/keep-device.py"
SAMPLE = [
    "accounting/both-ways/pooling-on-shared-transfer.py",
    "buffer-ownership/pending-work/keep-device.py",
    "buffer-ownership/sub-buffer/transfer-shared.py",
]


@pytest.fixture
def package(environment, tmp_path):
    """An unpacked driver package."""
    libraries = tmp_path / "driver 1/usr/lib/x86_64-linux-gnu"
    libraries.mkdir(parents=True)
    shutil.copy(environment().device.driver, libraries / "libze_intel_gpu.so.1.14.0")
    (libraries / "libze_intel_gpu.so.1").symlink_to("libze_intel_gpu.so.1.14.0")
    return libraries


def test_a_driver_package_is_run_with_a_gpus_care(run_cases, package):
    done = run_cases(USED, "--filter", "keep", "--driver", package.parents[2], env={"UR_MINE": "1"})
    assert (done.returncode, done.statuses) == (0, ["pass"] * 4)  # on the default adapter alone
    [observed] = done.record["stack"]["adapters"].values()
    assert str(package / "libze_intel_gpu.so.1.14.0") in observed["libraries"]
    assert observed["variables"]["UR_MINE"] == "1"
    assert done.record["simulated"] and done.record["host"]["kernel"]

    def span(test):
        lines = (done.folder / test["trace"]).read_text().splitlines()
        times = [line[1:24] for line in lines if "[trace]" in line and line.startswith("[2")]
        return times[0], times[-1]

    assert all(one[1] <= other[0] for one, other in pairwise(sorted(map(span, done.tests))))


def test_the_run_stops_after_the_device_is_lost(run_cases, package):
    done = run_cases(USED, "--driver", package, "--fault", "device-lost")
    assert done.returncode == 1 and len(done.tests) == 1
    assert "the device was lost" in done.record["reason"] and not done.record["complete"]


@pytest.mark.skipif(bool(host.intel_gpus()), reason="this machine has a GPU")
def test_hardware_that_isnt_there_is_an_error(run_cases):
    done = run_cases(CASE, "--device", "hardware")
    assert (done.returncode, done.tests) == (2, [])
    assert "found no Level Zero GPU" in done.stderr


def test_the_reference_device_cant_pass_for_hardware(run_cases, environment, package):
    variables = {"LD_LIBRARY_PATH": f"{package}:{environment().device.trailing[0]}"}
    done = run_cases(CASE, "--device", "hardware", env=environment().device.variables | variables)
    assert done.returncode == 2 and "but the loader found the reference device" in done.stderr


def test_a_library_that_wasnt_asked_for_is_refused(run_cases, environment, tmp_path):
    other = shutil.copy(environment().loader / "libze_loader.so.1", tmp_path)
    done = run_cases(CASE, env={"LD_PRELOAD": f"{environment().loader}/libstdc++.so.6:{other}"})
    assert done.returncode == 2 and f"but {other} was loaded" in done.stderr


def test_an_adapter_that_wasnt_asked_for_is_refused(run_cases, environment):
    v1 = environment().stack.libraries[0] / "libur_adapter_level_zero.so.0"
    done = run_cases(CASE, "--adapter", "v2", env={"UR_ADAPTERS_FORCE_LOAD": f'"{v1}"'})
    assert done.returncode == 2 and "the runtime took v1" in done.stderr


@pytest.mark.parametrize("immediate", ["0", "1"])
def test_v1_passes_with_and_without_immediate_lists(run_cases, immediate):
    variables = {"UR_L0_USE_IMMEDIATE_COMMANDLISTS": immediate}
    done = run_cases(*SAMPLE, "--adapter", "v1", env=variables)
    assert done.statuses == ["pass"] * 3
    trace = (done.folder / done.tests[0]["trace"]).read_text()
    assert ("zeCommandQueueExecuteCommandLists" in trace) == (immediate == "0")


# Without the DDI-handles extension, as on `integrated`, the loader wraps every handle.
@pytest.mark.parametrize(
    ("preset", "adapter"), [("discrete", "v1"), ("discrete", "v2"), ("integrated", "v1")]
)
def test_cases_pass_beside_a_second_driver(environment, package, preset, adapter):
    selected = environment(device=f"reference:{preset}", adapter=adapter)
    drivers = f"{selected.device.driver},{package / 'libze_intel_gpu.so.1'}"
    variables = selected.variables | {"ZE_ENABLE_ALT_DRIVERS": drivers, "UR_L0_DEBUG": "1"}
    count = [selected.python, "-c", "import dpctl; print(len(dpctl.get_platforms()))"]
    assert subprocess.run(count, env=variables, capture_output=True).stdout == b"2\n"
    script = 'set -o pipefail; python "$1" 2>&1 | "$0" -m zelit.trace | filecheck "$1"'
    for case in SAMPLE[1:]:
        done = subprocess.run(["bash", "-c", script, sys.executable, SUITES / case], env=variables)
        assert done.returncode == 0


@pytest.mark.stacks
def test_a_loader_without_values_runs_the_counts_and_says_how_to_get_the_rest(run_cases):
    # On this preset the baseline expects a finding of the count case, which can't show here.
    cases = ["accounting/raw/pooling-off-shared-same-device.py", CASE]
    done = run_cases(*cases, "--loader", "1.21.1", "--device", "reference:integrated")
    assert (done.returncode, done.statuses) == (0, ["pass", "pass", "unsupported", "unsupported"])
    assert "loader 1.21.1 prints no handles" in done.stderr
    assert "choose the loader 1.33.1" in done.tests[-1]["summary"]


@pytest.mark.stacks
def test_a_loader_too_old_for_the_adapter_is_named(run_cases):
    done = run_cases(CASE, "--loader", "1.21.1")
    assert done.returncode == 2 and "adapter v2, loader 1.21.1" in done.stderr
    assert "The loader may be too old" in done.stderr


def test_pending_work_is_unsupported_where_submissions_wait(run_cases):
    done = run_cases(*SAMPLE[1:], "--adapter", "v1", env={"UR_L0_SERIALIZE": "2"})
    assert done.statuses == ["unsupported", "pass"]


def test_the_current_folder_cant_shadow_the_stacks_modules(zelit, tmp_path):
    (tmp_path / "dpctl.py").write_text("raise SystemExit(9)\n")
    done = zelit("run", SUITES / CASE, "--device", "reference", "--adapter", "v1", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("assignment", ["UR_LOADER_USE_LEVEL_ZERO_V2=1", "ZE_AFFINITY_MASK=7"])
def test_an_exported_variable_that_stops_the_run_is_named(run_cases, assignment):
    done = run_cases(CASE, "--adapter", "v1", env=dict([assignment.split("=")]))
    assert done.returncode == 2 and f"Your environment sets {assignment}." in done.stderr


def test_adapter_v2_gives_the_loader_an_event_that_the_loader_never_wrapped(run_cases):
    """See unwrapped-event in docs/findings.md."""
    wrapping = {"ZE_ENABLE_LOADER_INTERCEPT": "1"}
    done = run_cases(CASE, "--adapter", "v2", "--device", "reference:integrated", env=wrapping)
    assert done.returncode == 2 and "is not a live event" in done.stderr
    assert "ZE_ENABLE_LOADER_INTERCEPT=1" in done.stderr
