import os
import pty
import subprocess
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def program():
    return Path(sysconfig.get_path("scripts")) / "zelit"


@pytest.fixture(scope="session")
def on_a_terminal():
    """on_a_terminal(command, **variables): all that it shows there."""

    def run(command, **variables):
        ours, theirs = pty.openpty()
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        env = inherited | {"TERM": "xterm"} | variables
        shown = b""
        with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env):
            os.close(theirs)
            with suppress(OSError):  # which is how a terminal ends
                while data := os.read(ours, 4096):
                    shown += data
        os.close(ours)
        return shown.decode()

    return run
