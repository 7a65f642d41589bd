"""Starting lit in this process, for a new run or to resume one."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import lit.main

from zelit.errors import ZelitError
from zelit.runner import record
from zelit.runner.closing import Closing


class Ending(NamedTuple):
    status: int
    closing: Closing | None  # None if lit gave up before it reached a suite of ours


def arguments(
    paths: Sequence[Path], params: Mapping[str, object], flags: Mapping[str, object]
) -> list[str]:
    """lit's command line. What has no value is left out."""
    return [
        "--succinct" if sys.stdout.isatty() else "--no-progress-bar",
        "--verbose",
        *(f"--param={name}={value}" for name, value in params.items() if value),
        *(f"--{name}={value}" for name, value in flags.items() if value),
        # Absolute, so that none is taken for an option. After a `--`, LIT_OPTS would be paths.
        *(str(path.absolute()) for path in paths),
    ]


def start(words: Sequence[str]) -> Ending:
    sys.argv = ["lit", *words]
    status = 0
    try:
        lit.main.main()
    except SystemExit as ended:
        status = ended.code if isinstance(ended.code, int) else 2
    except KeyboardInterrupt:
        status = 130
    closing = Closing.current
    closed = closing.close() if closing else 0
    return Ending(closed if closed > 1 else status, closing)


def resume(run: Path, jobs: int | None) -> Ending:
    """Start lit as it was started for `run`, in the same folder and with the same variables."""
    earlier = record.read(run).get("lit")
    if earlier is None:
        raise ZelitError(f"can't resume {run}: its record doesn't say how it was started")
    # lit would count the kept failures towards a limit, and stop at the same place again.
    further = [f"--param=resume={run.absolute()}", f"--max-failures={sys.maxsize}"]
    if jobs:
        further += [f"--workers={jobs}", f"--param=gpu-jobs={jobs}"]
    try:
        os.chdir(earlier["folder"])
    except OSError as error:
        raise ZelitError(
            f"can't resume {run}, which was started in {earlier['folder']}: {error.strerror}"
        ) from error
    for name in [name for name in os.environ if name.startswith("LIT_")]:
        del os.environ[name]
    os.environ.update(earlier["variables"])
    words = [*earlier["arguments"], *shlex.split(os.environ.pop("LIT_OPTS", ""))]
    end = words.index("--") if "--" in words else len(words)
    return start([*words[:end], *further, *words[end:]])
