import json
import os
import signal
import subprocess
import sysconfig
from pathlib import Path

import pytest

from zelit.explore import known
from zelit.explore.programs import Bounds
from zelit.explore.worker import Worker
from zelit.harness.faults import FAULTS
from zelit.program import steps_file
from zelit.program.steps.buffers import MakeBuffer
from zelit.program.steps.contexts import CreateContext
from zelit.program.steps.launches import Run
from zelit.program.steps.memory import Alloc, Print
from zelit.resources import SUITES
from zelit.runner.causes import Cause
from zelit.runner.setting import Setting
from zelit.stacks.observation import observe

OWNERSHIP_FAULTS = {
    "transfer-leaks": "leak of the program's ",
    "keep-freed": "",  # a double free, or a missing line, by the kind of object
    "double-free": "double-free of the program's ",
    "free-in-wrong-context": "wrong-context of the program's allocation",
    "free-while-in-use": "",
    "crash-at-exit": "crash",
    "async-free-lost": "",
}


@pytest.fixture
def worker(environment):
    def make(steers=True, **options):
        selected = environment(**options)
        setting = Setting.of(selected, observe(selected), SUITES)
        bounds = Bounds(frozenset(setting.features), known.on(setting), steers)
        return Worker(setting, bounds, seed=1, timeout=60, poisons_heap=False)

    return make


@pytest.fixture
def explore(zelit, tmp_path):
    def run(*arguments, device="reference"):
        options = ["--seed", 1, "--timeout", 60, "--device", device, "-o", tmp_path / "found"]
        done = zelit("explore", *arguments, *options, "--json")
        return done, json.loads(done.stdout)

    return run


def test_these_are_all_the_faults_above_the_driver():
    assert {name for name, fault in FAULTS.items() if not fault.in_device} == {*OWNERSHIP_FAULTS}


@pytest.mark.exploring
@pytest.mark.parametrize("fault", OWNERSHIP_FAULTS)
def test_a_planted_fault_is_found_within_200_programs_and_shrunk_to_8_steps(worker, fault):
    planted = worker(fault=fault)
    batches = (planted.try_batch(range(first, first + 4)) for first in range(0, 200, 4))
    first = next(each for batch in batches for each in batch.suspects if not each.cause.finding)
    found = planted.shrink(planted.confirm(first.number, first.program))
    assert found.is_shrunk and len(found.program.steps) <= 8 < len(first.program.steps)
    assert str(found.cause).startswith(OWNERSHIP_FAULTS[fault])
    assert worker().confirm(0, found.program, runs=1) is None


@pytest.mark.exploring
@pytest.mark.parametrize(
    ("device", "adapter"),
    [("reference", "v1"), ("reference", "v2"), ("reference:integrated", "v2")],
)
def test_a_short_exploration_finds_nothing_new(explore, device, adapter):
    done, summary = explore("--programs", 100, "--adapter", adapter, device=device)
    assert (done.returncode, summary["findings"]) == (0, []), done.stderr
    assert (summary["programs"], summary["complete"], summary["simulated"]) == (100, True, True)


def test_what_it_finds_is_a_suite_that_fails_only_where_the_fault_is(explore, run_cases, tmp_path):
    done, summary = explore("--programs", 2, "--fault", "crash-at-exit")
    [finding] = summary["findings"]
    assert (done.returncode, finding["known"], finding["shrunk"]) == (1, None, True)
    assert finding["signature"] == "crash: Aborted at exit"
    assert finding["case"] in done.stderr and "SIMULATED" in done.stderr
    assert len(steps_file.read(steps_file.beside(Path(finding["case"]))).steps) == finding["steps"]
    folder = tmp_path / "found"
    assert json.loads((folder / "exploration.json").read_text()) == summary
    assert run_cases(folder, "--adapter", "v1", "--fault", "crash-at-exit").statuses == ["crash"]


def test_a_known_fault_is_recognised_and_a_crash_spares_the_programs_after_it(worker):
    both = worker(steers=False, adapter="v2")
    steps = [CreateContext("home"), CreateContext("away")]
    for name in ("data", "copied"):
        steps += [Alloc(f"{name}1", "home"), MakeBuffer(name, f"{name}1")]
    reads = [Run(queue, "copy", ("data", "copied")) for queue in ("home", "away")]
    crashes = both.bounds.program([*steps, *reads, Run("home", "affine", ("data",), (2, 1))])
    leaks = both.bounds.program([steps[0], Alloc("host", "home", "host"), MakeBuffer("b", "host")])
    passes = both.bounds.program([*steps, *reads, Print("copied")])
    batch = both.try_programs(dict(enumerate([passes, crashes, passes, leaks, passes])))
    assert [(each.number, each.cause) for each in batch.suspects] == [
        (1, Cause(finding="write-after-two-readers-crashes")),
        (3, Cause(finding="host-transfer-leaks")),
    ]


@pytest.mark.exploring
def test_ctrl_c_keeps_what_was_found(tmp_path):
    command = [Path(sysconfig.get_path("scripts")) / "zelit", "explore", "--seconds", "600", "-j1"]
    command += ["--device", "reference", "--fault", "double-free", "--seed", "1", "-o", tmp_path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        assert any("Shrinking it" in line for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)
        assert "not shrunk" in process.stdout.read()
    summary = json.loads((tmp_path / "exploration.json").read_text())
    assert (process.returncode, summary["complete"]) == (130, False)
    assert "with case() as t:" in Path(summary["findings"][0]["case"]).read_text()


def test_a_folder_that_is_in_use_and_two_limits_are_refused(zelit, tmp_path):
    (tmp_path / "mine.py").write_text("")
    assert "is in use" in zelit("explore", "-o", tmp_path).stderr
    assert "give one of them" in zelit("explore", "--programs", 1, "--seconds", 1).stderr


def test_a_race_runs_only_when_it_is_repeated_and_may_then_pass(run_cases):
    race = ("explored/cross-context-wait", "--adapter", "v1")
    [once] = run_cases(*race).tests
    assert once["status"] == "unsupported" and "--repeat" in once["summary"]
    [twice] = run_cases(*race, "--repeat", 2).tests
    assert set(twice["repeats"]) <= {"pass", "xfail"}
