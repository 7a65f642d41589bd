"""Bisections of real driver builds, releases and loaders."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from zelit.devices import driver, refdev
from zelit.install import native
from zelit.resources import SUITES
from zelit.triage.bisect import sighting
from zelit.triage.bisect.axis import Axis
from zelit.triage.bisect.trials import Trials
from zelit.triage.recorded import Recorded
from zelit.ze import header

CASE = SUITES / "buffer-ownership/used/keep-shared.py"
LEAKS_ON_V2 = SUITES / "buffer-ownership/used/transfer-host.py"

PLANTED = """
#include <cstdlib>
__attribute__((constructor)) static void plant() { setenv("ZELIT_FAULT", "kernel-skipped", 1); }
"""


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """Builds 1 to 8 of the reference device. The last three skip their kernels."""
    sources = refdev.sources() | {"planted.cpp": PLANTED}
    files = refdev.as_one_unit(sources) | header.render()
    faulty = native.build(
        "tests/driver", "driver.so", "a faulty driver", files, link_flags=["-ldl"]
    )
    folder = tmp_path_factory.mktemp("builds")
    for number in range(1, 9):
        library = faulty if number > 5 else refdev.build()
        (folder / str(number)).mkdir()
        (folder / f"{number}/libdriver.so").write_bytes(library.read_bytes() + b"build %d" % number)
    return folder


@pytest.fixture
def bisect_drivers(zelit, builds, tmp_path):
    def bisect(*arguments):
        common = ("bisect", CASE, "--axis", "driver", "-o", tmp_path / "runs")
        return zelit(*common, *arguments, cwd=builds)

    return bisect


def test_of_8_driver_builds_the_sixth_is_named(bisect_drivers):
    done = bisect_drivers("--good", "1", "--bad", "8", "--repeat", "1")
    assert done.returncode == 1
    assert done.stdout.splitlines()[-1] == "first bad: 6"
    assert "good  5 on" in done.stdout and "  2 on" not in done.stdout
    assert "SIMULATED" in done.stdout and "(build " in done.stdout
    assert "data [1, 2, 3," in done.stdout.partition("first ledger line that differs")[2]


def test_a_fix_is_found_and_a_failed_build_is_skipped(bisect_drivers, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    done = bisect_drivers(f"--among=7,{empty},2", "--bad=7", "--good=2", "--repeat=1", "--json")
    answer = json.loads(done.stdout)
    assert done.returncode == 0 and answer["seeks"] == "fix" and answer["simulated"]
    assert (answer["first_changed"], answer["suspects"]) == (None, [str(empty), "2"])
    assert "holds no Level Zero driver" in answer["steps"][-1]["note"]


def test_ends_the_wrong_way_round_are_said_to_be(bisect_drivers):
    done = bisect_drivers("--good", "8", "--bad", "1", "--repeat", "1")
    assert done.returncode == 2 and "swap --good and --bad" in done.stderr


def test_another_failure_hides_the_one_sought_only_if_the_trace_is_cut(runs, edited):
    assert sighting.in_run(Recorded(runs / "v2"), "leak of *").state == "bad"  # though excused
    assert sighting.in_run(Recorded(runs / "v2"), "double-free of *").state == "good"
    cut = edited("v2", lambda record: None)
    for trace in cut.rglob("*.log"):
        trace.write_bytes(trace.read_bytes()[:5000])
    assert sighting.in_run(Recorded(cut), "double-free of *").state == "skip"


def test_git_bisect_run_finds_the_commit(builds, tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    git("init")
    for build in ("1", "2", "4", "failed", "5", "6", "7"):
        (tmp_path / "driver").unlink(missing_ok=True)
        (tmp_path / "driver").symlink_to(builds / build)
        git("add", "driver")
        git("commit", "--no-gpg-sign", "-m", f"build {build}")
    git("bisect", "start", "HEAD", "HEAD~6")
    zelit = Path(sys.executable).with_name("zelit")
    git("bisect", "run", zelit, "run", CASE, "--git-bisect", "--driver", "driver", "-o", "run")
    log = git("bisect", "log").stdout.splitlines()
    assert log[-1].startswith("# first bad commit") and log[-1].endswith("build 6")
    assert any(line.startswith("# skip") and line.endswith("build failed") for line in log)


@pytest.mark.parametrize("slip", [["--bogus"], ["absent.py"], ["--adapter", "v3"]])
def test_a_slip_stops_git_bisect(zelit, slip):
    assert zelit("run", CASE, "--git-bisect", *slip).returncode == 128


@pytest.mark.emulated
def test_intels_driver_builds_are_searched_on_the_emulated_card(zelit, own_suite, tmp_path):
    intels = driver.intels().library
    for number in (1, 2, 3):
        (folder := tmp_path / f"builds/{number}").mkdir(parents=True)
        (folder / intels.name).write_bytes(intels.read_bytes() + b"build %d" % number)
    # A real case, which then objects to the two later builds.
    (own_suite / "case.py").write_text(
        f"{CASE.read_text()}\nimport re\n"
        "assert not re.search(r'builds/[23]/libze_intel_gpu', open('/proc/self/maps').read())\n"
    )
    done = zelit(
        *("bisect", own_suite, "--axis", "driver", "--good", "builds/1", "--bad", "builds/3"),
        *("--device", "emulated", "--repeat", "1", "-o", "runs"),
        cwd=tmp_path,
    )
    *_, simulation, answer = done.stdout.splitlines() or ["", done.stderr]
    assert answer == "first bad: builds/2"
    assert simulation.startswith(f"SIMULATED: Intel's driver {driver.intels().release} ran this")
    assert f"of {intels.name.partition('.so')[0]}.so)" in done.stdout


def test_the_builds_between_two_differ_from_them_in_one_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("9/lib/a.so", "10/lib/a.so", "11/lib/other.so", "12/lib/a.so"):
        Path(name).parent.mkdir(parents=True)
        Path(name).touch()
    found = Axis.between("library", "9/lib/a.so", "12/lib/a.so").candidates
    assert found == ["9/lib/a.so", "10/lib/a.so", "12/lib/a.so"]
    fix = Axis.between("library", "12/lib/a.so", "stock")
    assert fix.seeks_fix and fix.candidates == ["12/lib/a.so", "stock"]
    assert Trials([], "library", {}, tmp_path, None).selection("stock").library is None


@pytest.mark.stacks
def test_the_v2_leak_reaches_battlemage_when_v2_becomes_the_default(zelit, tmp_path):
    done = zelit(
        *("bisect", LEAKS_ON_V2, "--good", "2025.1.1", "--bad", "2025.3.3", "-o", tmp_path),
        *("--device", "reference:battlemage", "--adapter", "default"),
    )
    assert done.stdout.splitlines()[-1] == "first bad: 2025.3.0"
    assert done.stdout.count("bad   2025.3.0 on") == done.stdout.count("good  2025.2.2 on") == 3
    assert "looking for `leak of memory`" in done.stdout
    assert "cause: the default adapter changed from v1 to v2." in done.stdout
    assert "With --adapter v1, 2025.3.0 is good." in done.stdout
    assert "With --adapter v2, 2025.2.2 is bad too" in done.stdout


@pytest.mark.stacks
def test_loaders_are_searched(zelit, tmp_path):
    (suite := tmp_path / "suite").mkdir()
    (suite / "lit.cfg.py").write_text(
        "import pathlib, zelit.runner\n"
        "zelit.runner.configure(config, lit_config, pathlib.Path(__file__).parent)\n"
    )
    # A real case, which then objects to the two newest loaders.
    (suite / "case.py").write_text(
        f"{CASE.read_text()}\nimport re\n"
        "assert not re.search(r'ze_loader.so.1.(29|33)', open('/proc/self/maps').read())\n"
    )
    done = zelit(
        *("bisect", suite, "--axis", "loader", "--good", "1.28.2", "--bad", "1.33.1"),
        *("--device", "reference", "--repeat", "1", "-o", tmp_path / "runs"),
    )
    assert done.stdout.splitlines()[-1] == "first bad: 1.29.0"
    assert "loader: 1.28.4 -> 1.29.0" in done.stdout
