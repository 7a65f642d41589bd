"""Other releases than the newest."""

import pytest

from zelit.install import cache, conda

COUNTED = "accounting/raw/pooling-off-shared-other-device.py"


@pytest.mark.stacks
@pytest.mark.parametrize("stack", ["2024.2.1", "2025.1.1"])
def test_a_sample_passes_on_an_old_release(run_cases, stack):
    sample = {"LIT_NUM_SHARDS": "7", "LIT_RUN_SHARD": "1", "LIT_OPTS": "--order=lexical"}
    done = run_cases("--stack", stack, env=sample)
    assert done.returncode == 0 and done.statuses.count("pass") >= 20, done.stdout
    live = {test["status"] for test in done.tests if test["id"].startswith("numba-dpex/")}
    assert live == {"xfail" if stack == "2024.2.1" else "unsupported"}

    counted = run_cases(COUNTED, "--stack", stack)
    assert counted.statuses == ["pass"]
    assert (counted.folder / counted.tests[0]["trace"]).read_text().count("ZE ---> zeMemFree") == 11


@pytest.mark.stacks
def test_v2_is_refused_where_there_is_none(run_cases):
    done = run_cases(COUNTED, "--stack", "2025.1.1", "--adapter", "v2")
    assert done.returncode == 2 and "has no adapter v2" in done.stderr


@pytest.mark.dpex
def test_a_live_kernel_that_is_skipped_fails_despite_the_known_leaks(run_cases):
    case = "numba-dpex/two-contexts/command-queue-host-pooling-on.py"
    [test] = run_cases(case, "--stack", "2024.2.1", "--fault", "kernel-skipped").tests
    assert test["status"] == "fail" and test["summary"].startswith("A02")


@pytest.mark.stacks
def test_a_conda_environment_serves_as_a_stack_and_is_left_as_it_was(zelit, run_cases):
    def make(folder):
        conda.install(folder, ["dpcpp_impl_linux-64==2025.3.2"], "DPC++")

    def listing():
        return {path: path.lstat().st_mtime_ns for path in prefix.rglob("*")}

    prefix = cache.ensure("tests/dpcpp", ["2025.3.2"], make, None)
    before = listing()
    zelit("stacks", "remove", "test-conda")
    try:
        added = zelit("stacks", "add", "test-conda", "--prefix", prefix)
        assert "release 2025.3.2" in added.stdout
        done = run_cases("buffer-ownership/used/transfer-host.py", "--stack", "test-conda")
        assert done.statuses == ["pass", "xfail"], done.stderr
        libraries = done.record["stack"]["adapters"]["v2"]["libraries"]
        assert any(path.startswith(f"{prefix.resolve()}/lib/libsycl.so") for path in libraries)
    finally:
        assert zelit("stacks", "remove", "test-conda").returncode == 0
    assert listing() == before
