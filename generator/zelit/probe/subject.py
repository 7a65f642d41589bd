"""What the probe examines: the caller's own runtime and loader, unless told otherwise."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from zelit.errors import ZelitError
from zelit.files import expand
from zelit.harness.faults import FAULTS
from zelit.install import cache
from zelit.stacks import loader, stack
from zelit.stacks.environment import Environment
from zelit.stacks.selection import Selection
from zelit.stacks.stack import Stack
from zelit.stacks.suspects import CALLERS, CONTROL, ZELITS, Suspects

__all__ = ["CALLERS", "CONTROL", "ZELITS", "Subject", "choose"]

_HAS_DPCTL = """
import sys
if sys.version_info < (3, 10): sys.exit("is older than Python 3.10")
import importlib.util
if not importlib.util.find_spec("dpctl"): sys.exit("has no dpctl")
"""


@dataclass(frozen=True)
class Subject:
    environment: Environment
    runtime: str | None  # whose; None if there is no dpctl to run the SYCL arms with
    loader: str
    notes: tuple[str, ...] = ()

    @property
    def variables(self) -> dict[str, str]:
        variables = self.environment.variables
        variables["ONEAPI_DEVICE_SELECTOR"] = "level_zero:*"  # the arms choose by the mask alone
        variables["PYTHONSAFEPATH"] = "1"
        # oneAPI's setvars.sh may be how the caller's Python finds dpctl. An image's borrows ours.
        if self.runtime == CALLERS and not self.environment.stack.libraries:
            paths = [variables["PYTHONPATH"], os.environ.get("PYTHONPATH")]
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
            variables |= {name: os.environ[name] for name in ["PYTHONHOME"] if name in os.environ}
        return variables

    def control_loader(self) -> Path | None:
        """The folder of a loader to try in place of the caller's, if that takes no download."""
        release = Selection.loader
        at_hand = self.loader == CALLERS and cache.entries(f"loaders/{release}")
        return loader.install(release) if at_hand else None


def choose(options: Mapping[str, str], python: str | None) -> Subject:
    selection = Selection.from_options(options)
    if python and "stack" in options:
        raise ZelitError("--python and --stack each name a runtime; give one of them")
    if selection.fault and not FAULTS[selection.fault].in_device:
        raise ZelitError(
            f"the fault {selection.fault} is planted in the cases' harness, which no arm uses"
        )
    named = _named_python(python) if python else None
    suspects = Suspects.of(options)
    runtime: str | None
    notes: list[str] = []
    if named:
        installed, runtime = _callers(named), CALLERS
    elif suspects.takes_a_stack:
        installed, runtime = stack.install(selection.stack), suspects.runtime_from
    else:
        installed, runtime, notes = _callers_or_next_best(selection.stack)
    return Subject(suspects.environment(installed), runtime, suspects.loader_from, tuple(notes))


def _callers(python: Path) -> Stack:
    """A stack with no folders of its own: the caller's variables and run paths choose them."""
    return Stack(CALLERS, "", python, (), Path())


def _callers_or_next_best(release: str) -> tuple[Stack, str | None, list[str]]:
    lacks = []
    for python in _pythons_on_path():
        lack = _lack(python)
        if lack is None:
            return _callers(python), CALLERS, []
        lacks.append(f"{python} {lack}")
    why = f"No Python on PATH has dpctl ({'; '.join(lacks) or 'there is none'})"
    cure = "Name yours with --python"
    # A download of gigabytes is for the caller to ask for.
    if cache.entries(f"stacks/{release}"):
        note = f"{why}, so the SYCL arms used zelit's stack {release}, as a control. {cure}."
        return stack.install(release), CONTROL, [note]
    note = f"{why}, so no SYCL arm ran. {cure}, or install a control with --stack {release}."
    return _callers(Path(sys.executable)), None, [note]


def _pythons_on_path() -> Iterator[Path]:
    """One from each folder: tools/run puts zelit's own first, before the caller's."""
    for folder in dict.fromkeys(os.path.realpath(each) for each in os.get_exec_path() if each):
        if found := shutil.which("python3", path=folder) or shutil.which("python", path=folder):
            yield Path(found)


def _named_python(name: str) -> Path:
    found = shutil.which(expand(name))
    if found is None:
        raise ZelitError(f"--python {name}: no such program")
    if lack := _lack(Path(found)):
        raise ZelitError(f"--python {name}: it {lack}")
    return Path(found).absolute()  # not resolved: a virtual environment's is a link


def _lack(python: Path) -> str | None:
    """Why the SYCL arms can't run in it."""
    try:
        done = subprocess.run(
            [python, "-c", f"{_HAS_DPCTL}print('dpctl')"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=30,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return "doesn't run"
    if done.stdout.endswith("dpctl\n"):
        return None
    said = done.stderr.strip()
    return said if said and f'"{said}"' in _HAS_DPCTL else "is not a working Python"
