"""No exception gets past a case, wherever it is raised. These need no stack."""

import subprocess
import sys

import pytest

from zelit.resources import PACKAGE

PROGRAM = """
import atexit, ctypes, sys, threading
sys.path.append({folder!r})
from zelit.harness.running import marked, never_waiting

class Doomed:
    def __del__(self):
        1 / 0

def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()

with marked((KeyError,)):
    {statement}
"""


def run(statement):
    source = PROGRAM.format(folder=str(PACKAGE.parent), statement=statement)
    return subprocess.run([sys.executable, "-IS", "-c", source], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("statement", "marker"),
    [
        ("in_thread(lambda: 1 / 0)", "broken ZeroDivisionError: division by zero (in a thread)"),
        ("in_thread(lambda: {}['stack'])", "refused KeyError: 'stack' (in a thread)"),
        ("in_thread(lambda: sys.exit(3))", "broken SystemExit: 3 (in a thread)"),
        ("threading.Timer(0.05, lambda: 1 / 0).start()", "(in a thread)"),
        ("Doomed()", "broken ZeroDivisionError: division by zero (in a destructor or a callback)"),
        ("until_exit = Doomed()", "(in a destructor or a callback)"),
        ("ctypes.CFUNCTYPE(None)(lambda: 1 / 0)()", "(in a destructor or a callback)"),
        ("atexit.register(lambda: 1 / 0)", "(in a destructor or a callback)"),
    ],
)
def test_an_exception_that_python_would_only_print_fails_the_case(statement, marker):
    done = run(statement)
    assert done.returncode == 1
    assert marker in done.stderr and "Traceback" in done.stderr


def test_a_thread_may_leave_by_sys_exit():
    done = run("in_thread(sys.exit)")
    assert (done.returncode, done.stderr.split()[-1]) == (0, "end")


@pytest.mark.parametrize(
    ("call", "is_stuck"),
    [
        ("(lock := threading.Lock()).acquire(); lock.acquire()", True),
        ("[time.sleep(0.005) for _ in range(60)]", False),  # slow, but it keeps waking
    ],
)
def test_a_deadlock_stops_the_case_with_no_timeout(call, is_stuck):
    done = run(f"import time\n    with never_waiting('call'): {call}")
    assert done.returncode == is_stuck
    assert ("stuck deadlock in call" in done.stderr) == is_stuck
