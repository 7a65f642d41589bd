"""Setting lit up: provision and observe before the cases, and record the run after them."""

import functools
import sys
from pathlib import Path
from typing import Any

from zelit import progress
from zelit.cases.source import SMOKE
from zelit.errors import ZelitError, unknown
from zelit.install import cache, parallel
from zelit.runner.case import TIMEOUT
from zelit.runner.closing import Closing
from zelit.runner.lit_format import DEVICE_LOST, CaseFormat
from zelit.runner.recording import Run
from zelit.runner.setting import Setting
from zelit.runner.text import one_line, printable
from zelit.stacks import libraries
from zelit.stacks.environment import Environment, provision
from zelit.stacks.observation import Observation, observe
from zelit.stacks.selection import Selection

_GPU = "gpu"
_FAST_PATH = "fast-path"
_OWN_PARAMS = ("run", "resume", "gpu-jobs", SMOKE, _FAST_PATH)
_INNER_PARAMS = ("config_map", "output_limit", "listing")  # lit's, and that of --on
_SWITCH = {"": True, "1": True, "true": True, "0": False, "false": False}

_Observed = list[tuple[Environment, Observation]]


def configure(config: Any, lit_config: Any, suites: Path) -> None:
    suites = suites.absolute()
    progress.honour_no_color()
    try:
        _configure(config, lit_config, suites)
    except ZelitError as error:
        if Closing.current:
            Closing.current.set_up_failure = str(error)
        else:
            progress.say(f"error: {printable(str(error))}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _configure(config: Any, lit_config: Any, suites: Path) -> None:
    closing, observed = _start(lit_config)
    settings = [Setting.of(*each, suites) for each in observed]
    config.name = "zelit-SIMULATED" if closing.run.record.simulated else "zelit"  # for JUnit
    config.suffixes = [".py"]
    listing = Path(name).absolute() if (name := lit_config.params.get("listing")) else None
    config.test_format = CaseFormat(
        settings,
        suites,
        closing.run,
        closing.discovered,
        listing,
        only_smoke=_switch(lit_config.params, SMOKE, default=False),
        is_fast=_switch(lit_config.params, _FAST_PATH, default=True),
    )
    # lit keeps its record of times and failures here, which orders the next run.
    config.test_exec_root = str(cache.scratch(f"lit/{cache.digest([str(suites)])}"))
    Path(config.test_exec_root).mkdir(parents=True, exist_ok=True)
    config.maxIndividualTestTime = config.maxIndividualTestTime or TIMEOUT
    if settings[0].careful:
        jobs = lit_config.params.get("gpu-jobs", "1")
        if not jobs.isdecimal() or int(jobs) < 1:
            raise ZelitError(f"gpu-jobs is a number of cases at a time, not {jobs!r}")
        lit_config.parallelism_groups[_GPU] = int(jobs)
        config.parallelism_group = _GPU


def _switch(params: dict[str, str], name: str, *, default: bool) -> bool:
    value = params.get(name, str(default))
    if value.lower() not in _SWITCH:
        raise ZelitError(f"--param {name} is 1 or 0, not {value!r}")
    return _SWITCH[value.lower()]


@functools.cache
def _start(lit_config: Any) -> tuple[Closing, _Observed]:
    """Once for each lit, however many suites it is given."""
    params = lit_config.params
    if params.get("resume"):
        run = Run.reopen(Path(params["resume"]))
        run.describe(observed := _observe(params, run.folder), resumed=True)
        (run.folder / DEVICE_LOST).unlink(missing_ok=True)
        return Closing(run), observed
    # Before anything can fail, or an earlier run's record would stand for this one.
    closing = Closing(Run.start(Path(params["run"]) if params.get("run") else None))
    closing.run.describe(observed := _observe(params, closing.run.folder), resumed=False)
    return closing, observed


def _observe(params: dict[str, str], logs: Path) -> _Observed:
    known = [*Selection.names(), *_OWN_PARAMS]
    for name in params:
        if name not in (*known, *_INNER_PARAMS):
            raise unknown("--param", name, known)
    selection = Selection.from_options(params)
    first, *others = provision(selection).each_adapter()  # a GPU is given one adapter at a time
    with progress.if_slow("trying the device"), parallel.Steps() as steps:
        pending = [(each, steps.start(observe, each, logs)) for each in others]
        observed = [
            (first, observe(first, logs)),
            *((each, seen.result()) for each, seen in pending),
        ]
    for _, observation in observed:
        progress.say(one_line(observation.summary(selection.stack)))
    libraries.check_tested(first.stack, [observation.adapter for _, observation in observed])
    for name, file in first.stack.replaced.items():
        progress.say(one_line(f"{name} is {file}, in place of the stack's own"))
    if selection.fault:
        progress.say(f"the fault {selection.fault} is planted")
    return observed
