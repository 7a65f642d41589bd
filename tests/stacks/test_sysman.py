"""What makes the sysman cases unsupported, and what must not."""

import subprocess

import pytest

from zelit.install import native
from zelit.stacks import sysman
from zelit.stacks.observation import observe

LOADER = "libze_loader.so.1"
BOTH = {"memory-modules", "free-memory"}


@pytest.fixture(scope="module")
def healthy(environment):
    return environment(adapter="v1")


@pytest.fixture(scope="module")
def lacks(healthy):
    choice = observe(healthy).choice

    def ask(*, privileged=True, shares_memory=False, **variables):
        variables = healthy.variables | choice | {k: str(v) for k, v in variables.items()}
        return sysman.lacks(
            healthy.python, variables, privileged=privileged, shares_memory=shares_memory
        )

    return ask


def test_a_reading_that_moves_needs_no_privilege(lacks):
    assert lacks(privileged=False) == {}


def test_a_constant_reading_is_a_lack_only_without_the_privilege(lacks):
    assert lacks(ZELIT_FAULT="free-memory-constant") == {}
    found = lacks(ZELIT_FAULT="free-memory-constant", privileged=False)
    assert list(found) == ["free-memory"]
    assert "CAP_PERFMON" in found["free-memory"]


def test_the_memory_of_the_system_is_not_weighed(lacks):
    assert list(lacks(shares_memory=True)) == ["free-memory"]


def test_a_full_gpu_is_not_weighed(lacks, monkeypatch):
    monkeypatch.setattr(sysman, "_NEEDED_MIB", 9000)
    assert lacks()["free-memory"].endswith("there are 8192")


def test_with_no_memory_modules_every_case_is_unsupported(run_cases):
    done = run_cases("sysman", "--adapter", "v1", "--fault", "no-memory-modules")
    assert set(done.statuses) == {"unsupported"}
    assert {test["summary"] for test in done.tests} == {"sysman lists no memory modules"}


def test_a_loader_that_cant_be_opened_is_named(lacks, tmp_path):
    (tmp_path / LOADER).touch()
    found = lacks(LD_LIBRARY_PATH=tmp_path)
    assert set(found) == BOTH
    assert LOADER in found["memory-modules"]


@pytest.mark.parametrize("symbol", ["zesInit", "zesDriverGetDeviceByUuidExp"])
def test_a_symbol_that_the_loader_lacks_is_named(lacks, healthy, tmp_path, symbol):
    _hide(symbol, healthy.loader / LOADER, tmp_path / LOADER)
    found = lacks(LD_LIBRARY_PATH=f"{tmp_path}:{healthy.variables['LD_LIBRARY_PATH']}")
    assert found == dict.fromkeys(BOTH, f"{LOADER} has no symbol {symbol}")


def test_a_driver_with_no_sysman_is_no_failure(lacks, healthy, tmp_path):
    _hide("zesGetGlobalProcAddrTable", healthy.device.driver, tmp_path / "driver.so")
    found = lacks(ZE_ENABLE_ALT_DRIVERS=tmp_path / "driver.so")
    assert set(found) == BOTH
    assert found["memory-modules"].startswith("zesInit returned ")


@pytest.mark.parametrize(("start", "what"), [("abort", "crashed (Aborted)"), ("pause", "hung")])
def test_a_crash_or_a_hang_is_left_for_the_walk_to_show(lacks, tmp_path, monkeypatch, start, what):
    if start == "pause":
        monkeypatch.setattr(sysman, "_SECONDS", 1)
    source = f'extern "C" int {start}(); int started = {start}();'
    build = [*native.compiler(), "-w", "-shared", "-fPIC", "-xc++", "-o", tmp_path / "driver.so"]
    subprocess.run([*build, "-"], input=source, text=True, check=True)
    found = lacks(ZE_ENABLE_ALT_DRIVERS=tmp_path / "driver.so")
    assert list(found) == ["free-memory"]
    assert what in found["free-memory"]


def _hide(symbol, library, copy):
    """Under another name the dynamic linker can't find it."""
    name = f"{symbol}\0".encode()
    assert name in library.read_bytes()
    copy.write_bytes(library.read_bytes().replace(name, b"_" + name[1:]))
