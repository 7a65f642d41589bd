"""An arm's process is bounded, and how it ended is laid at the right step."""

import os
import signal
import sys

import pytest

from zelit.harness.probe.plan import Request
from zelit.probe import arm, process

PRELUDE = """
import json, os, signal, sys, time
def done(step):
    answer = {"step": step, "status": "pass", "detail": ""}
    os.write(int(sys.argv[1]), json.dumps(answer).encode() + b"\\n")
done("start")
"""


def run(source, then=5):
    return process.run([sys.executable, "-c", PRELUDE + source], os.environ, first=30, then=then)


@pytest.mark.parametrize(
    ("source", "last"),
    [
        ("done('kernel'); done('exit')", ("exit", "pass", "")),
        ("os.kill(os.getpid(), signal.SIGKILL)", ("kernel", "crash", "killed by SIGKILL")),
        ("sys.exit('Abort was called')", ("kernel", "crash", "exit status 1: Abort was called")),
        ("pass", ("kernel", "crash", "exit status 0")),
        ("done('kernel'); done('exit'); os._exit(3)", ("exit", "crash", "exit status 3")),
    ],
)
def test_endings(source, last):
    asked = arm.Arm(Request("raw", ("start", "kernel", "exit")))
    assert arm.results_of(asked, run(source))[-1] == last


@pytest.mark.parametrize("source", ["", "os.closerange(1, 1024)\n"])
def test_a_hang_is_killed(source):
    ending = run(f"print(os.getpid(), flush=True)\n{source}time.sleep(60)", then=0.3)
    assert (ending.status, ending.waited) == (None, 0.3)
    with pytest.raises(ProcessLookupError):
        os.kill(int(ending.output), 0)


def test_output_is_no_sign_of_life():
    assert run("while True: print(flush=True); time.sleep(0.01)", then=0.3).status is None


def test_endless_output_ends_the_arm():
    ending = run("while True: os.write(2, bytes(1 << 16))", then=60)
    asked = arm.Arm(Request("raw", ("start", "kernel")))
    assert arm.results_of(asked, ending)[-1] == ("kernel", "hang", "no answer in 32 MiB of output")


def test_a_child_left_holding_the_pipes_is_no_hang():
    ending = run("child = os.fork()\nprint(child) if child else time.sleep(60)")
    os.kill(int(ending.output), signal.SIGKILL)
    assert ending.status == 0
