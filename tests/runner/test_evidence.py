"""Evidence fails closed: whatever stops a run, its record says so, and loses no outcome."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from zelit.errors import ZelitError
from zelit.resources import SUITES
from zelit.runner import journal, record

ZELIT = Path(sys.executable).with_name("zelit")
SELECTING = ("--device", "reference", "--adapter", "v1")
PASSING = SUITES / "buffer-ownership/used/keep-shared.py"

CONFIGURATION = """\
from pathlib import Path
from zelit.runner import configure
configure(config, lit_config, Path(__file__).parent)
"""

# Says that it has started, and stays for as long as the file `hold` is there.
WAITING = """\
# RUN: %python "%s"
import os, pathlib, time
here = pathlib.Path(__file__).parent
(here / "pid.new").write_text(str(os.getpid()))
(here / "pid.new").rename(here / "pid")
while (here / "hold").exists():
    time.sleep(0.02)
"""


def zelit(*arguments, cwd=None):
    return subprocess.run([ZELIT, *arguments], capture_output=True, text=True, cwd=cwd, timeout=600)


def wait_until(condition):
    deadline = time.monotonic() + 600  # a first run installs a stack
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def suite(tmp_path):
    folder = tmp_path / "suite"
    folder.mkdir()
    (folder / "lit.cfg.py").write_text(CONFIGURATION)
    return folder


@pytest.fixture
def stop_midway(suite, tmp_path):
    """Start a run of three cases, and send a signal while the second is running."""

    def stop(number, *, group=False, meanwhile=lambda: None):
        for name in ("1.py", "3.py"):
            (suite / name).write_text(f'# RUN: echo {name} >> "%S/ran"\n')
        (suite / "2.py").write_text(WAITING)
        (suite / "hold").touch()
        (tmp_path / "tmp").mkdir()
        process = subprocess.Popen(
            [ZELIT, "run", "suite", "-j1", "-o", "run", *SELECTING],
            cwd=tmp_path,
            env=os.environ
            | {"LIT_OPTS": "--order=lexical --max-failures=1", "TMPDIR": f"{tmp_path}/tmp"},
            start_new_session=True,
        )
        try:
            wait_until(lambda: (suite / "pid").exists() or process.poll() is not None)
            meanwhile()
            (os.killpg if group else os.kill)(process.pid, number)
            process.wait(600)
            wait_until(lambda: is_gone(int((suite / "pid").read_text())))
        finally:
            (suite / "hold").unlink()
            process.kill()
        assert not any((tmp_path / "tmp").iterdir())
        return process.returncode

    return stop


@pytest.mark.parametrize(
    ("number", "group", "status", "cause"),
    [(signal.SIGINT, True, 130, "Ctrl-C"), (signal.SIGTERM, False, -signal.SIGTERM, "SIGTERM")],
)
def test_a_signal_is_recorded_and_ends_the_case(
    stop_midway, tmp_path, number, group, status, cause
):
    assert stop_midway(number, group=group) == status
    written = json.loads((tmp_path / "run/run.json").read_text())
    assert written["reason"] == f"stopped by {cause}: 2 of 3 cases were not run"
    assert (written["complete"], written["hardware_pass"]) == (False, False)
    assert [test["id"] for test in written["tests"]] == ["1.py"]
    assert written["not_run"] == ["2.py@v1", "3.py@v1"]


def test_after_ctrl_c_junit_has_what_finished_out_of_turn(suite, tmp_path):
    (suite / "1.py").write_text(WAITING)
    (suite / "2.py").write_text("# RUN: true\n")
    (suite / "hold").touch()
    command = [ZELIT, "run", "suite", "-j2", "-o", "run", "--junit", "j.xml", *SELECTING]
    variables = os.environ | {"LIT_OPTS": "--order=lexical"}
    with subprocess.Popen(command, cwd=tmp_path, env=variables) as process:
        wait_until(lambda: [*journal.entries(tmp_path / "run")] or process.poll() is not None)
        process.send_signal(signal.SIGINT)
    cases = ElementTree.parse(tmp_path / "j.xml").iter("testcase")
    skipped = {case.get("name"): case.find("skipped") is not None for case in cases}
    assert skipped == {"1.py@v1": True, "2.py@v1": False}


def test_a_killed_run_keeps_its_outcomes_and_resumes(stop_midway, suite, tmp_path):
    run = tmp_path / "run"

    def nobody_else_may_write():
        assert "still going" in zelit("run", suite, "-o", run).stderr

    stop_midway(signal.SIGKILL, meanwhile=nobody_else_may_write)
    with (run / journal.NAME).open("a") as file:
        file.write('{"id": "2.py", "adap')
    killed = record.read(run)
    assert not killed.complete and "killed" in killed.reason
    assert [test.id for test in killed.tests] == ["1.py"]

    assert zelit("run", "--resume", run, cwd="/").returncode == 0
    resumed = record.read(run)
    assert resumed.complete and len(resumed.resumed) == 1
    assert [test.status for test in resumed.tests] == ["pass"] * 3
    assert (suite / "ran").read_text().split() == ["1.py", "3.py"]

    (suite / "1.py").write_text("# RUN: false\n")  # its pass is no longer evidence
    assert zelit("run", "--resume", run).returncode == 2
    assert [test.status for test in record.read(run).tests] == ["error", "pass", "pass"]


def test_a_run_is_not_resumed_on_another_build(tmp_path, environment):
    driver = tmp_path / "libdriver.so"
    driver.write_bytes(environment().device.driver.read_bytes())
    run = tmp_path / "run"
    assert zelit("run", PASSING, "--driver", driver, "-o", run).returncode == 0
    before = (run / "run.json").read_bytes()
    assert json.loads(before)["no_hardware_pass"] == "it was simulated"

    driver.write_bytes(driver.read_bytes() + b"rebuilt")
    refused = zelit("run", "--resume", run)
    assert refused.returncode == 2 and "stack.digests.libdriver.so" in refused.stderr
    assert (run / "run.json").read_bytes() == before


def test_a_failed_set_up_replaces_the_earlier_record(tmp_path):
    run = tmp_path / "run"
    run.mkdir()
    earlier = (written(run) / "run.json").read_text()
    done = zelit("run", PASSING, "--driver", tmp_path / "absent", "-o", run)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    failed = record.read(run)
    assert not failed.complete and not failed.hardware_pass
    assert failed.reason.startswith("the set-up failed: --driver")
    assert (tmp_path / "run.1/run.json").read_text() == earlier


def test_a_program_s_output_stays_text_in_junit_and_on_the_terminal(suite, tmp_path):
    noise = "<b>]]> ]]\x01><injected/> \x1b[2J \x00 \uffff"
    (suite / "noisy.py").write_text(
        '# RUN: %python "%s"\n'
        f"import os\nos.write(1, {noise.encode()!r} + b'\\xff')\nraise SystemExit(1)\n"
    )
    done = zelit(
        "run", suite, "-o", tmp_path / "run", "--junit", tmp_path / "j.xml", "-v", *SELECTING
    )
    document = ElementTree.parse(tmp_path / "j.xml")
    spelled = r"<b>]]> ]]\x01><injected/> \x1b[2J \x00 \uffff"
    assert spelled in document.find(".//failure").text
    assert "SIMULATED" in document.find("testsuite").get("name")
    assert spelled in done.stdout and "\x1b" not in done.stdout + done.stderr


def written(folder, statuses=("pass", "xfail"), **changes):
    """A record made up to look like a GPU's. No device is involved."""
    gpu = {"name": "GPU", "pci_id": "8086:e20b", "driver_version": "1.0"}
    test = {"adapter": "v2", "params": {}, "rules": [], "seconds": 1, "signature": None}
    fields = {
        "schema": 1,
        "zelit": "0.1.0",
        "started": "2026-01-01T00:00:00+00:00",
        "complete": True,
        "reason": None,
        "hardware_pass": True,
        "simulated": False,
        "selection": {},
        "stack": None,
        "host": {"kernel": "6.14", "gpus": [gpu]},
        "device": {"name": "hardware", "devices": [gpu]},
        "tests": [test | {"id": f"{n}.py", "status": each} for n, each in enumerate(statuses)],
    }
    (folder / "run.json").write_text(json.dumps(fields | changes))
    return folder


