"""The fast path changes how long a case takes, and nothing that is said about it."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from zelit.resources import ROOT, SUITES
from zelit.runner.commands import filter_trace
from zelit.trace.ledger import Ledger

SLOW = {"LIT_OPTS": "--param fast-path=0"}
RUN = '# RUN: env UR_L0_DEBUG=1 {env} %python "%s" 2>&1 | %ledger | filecheck "%s"\n'
CASE = """\
import os, pathlib, sys, time
from zelit.harness import case
here = pathlib.Path(__file__)
{before}
with case({arguments}) as t:
    {body}
# CHECK: end of trace: 0 findings
"""
# A forked case's backtrace has the parent's frames at its bottom.
VARYING = r"0x[0-9a-f]+|line \d+|(?m:^( +)backtrace .*\n(?:\1 .*\n)*)"
IS_FORKED = "b'zelit.harness.parent' in pathlib.Path('/proc/self/cmdline').read_bytes()"
STAYS = "here.with_suffix('.pid').write_text(f'{os.getpid()} {os.getppid()}'); time.sleep(600)"


def write(path, *, env="", before="", arguments="", body="pass", run=RUN):
    path.write_text(run.format(env=env) + CASE.format(**locals()))


def said(done):
    """Each outcome, without what differs from one run to the next."""
    return [
        {
            name: re.sub(VARYING, "", str(value).replace(str(done.folder), ""))
            for name, value in test.items()
            if name not in ("seconds", "crash")
        }
        for test in done.tests
    ]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("fault", "statuses"),
    [
        (None, {"pass", "xfail"}),
        ("transfer-leaks", {"fail", "xfail"}),
        ("kernel-skipped", {"fail"}),
        ("crash-at-exit", {"crash"}),
    ],
)
def test_both_ways_give_the_same_verdicts(run_cases, fault, statuses):
    cases = [SUITES / f"buffer-ownership/used/transfer-{kind}.py" for kind in ("host", "device")]
    if not fault:  # one with %raw, and one without SYCL
        cases += [min((SUITES / name).rglob("*.py")) for name in ("accounting/raw", "level-zero")]
    arguments = [*cases, "--adapter", "v2", *(["--fault", fault] if fault else [])]
    fast, slow = run_cases(*arguments), run_cases(*arguments, env=SLOW)
    assert set(fast.statuses) == statuses
    assert (said(fast), fast.returncode) == (said(slow), slow.returncode)


@pytest.mark.parametrize("size", [1, 7, 1000, 1 << 20])
def test_the_ledger_is_the_same_however_the_trace_arrives(tmp_path, size):
    trace = (ROOT / "tests/trace/logs/case-double-free.log").read_bytes().rstrip()
    chunks = [trace[start : start + size] for start in range(0, len(trace), size)]
    ledger = filter_trace(["--save", str(tmp_path / "saved")], chunks)
    assert ledger.stdout.splitlines() == list(Ledger().read(trace.splitlines()))
    assert (ledger.status, (tmp_path / "saved").read_bytes()) == (0, trace)


def test_a_trace_that_cannot_be_saved_is_an_error_of_the_ledger():
    _, status, _, stderr = filter_trace(["--save", "/dev/full"], [b"a line\n"])
    assert status == 2 and "No space left" in stderr


def test_a_case_that_ends_oddly_is_reported_alike(run_cases, own_suite):
    write(own_suite / "exits.py", before="sys.exit(7)")
    write(own_suite / "raises.py", before="raise ValueError(__name__, sys.argv[1:], sys.path[0])")
    write(own_suite / "signal.py", body="os.abort()")
    write(own_suite / "unchecked.py", body="pass\n# CHECK: never printed")
    write(own_suite / "unparsed.py", before="(")
    arguments = [own_suite, "--adapter", "v1", "-j1", "-v"]
    order = "--order=lexical "
    fast = run_cases(*arguments, env={"LIT_OPTS": order})
    slow = run_cases(*arguments, env={"LIT_OPTS": order + SLOW["LIT_OPTS"]})
    assert fast.statuses == ["error", "error", "crash", "fail", "error"]
    assert said(fast) == said(slow)

    def report(done):
        text = done.stdout.replace(str(done.folder), "")
        return re.sub(f"Testing Time: .*|{VARYING}", "", text)

    assert "Traceback" in fast.stdout and "command stderr" in fast.stdout
    assert report(fast) == report(slow)


def test_what_is_forked_and_what_each_case_starts_with(run_cases, own_suite):
    note = (
        "import json; maps = pathlib.Path('/proc/self/maps').read_text(); "
        f"here.with_suffix('.json').write_text(json.dumps([{IS_FORKED}, 'libsycl' in maps, "
        "'libresolv' in maps, os.getenv('MINE'), os.getenv('LIT_CURRENT_TESTCASE'), os.getpid()]));"
        " sys.exit()"
    )
    cases = {
        "usual": ({}, [True, True, False, None]),
        "variable": ({"env": "MINE=1"}, [True, True, False, "1"]),
        "preload": ({"env": "LD_PRELOAD=libresolv.so.2"}, [True, True, True, None]),
        "no-sycl": ({"arguments": "sycl=False"}, [True, False, False, None]),
        "own-variable": ({"body": "os.environ['MINE'] = '2'"}, [False, False, False, None]),
        "loader": ({"env": "LD_PRELOAD=libze_loader.so.1"}, [False, False, False, None]),
        "noisy-start": ({"env": "PYTHONPROFILEIMPORTTIME=1"}, [False, False, False, None]),
        "other-shape": ({"run": RUN.replace("2>&1", "2>&1 | cat")}, [False, False, False, None]),
        "unset": ({"env": "-u MINE"}, [False, False, False, None]),
    }
    for name, (parts, _) in cases.items():
        write(own_suite / f"{name}.py", before=note, **parts)
    run_cases(own_suite, "--adapter", "v1", "-j1")
    notes = {name: json.loads((own_suite / f"{name}.json").read_text()) for name in cases}
    for name, (_, expected) in cases.items():
        assert notes[name][:-1] == [*expected, f"zelit :: {name}.py@v1"], name
    assert len({each[-1] for each in notes.values()}) == len(cases)

    run_cases(own_suite / "usual.py", "--adapter", "v1", env=SLOW)
    assert json.loads((own_suite / "usual.json").read_text())[0] is False


def test_a_timeout_keeps_the_trace_and_the_next_case_runs(run_cases, own_suite):
    write(own_suite / "1.py", body=f"os.write(2, b'no newline'); {STAYS}")
    write(own_suite / "2.py", body=f"assert {IS_FORKED}")
    options = {"LIT_OPTS": "--order=lexical --timeout=15"}
    done = run_cases(own_suite, "--adapter", "v1", "-j1", env=options)
    assert done.statuses == ["timeout", "pass"]
    assert (done.folder / done.tests[0]["trace"]).read_bytes().endswith(b"no newline")
    assert all(is_gone(int(pid)) for pid in (own_suite / "1.pid").read_text().split())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_stopping_lit_leaves_no_process(own_suite, tmp_path, number):
    write(own_suite / "1.py", body=f"assert {IS_FORKED}; {STAYS}")
    params = ["device=reference", "adapter=v1", f"run={tmp_path / 'run'}"]
    lit = Path(sys.executable).with_name("lit")
    pids = own_suite / "1.pid"
    with subprocess.Popen([lit, *(f"--param={each}" for each in params), own_suite]) as process:
        wait_until(lambda: process.poll() is not None or (pids.exists() and pids.read_text()))
        os.kill(process.pid, number)
    wait_until(lambda: all(is_gone(int(pid)) for pid in pids.read_text().split()))


def test_smoke_selects_the_tagged_cases_and_none_is_an_error(run_cases, own_suite):
    (own_suite / "plain.py").write_text("# RUN: true\n")
    arguments, smoke = [own_suite, "--adapter", "v1"], {"LIT_OPTS": "--param smoke=1"}
    empty = run_cases(*arguments, env=smoke)
    assert empty.returncode == 2 and "no case was selected" in empty.stderr

    (own_suite / "tagged.py").write_text("# TAGS: smoke\n# RUN: true\n")
    done = run_cases(*arguments, env=smoke)
    assert (done.returncode, [test["id"] for test in done.tests]) == (0, ["tagged.py"])

    slip = run_cases(*arguments, env={"LIT_OPTS": "--param smoke=maybe"})
    assert slip.returncode == 2 and "--param smoke is 1 or 0, not 'maybe'" in slip.stderr
