"""A program that touches a device can't hold zelit up, whatever it leaves behind."""

import os
import signal
import sys

from zelit import supervisor


def run(source, seconds):
    return supervisor.run([sys.executable, "-ISuc", source], os.environ, seconds)


def test_a_hung_program_gives_what_it_has_printed():
    assert run("import time; print('so far'); time.sleep(60)", 1) == (None, b"so far\n")


def test_a_child_that_keeps_the_pipe_open_is_not_waited_for():
    source = "import os, time\nif child := os.fork(): print(child); os._exit(3)\ntime.sleep(60)"
    status, output = run(source, 30)
    os.kill(int(output), signal.SIGKILL)  # which raises if it had been waited for
    assert status == 3