@pytest.mark.parametrize(
    ("changes", "obstacle"),
    [
        ({}, None),
        ({"simulated": True}, "it was simulated"),
        ({"simulated": None}, "no device was seen"),
        ({"host": {"kernel": "", "gpus": []}}, "the device 8086:e20b is not on the host's PCI bus"),
        ({"host": {"kernel": "", "gpus": [], "dxg": True}}, None),
        ({"selection": {"fault": "double-free"}}, "the fault double-free was planted"),
        ({"complete": False}, "the run is not complete"),
        ({"not_run": ["9.py@v2"]}, "the run is not complete"),
        ({"statuses": ["pass", "unsupported"]}, "it has 1 unsupported"),
        ({"statuses": ["pass", "flaky", "error"]}, "it has 1 flaky, 1 error"),
        ({"statuses": ["xfail"]}, "no case passed"),
        ({"statuses": []}, "no case passed"),
    ],
)
def test_a_hardware_pass_needs_a_gpu_and_the_whole_selection(tmp_path, changes, obstacle):
    read = record.read(written(tmp_path, **changes))
    assert (read.hardware_pass, read.no_hardware_pass) == (obstacle is None, obstacle)


@pytest.mark.parametrize(
    ("lacks", "kind", "is_pass"),
    [
        (["v1"], "discrete", True),
        (["numba-dpex"], "discrete", True),
        (["two-devices", "profile"], "discrete", True),
        (["free-memory"], "integrated", True),
        (["free-memory"], "discrete", False),
        (["profile"], "discrete", False),
    ],
)
def test_only_a_case_that_applies_counts_against_a_gpu(tmp_path, lacks, kind, is_pass):
    file = written(tmp_path, statuses=["pass", "unsupported"]) / "run.json"
    fields = json.loads(file.read_text())
    fields["tests"][1]["lacks"] = lacks
    fields["device"]["devices"][0]["features"] = [kind]
    file.write_text(json.dumps(fields))
    read = record.read(tmp_path)
    assert read.hardware_pass == is_pass
    assert is_pass or read.no_hardware_pass.endswith(f"couldn't be tested without {lacks[0]}")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"schema": 2}, "schema 2"),
        ({"complete": "yes"}, "`complete` must be true or false"),
        ({"tests": [{}]}, r"`tests\[0\].id` is missing"),
        ({"statuses": ["passed"]}, "status` has the unknown value 'passed'"),
    ],
)
def test_a_damaged_record_is_refused_by_its_field(tmp_path, changes, cause):
    with pytest.raises(ZelitError, match=cause):
        record.read(written(tmp_path, **changes))
