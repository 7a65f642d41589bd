"""Running cases one after the other in one process, which saves the stack's start for each.

    python -P -m zelit.harness.series

It reads a case's path from each line of its input, and runs it at once. `traces` parts its
output. A case that stops or crashes ends the process, and its trace is the last.
"""

import gc
import os
import runpy
import sys
from collections.abc import Iterable, Iterator

from zelit.harness.idleness import wait_until_settled

_SEPARATOR = b"[zelit] series: the case has ended\n"


def traces(output: Iterable[bytes]) -> Iterator[list[bytes]]:
    """The lines of each case, as soon as it has ended. Each is a whole trace for a ledger.

    After the last case comes what the process printed as it exited, which may be nothing.
    """
    lines: list[bytes] = []
    for line in output:
        if line.rstrip().endswith(_SEPARATOR.rstrip()):
            yield lines
            lines = []
        else:
            lines.append(line)
    yield lines


def main() -> None:
    for line in sys.stdin.buffer:
        runpy.run_path(os.fsdecode(line.rstrip(b"\r\n")), run_name="__main__")
        # What the case's variables held, and the runtime's threads, must end within its trace.
        gc.collect()
        gc.freeze()  # or each collection would go through all of numpy and dpctl again
        wait_until_settled()
        sys.stdout.flush()
        os.write(2, _SEPARATOR)


if __name__ == "__main__":
    main()
