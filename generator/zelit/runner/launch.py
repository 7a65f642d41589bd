"""Starting lit: in this process, for a new run or to resume one, or in a process of its own."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import lit.main

from zelit.errors import ZelitError
from zelit.runner import record
from zelit.runner.closing import Closing
from zelit.runner.text import last_words

_LIT = (sys.executable, "-P", "-c", "import lit.main; lit.main.main()")


class LitExit(NamedTuple):
    status: int
    closing: Closing | None  # None if lit gave up before it reached a suite of ours


def arguments(
    paths: Sequence[Path],
    params: Mapping[str, object],
    flags: Mapping[str, object],
    *,
    verbose: bool = False,
) -> list[str]:
    """lit's command line. What has no value is left out."""
    return [
        "--succinct" if sys.stdout.isatty() else "--no-progress-bar",
        *(["--verbose"] if verbose else []),
        *(f"--param={name}={value}" for name, value in params.items() if value),
        *(f"--{name}={value}" for name, value in flags.items() if value),
        # Absolute, so that none is taken for an option. After a `--`, LIT_OPTS would be paths.
        *(str(path.absolute()) for path in paths),
    ]


def start(words: Sequence[str]) -> LitExit:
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
    return LitExit(closed if closed > 1 else status, closing)


def apart(words: Sequence[str], run: Path) -> None:
    """Run lit quietly in a process of its own, for the record that it leaves in `run`."""
    done = subprocess.run(
        [*_LIT, *words],
        # A filter, a shard or a list of expected failures that is meant for other runs would hide
        # a case.
        env={name: value for name, value in os.environ.items() if not name.startswith("LIT_")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if not (run / record.NAME).exists():
        raise ZelitError(f"lit found nothing to run: {last_words(done.stderr)}")


def resume(run: Path, jobs: int | None, verbose: bool = False) -> LitExit:
    """Start lit as it was started for `run`, in the same folder and with the same variables."""
    earlier = record.read(run).lit
    if earlier is None:
        raise ZelitError(f"can't resume {run}: its record doesn't say how it was started")
    # lit would count the kept failures towards a limit, and stop at the same place again.
    further = [f"--param=resume={run.absolute()}", f"--max-failures={sys.maxsize}"]
    if verbose:
        further.append("--verbose")
    if jobs:
        further += [f"--workers={jobs}", f"--param=gpu-jobs={jobs}"]
    try:
        os.chdir(earlier.folder)
    except OSError as error:
        raise ZelitError(
            f"can't resume {run}, which was started in {earlier.folder}: {error.strerror}"
        ) from error
    for name in [name for name in os.environ if name.startswith("LIT_")]:
        del os.environ[name]
    os.environ.update(earlier.variables)
    words = [*earlier.arguments, *shlex.split(os.environ.pop("LIT_OPTS", ""))]
    end = words.index("--") if "--" in words else len(words)
    return start([*words[:end], *further, *words[end:]])
