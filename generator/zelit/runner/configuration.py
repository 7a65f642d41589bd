"""Setting lit up: provision and observe before the cases, and record the run after them."""

import functools
import sys
from pathlib import Path
from typing import Any

from zelit import interpreter, progress
from zelit.cases.source import SMOKE
from zelit.errors import OUT_OF_MEMORY, ZelitError, unknown
from zelit.install import cache, parallel
from zelit.runner.case import TIMEOUT
from zelit.runner.closing import Closing
from zelit.runner.lit_format import DEVICE_LOST, CaseFormat
from zelit.runner.recording import Run
from zelit.runner.setting import Setting
from zelit.runner.text import one_line, printable
from zelit.stacks import libraries
from zelit.stacks.environment import Environment, provision
from zelit.stacks.features import REPEATED
from zelit.stacks.observation import Observation, observe
from zelit.stacks.selection import Selection

_GPU = "gpu"
_FAST_PATH = "fast-path"
_OWN_PARAMS = ("run", "resume", "gpu-jobs", "repeat", SMOKE, _FAST_PATH)
_INNER_PARAMS = ("config_map", "output_limit", "listing")  # lit's, and that of --on
_SWITCH = {"": True, "1": True, "true": True, "0": False, "false": False}

_Observed = list[tuple[Environment, Observation]]


def configure(config: Any, lit_config: Any, suites: Path) -> None:
    interpreter.drop_inspect_mode()
    suites = suites.absolute()
    progress.honour_no_color()
    try:
        _configure(config, lit_config, suites)
    except (ZelitError, OSError, MemoryError) as error:
        cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)
        if Closing.current:
            Closing.current.set_up_failure = cause
        else:
            progress.say(f"error: {printable(cause)}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _configure(config: Any, lit_config: Any, suites: Path) -> None:
    closing, observed = _start(lit_config)
    settings = [Setting.of(*each, suites) for each in observed]
    repeat = _count(lit_config.params, "repeat", "a number of runs of each case")
    for setting in settings if repeat > 1 else ():
        setting.features.add(REPEATED)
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
        repeat=repeat,
    )
    # lit keeps its record of times and failures here, which orders the next run.
    config.test_exec_root = str(cache.scratch(f"lit/{cache.digest([str(suites)])}"))
    Path(config.test_exec_root).mkdir(parents=True, exist_ok=True)
    config.maxIndividualTestTime = config.maxIndividualTestTime or TIMEOUT
    if settings[0].careful:
        jobs = _count(lit_config.params, "gpu-jobs", "a number of cases at a time")
        lit_config.parallelism_groups[_GPU] = jobs
        config.parallelism_group = _GPU


def _count(params: dict[str, str], name: str, meaning: str) -> int:
    value = params.get(name, "1")
    if not value.isdecimal() or int(value) < 1:
        raise ZelitError(f"{name} is {meaning}, not {value!r}")
    return int(value)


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
        run.describe(observed := _observe(params, run), resumed=True)
        (run.folder / DEVICE_LOST).unlink(missing_ok=True)
        return Closing(run), observed
    # Before anything can fail, or an earlier run's record would stand for this one.
    closing = Closing(Run.start(Path(params["run"]) if params.get("run") else None))
    closing.run.describe(observed := _observe(params, closing.run), resumed=False)
    return closing, observed


def _observe(params: dict[str, str], run: Run) -> _Observed:
    known = [*Selection.names(), *_OWN_PARAMS]
    for name in params:
        if name not in (*known, *_INNER_PARAMS):
            raise unknown("--param", name, known)
    selection = Selection.from_options(params)
    first, *others = provision(selection).each_adapter()  # a GPU is given one adapter at a time
    run.hold_temporary_files()
    with progress.if_slow("trying the device"), parallel.Steps() as steps:
        pending = [(each, steps.start(observe, each, run.folder)) for each in others]
        observed = [
            (first, observe(first, run.folder)),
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
