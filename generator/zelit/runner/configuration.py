"""Setting lit up: provision and observe before the cases, and record the run after them."""

import atexit
import functools
import os
import sys
from pathlib import Path
from typing import Any

from zelit import progress
from zelit.errors import ZelitError, unknown
from zelit.runner import closing
from zelit.runner.lit_format import Case, CaseFormat
from zelit.runner.record import Run
from zelit.runner.setting import Setting
from zelit.stacks import cache
from zelit.stacks.environment import Environment, provision
from zelit.stacks.observation import Observation, observe
from zelit.stacks.selection import Selection

_TIMEOUT = 60  # seconds for a case, unless lit's --timeout is given
_GPU = "gpu"
_OWN_PARAMS = ("run", "gpu-jobs")
_LIT_PARAMS = ("config_map", "output_limit")


def configure(config: Any, lit_config: Any, suites: Path) -> None:
    suites = suites.absolute()
    try:
        _configure(config, lit_config, suites)
    except ZelitError as error:
        progress.say(f"error: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _configure(config: Any, lit_config: Any, suites: Path) -> None:
    run, observed, discovered = _start(lit_config)
    try:
        settings = [Setting.of(*each, suites) for each in observed]
    except ZelitError as error:
        run.finish([], str(error))
        raise
    config.name = "zelit"
    config.suffixes = [".py"]
    config.test_format = CaseFormat(settings, suites, run.folder, discovered)
    # lit keeps its record of times and failures here, which orders the next run.
    config.test_exec_root = str(cache.root() / "lit" / cache.digest([str(suites)]))
    Path(config.test_exec_root).mkdir(parents=True, exist_ok=True)
    config.maxIndividualTestTime = config.maxIndividualTestTime or _TIMEOUT
    if settings[0].careful:
        jobs = lit_config.params.get("gpu-jobs", "1")
        if not jobs.isdecimal() or int(jobs) < 1:
            raise ZelitError(f"gpu-jobs is a number of cases at a time, not {jobs!r}")
        lit_config.parallelism_groups[_GPU] = int(jobs)
        config.parallelism_group = _GPU


@functools.cache
def _start(lit_config: Any) -> tuple[Run, list[tuple[Environment, Observation]], list[Case]]:
    """Once for each lit, however many suites it is given."""
    params = lit_config.params
    known = [*Selection.names(), *_OWN_PARAMS]
    for name in params:
        if name not in (*known, *_LIT_PARAMS):
            raise unknown("--param", name, known)
    selection = Selection.from_options(params)
    run = Run(Path(params["run"])) if params.get("run") else None
    try:
        observed = [(each, observe(each)) for each in provision(selection).each_adapter()]
    except (ZelitError, KeyboardInterrupt) as error:
        if run:
            run.finish([], f"the set-up failed: {str(error) or 'interrupted'}")
        raise
    run = run or Run(None)
    run.describe(observed)
    for _, observation in observed:
        progress.say(observation.summary(selection.stack))
    if selection.fault:
        progress.say(f"the fault {selection.fault} is planted")

    discovered: list[Case] = []
    atexit.register(_close, run, discovered, observed[0][1].simulated)
    return run, observed, discovered


def _close(run: Run, discovered: list[Case], simulated: bool) -> None:
    """lit has no hook for the end of a run, and exits 0 when nothing ran or it was interrupted."""
    if not any(case.result for case in discovered) and _is_harmless_command():
        return
    sys.stdout.flush()
    try:
        status = closing.close(run, discovered, simulated)
    except ZelitError as error:
        progress.say(f"error: {error}")
        status = 2
    if status == 2:
        os._exit(status)


def _is_harmless_command() -> bool:
    """Whether lit was only asked to list something, or told that an empty run is fine."""
    listing = ("--show-suites", "--show-tests", "--show-used-features", "--allow-empty-runs")
    return any(argument in listing for argument in sys.argv)
