"""`zelit sweep`."""

import os
import re
import shlex
import sys
from pathlib import Path

import click

from zelit import progress, stored
from zelit.cli.case_paths import CasePath
from zelit.cli.options import in_parallel, selecting
from zelit.devices import device
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.runner import folders, workers
from zelit.runner.case import TIMEOUT
from zelit.runner.setting import Setting, spell_options
from zelit.runner.text import one_line
from zelit.selftest import cases
from zelit.stacks import libraries
from zelit.stacks.environment import Environment, provision
from zelit.stacks.observation import observe
from zelit.stacks.selection import Selection
from zelit.sweep import wording
from zelit.sweep.sweeping import Sweep
from zelit.sweep.trial import Subject


def _numbers(text: str) -> range:
    match = re.fullmatch(r"([1-9][0-9]{0,8})(-([0-9]{1,9})?)?", text.strip())
    if match:
        first, dash, last = match.groups()
        if numbers := range(int(first), int(last or (sys.maxsize - 1 if dash else first)) + 1):
            return numbers
    raise ValueError(f"{text!r} is not N, N-M or N-, with N at least 1 and M at least N")


@click.command("sweep")
@click.argument("path", metavar="CASE", type=CasePath())
@click.option(
    "--only",
    type=_numbers,
    multiple=True,
    metavar="N[-[M]]",
    help="Fail only these allocations, such as 14, 20-30 or 120-. Repeatable.",
)
@in_parallel
@click.option(
    "--timeout",
    type=click.IntRange(1),
    metavar="SECONDS",
    help="For each run. Default: ten times the case's own time, and at least 15.",
)
@click.option(
    "-o",
    "output",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A folder for the result and the traces. Default: one in the cache.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@selecting
def command(
    path: Path,
    only: tuple[range, ...],
    jobs: int | None,
    timeout: int | None,
    output: Path | None,
    as_json: bool,
    options: dict[str, str],
) -> None:
    """Run a case once for each of its allocations, with that one failing.

    The reference device fails a zeMemAlloc call, and the emulated card a request of Intel's driver
    to the kernel. An exception or a recovery is right. The exit status is 1 for a crash, a hang,
    wrong data or a wrong free.

    \b
    Example: zelit sweep suites/buffer-ownership/used/keep-device.py
    Example: zelit sweep usm/cycles/pooling-on-host.py --device emulated
    """
    case, environment = _case(path), _simulated(options)
    folder = folders.vacate(output, wording.NAME) if output else folders.new_in_cache("sweeps")
    folders.hold(folder)
    sweep = Sweep()

    def save() -> str:
        text = stored.to_json(wording.as_json(sweep, case.id, environment, folder), indent=1)
        write_atomically(folder / wording.NAME, f"{text}\n")
        return text

    save()  # so that the folder is known for a sweep's, even after a kill
    try:
        settings = _settings(environment, case.suite, folder)
        with workers.pool(jobs) as pool:
            for setting in settings:
                subject = Subject(case.path, case.id, setting, folder, timeout or TIMEOUT)
                sweep.run(subject, pool, only, timeout)
        sweep.is_complete = True
    except KeyboardInterrupt:
        pass
    finally:
        summary = save()

    shown = os.path.relpath(case.path) if case.path.is_relative_to(Path.cwd()) else str(case.path)
    chosen = {k: v for k, v in environment.selection.options().items() if k != "adapter"}
    chosen |= {"timeout": str(timeout)} if timeout else {}
    rerun = f"zelit sweep {shlex.quote(shown)} {spell_options(chosen)}"
    for line in wording.lines(sweep, rerun, folder):
        click.echo(one_line(line), err=as_json)
    progress.say(f"the sweep is in {folder}")
    progress.say(environment.device.simulation or "")
    if as_json:
        click.echo(summary)
    if not sweep.is_complete:
        raise KeyboardInterrupt
    if sweep.exit_status == 2:
        raise ZelitError("some runs had no verdict" if sweep.trials else "nothing was swept")
    sys.exit(sweep.exit_status)


def _case(path: Path) -> cases.Case:
    first, *others = (each for each in cases.find([path]) if each.is_selected)
    if others:
        raise ZelitError(f"{path} holds {len(others) + 1} cases: give one, such as {first.id}")
    return first


def _simulated(options: dict[str, str]) -> Environment:
    selection = Selection.from_options(options)
    if selection.driver or not device.backend_of(selection.device).is_physical:
        environment = provision(selection)  # only this tells whether a driver is a build of ours
        if not environment.device.backend.is_physical:
            return environment
    raise ZelitError(
        "zelit can't make an allocation fail on a GPU. Add --device emulated to sweep Intel's "
        "driver, or --device reference to sweep the runtime alone."
    )


def _settings(environment: Environment, suite: Path, folder: Path) -> list[Setting]:
    with progress.if_slow("trying the device"):
        settings = [
            Setting.of(each, observe(each, folder), suite) for each in environment.each_adapter()
        ]
    libraries.check_tested(environment.stack, [setting.adapter for setting in settings])
    for setting in settings:
        progress.say(one_line(setting.summary))
    return settings
