"""The reproducer's folder: writing the test and its script, and running that."""

import shlex
import subprocess
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import jinja2

from zelit.cases import compiled
from zelit.cases.emitters.standalone import cpp
from zelit.cases.emitters.standalone.writer import Test
from zelit.errors import ZelitError
from zelit.files import expand, write_atomically
from zelit.reproduce.trials import Trial
from zelit.runner.case import TIMEOUT
from zelit.runner.setting import spell_options

SCRIPT, REPORT = "run.sh", "report.md"

_RUNS_OF_A_RACE = 100


@dataclass(frozen=True)
class Verdict:
    """Of run.sh."""

    shows: bool | None  # None if the test couldn't be run
    output: str


def check_free(folder: Path) -> None:
    """Someone may have edited an earlier reproducer."""
    for pattern in ("test.cpp", "test.py", SCRIPT, REPORT, "*.spv"):
        for path in folder.glob(pattern):
            raise ZelitError(f"{path} is in the way: remove it, or name another folder")
    folder.mkdir(parents=True, exist_ok=True)


def write(folder: Path, test: Test, trial: Trial) -> None:
    is_cpp = test.name == "test.cpp"
    options = dict(trial.options)
    if "driver" in options:
        options["driver"] = str(expand(options["driver"]).absolute())
    script = templates().get_template("run.sh.j2")
    text = script.render(
        test=test,
        is_cpp=is_cpp,
        tool="icpx" if is_cpp else "dpex-python" if "numba_dpex" in test.text else "python",
        scripts=sysconfig.get_path("scripts"),
        options=spell_options(options),
        runs=_RUNS_OF_A_RACE if trial.is_race else 1,
        timeout=TIMEOUT,
    )
    write_atomically(folder / test.name, cpp.formatted(test.text) if is_cpp else test.text)
    for name, content in {**test.inputs, SCRIPT: text.encode()}.items():
        write_atomically(folder / name, content)
    (folder / SCRIPT).chmod(0o755)


def remove(folder: Path, test: Test) -> None:
    for name in (test.name, *test.inputs):
        (folder / name).unlink()


def run(folder: Path, options: Mapping[str, str]) -> Verdict:
    """`options` take the place of the script's own."""
    done = subprocess.run(
        ["bash", SCRIPT, *(f"--{name}={value}" for name, value in options.items())],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    shows = {0: False, 1: True}.get(done.returncode)
    # What zelit says of its set-up is no part of the test's output, unless that is what failed.
    lines = done.stdout.splitlines()
    kept = [line for line in lines if shows is None or not line.startswith("zelit: ")]
    return Verdict(shows, "\n".join(kept))


def templates() -> jinja2.Environment:
    jinja = compiled.environment(jinja2.FileSystemLoader(Path(__file__).parent))
    jinja.filters["quoted"] = shlex.quote
    return jinja
