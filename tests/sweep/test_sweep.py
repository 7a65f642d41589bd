"""`zelit sweep`, on real stacks."""

import json
import os
import signal
import subprocess
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from zelit.cli.sweep import command
from zelit.resources import SUITES

KEEP = "buffer-ownership/used/keep-device.py"
HEAD = """\
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
import ctypes, os, time
from zelit.harness import case, kernels
from zelit.ze.bindings import ZeError
"""
END = "# CHECK: end of trace: 0 findings\n"

# An application that takes each failure badly, in a way of its own.
CARELESS = """
def refused(name):
    try:
        home.alloc_host(name, [0])
    except ZeError:
        return True

with case(sycl=False) as t:
    home = t.context("home")
    memory = home.alloc_host("memory", [7])
    if refused("a") or refused("b"):
        ctypes.string_at(8)
    if refused("c"):
        time.sleep(60)
    if refused("d"):
        ctypes.memset(memory.payload_address, 0, 4)
        t.print(memory)
        raise ZeError("zeMemAllocHost", "ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY")
    if refused("e"):
        spare = home.alloc_host("spare", [0])
        spare.free()
        spare.is_ours = True
    if refused("f"):
        raise KeyError("a slip in the case")
    refused("g")
    # CHECK: data [7] guards whole of=memory
    t.print(memory)
"""


@pytest.fixture
def sweep(zelit, tmp_path):
    def run(case, *options, device="reference"):
        folder = tmp_path / "a sweep"
        done = zelit("sweep", case, "--device", device, "-o", folder, *options, cwd=SUITES)
        done.folder, done.record = folder, json.loads((folder / "sweep.json").read_text())
        done.verdicts = [each["verdict"] for each in done.record["runs"]]
        return done

    return run


def write(suite, body):
    (suite / "case.py").write_text(HEAD + body + END)
    return suite / "case.py"


def test_an_exception_and_a_recovery_are_right(sweep):
    done = sweep(KEEP, "--adapter", "v1", "--only", "8-", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == done.record
    assert done.verdicts == ["recovery", "exception"]  # a page-size probe, and then the case's own
    last = done.record["runs"][-1]
    assert (last["call"], last["after"], last["bytes"]) == ("zeMemAllocDevice", "create home", 176)
    assert "OUT_OF_DEVICE_MEMORY" in last["exception"]
    assert "zelit-allocation: 9 of 176 bytes fails" in (done.folder / last["trace"]).read_text()
    assert "v1: 9 allocations, 2 runs, 1 gave an exception, 1 recovered" in done.stderr
    assert "SIMULATED" in done.stderr.splitlines()[-1]


def test_each_kind_of_finding_is_found_and_grouped_by_its_place(sweep, own_suite):
    done = sweep(write(own_suite, CARELESS), "--adapter", "v2", "--timeout", "3")
    assert done.returncode == 1, done.stderr
    assert done.verdicts == ["exception", *["finding"] * 5, "error", "recovery"]
    crash, *others = done.record["findings"]
    assert crash["runs"] == ["2@v2", "3@v2"]
    assert crash["place"].startswith("at _ctypes.")
    assert [(each["symptom"], each["runs"]) for each in others] == [
        ("timeout", ["4@v2"]),
        ("wrong data", ["5@v2"]),  # although an exception followed
        ("double-free", ["6@v2"]),
    ]
    assert "wrong data when an allocation fails in zeMemAllocHost after `alloc c`" in done.stdout
    assert "  runs      v2: 2-3\n" in done.stdout
    assert "--timeout 3 --adapter v2 --only 2\n" in done.stdout
    assert "no verdict for allocation 7@v2: broken: KeyError" in done.stdout


def test_after_an_exception_the_gates_open_and_the_handles_are_released(sweep, own_suite):
    body = """
if os.environ["ZELIT_FAIL_ALLOCATION"] != "0":
    os.environ["ZELIT_FAULT"] = "keep-freed"
with case() as t:
    home = t.context("home")
    memory = home.alloc_device("memory", [1])
    buffer, gate = home.make_buffer(memory, ownership="keep"), home.gate()
    home.submit(kernels.affine, buffer, 3, 100, after=gate)
    home.alloc_host("late", [0]).free()
    gate.open()
    buffer.release()
    memory.free()
"""
    done = sweep(write(own_suite, body), "--adapter", "v2", "--only", "10-")
    (run,) = done.record["runs"]
    assert run["symptoms"] == ["the runtime freed `memory` under keep"]
    assert "OUT_OF_HOST_MEMORY" in run["exception"]


def test_what_a_case_shows_anyway_is_left_out(sweep):
    done = sweep("context-ownership/transfer.py", "--adapter", "v1", "--only", "1")
    assert (done.returncode, done.verdicts) == (0, ["recovery"])
    assert "left out, since the case has it anyway: leak of home" in done.stdout


def test_a_case_that_never_runs_through_is_not_swept(sweep, own_suite):
    done = sweep(write(own_suite, "with case(sycl=False):\n    os.abort()\n"), "--adapter", "v2")
    assert done.returncode == 2
    assert "v2: not swept: it doesn't run through even when no allocation fails" in done.stdout


def test_ctrl_c_keeps_the_runs_so_far_and_leaves_no_process(own_suite, tmp_path):
    folder, program = tmp_path / "sweep", Path(sysconfig.get_path("scripts")) / "zelit"
    options = ["--device", "reference", "--adapter", "v2", "-j1", "--only", "3-4", "-o", folder]
    words = [program, "sweep", write(own_suite, CARELESS), *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as job:
        next(line for line in job.stderr if "3@v2: crash" in line)
        while not (folder / "traces/4@v2.log").exists():
            time.sleep(0.01)
        family = psutil.Process(job.pid).children(recursive=True)
        os.kill(job.pid, signal.SIGINT)
        shown, said = job.communicate(timeout=10)
    assert (job.returncode, said.splitlines()[-1]) == (130, "zelit: stopped by Ctrl-C")
    assert "crash: Segmentation fault" in shown
    record = json.loads((folder / "sweep.json").read_text())
    assert (record["complete"], [each["allocation"] for each in record["runs"]]) == (False, [3])
    deadline = time.monotonic() + 10
    for process in family:
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline, f"{process.cmdline()} was left running"
                time.sleep(0.01)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([KEEP, "--device", "hardware"], "can't make an allocation fail on a GPU"),
        (["context-ownership"], "cases: give one, such as context-ownership/"),
        *(([KEEP, "--only", text], "is not N, N-M or N-") for text in ("0", "5-4", "-3", "1,2")),
    ],
)
def test_a_mistake_is_named(words, cause):
    done = CliRunner().invoke(command, words)
    assert cause in f"{done.exception} {done.output}"


@pytest.mark.emulated
def test_beneath_intels_driver_crashes_are_told_apart(sweep):
    case = "level-zero/work/kernel-host.py"
    only = ["--only=50", "--only=57-59", "--only=65", "--only=69"]
    done = sweep(case, "--adapter", "v2", *only, device="emulated")
    assert done.verdicts == ["exception", *["finding"] * 5]
    ring, semaphore, *faults = done.record["findings"]
    assert ring["runs"] == ["57@v2", "58@v2"]
    assert all(
        each["place"].startswith("at direct_submission_hw.inl:") for each in (ring, semaphore)
    )
    # The driver's own signal handler runs first, and must not be taken for the place.
    assert [each["runs"] for each in faults] == [["65@v2"], ["69@v2"]]
