"""Running the programs that set-up relies on, and saying in one message why one failed.

tools/run imports this module before anything is installed, so it needs the standard library alone.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from zelit.errors import ZelitError
from zelit.install import cache

_DISK_FULL = re.compile(r"No space left on device|Disk quota exceeded|os error (28|122)\b")
_NO_NETWORK = re.compile(
    r"error sending request|dns error|name resolution|Network is unreachable|Connection refused"
    r"|network was disabled|Network connectivity is disabled|NewConnectionError|ProxyError",
    re.IGNORECASE,
)


def run(command: Sequence[str | Path], purpose: str, *, scratch: Path) -> str:
    """Run a program to its end and return its output. `purpose` completes "can't ...".

    Its temporary files go under `scratch`, so that only the cache's disk needs room.
    """
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        done = subprocess.run(
            command,
            env={**os.environ, "TMPDIR": temporary},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
    if done.returncode:
        raise failure(purpose, done.stdout or f"{command[0]} ended with status {done.returncode}")
    return done.stdout


def failure(purpose: str, output: str) -> ZelitError:
    if _DISK_FULL.search(output):
        return cache.disk_full()
    if cause := _NO_NETWORK.search(output):
        return ZelitError(
            f"can't {purpose}: the package index can't be reached ({cause[0]}). The first run "
            "needs the network; connect, or set HTTPS_PROXY, and run it again."
        )
    tail = "\n".join(f"  {line}" for line in output.strip().splitlines()[-15:])
    return ZelitError(f"can't {purpose}:\n{tail}")
