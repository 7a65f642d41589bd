"""Running the case: to find a set-up on which its fault shows, and on those that are controls."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet

from zelit.devices import device
from zelit.devices.backend import INTEL
from zelit.errors import ZelitError
from zelit.reproduce.subject import Subject
from zelit.runner.baseline import Scope
from zelit.runner.case import run_case
from zelit.runner.diagnosis import Problem
from zelit.runner.result import Result
from zelit.runner.setting import Setting
from zelit.runner.status import Status
from zelit.stacks import catalogue
from zelit.stacks.environment import Environment, provision
from zelit.stacks.features import NUMBA_DPEX, REPEATED, is_race
from zelit.stacks.observation import Observation, observe
from zelit.stacks.selection import Selection

RUNS, RUNS_OF_A_RACE = 3, 20  # of the case, by default

# Each device, with the one of the other driver that is most like it.
_COUNTERPARTS = {
    "reference:discrete": "emulated:battlemage",
    "reference:battlemage": "emulated:battlemage",
    "reference:integrated": "emulated:lunar-lake",
    "reference:no-peers": "emulated:no-peers",
    "emulated:battlemage": "reference:discrete",
    "emulated:b70": "reference:discrete",
    "emulated:lunar-lake": "reference:integrated",
    "emulated:no-peers": "reference:no-peers",
}


@dataclass(frozen=True)
class Trial:
    """The case on one set-up."""

    environment: Environment
    observed: Observation
    result: Result  # of the first run that showed the fault, or else of the last
    problems: list[Problem]
    runs: int
    failures: int
    is_race: bool

    @property
    def options(self) -> dict[str, str]:
        return self.environment.selection.options()


def find(subject: Subject, options: Mapping[str, str], repeat: int | None) -> Trial:
    """The first set-up on which the fault shows, or else the first on which the case can run."""
    tried, repeat = [], repeat or (RUNS_OF_A_RACE if is_race(subject.requires) else RUNS)
    for environment in _candidates(subject, options):
        tried.append(trial := run(subject, environment, repeat))
        if trial.failures:
            return trial
    for trial in tried:
        if trial.result.status.is_verdict:
            return trial
    nearest = min((trial.result for trial in tried), key=lambda result: len(result.lacks))
    raise ZelitError(f"{subject.id} can't be run on this set-up: {nearest.summary}")


def controls(trial: Trial) -> dict[str, dict[str, str]]:
    """The options that make each control of the trial's set-up. An empty one is taken back."""
    environment, found = trial.environment, dict[str, dict[str, str]]()
    for adapter in environment.stack.adapters:
        if adapter != trial.observed.adapter:
            found[f"the other adapter, {adapter}"] = {"adapter": adapter}
    is_integrated = "integrated" in trial.observed.features
    ours = f"reference:{'integrated' if is_integrated else 'discrete'}"
    is_intels = environment.device.backend.driver_maker == INTEL
    if other := _COUNTERPARTS.get(environment.device.name, ours if is_intels else None):
        whose = "zelit's reference driver" if is_intels else "Intel's driver on an emulated card"
        found[f"the other driver, {whose}"] = {"device": other, "driver": ""}
    return found


def run(subject: Subject, environment: Environment, repeat: int) -> Trial:
    """Run the case `repeat` times, since a race shows only now and then."""
    observed = observe(environment)
    environment = environment.with_options(adapter=observed.adapter)
    setting, results = Setting.of(environment, observed, subject.suites), []
    setting.features.add(REPEATED)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(repeat):
            results.append(run_case(subject.case, setting, Path(folder, "log"), case_id=subject.id))
            status = results[-1].status
            if not status.is_verdict or status == Status.TIMEOUT or results[-1].device_lost:
                break
    failed = [each for each in results if each.status.is_verdict and subject.problems(each)]
    result = failed[0] if failed else results[-1]
    problems = subject.problems(result) if failed else []
    races = is_race(subject.requires) or 0 < len(failed) < len(results)
    return Trial(environment, observed, result, problems, len(results), len(failed), races)


def _candidates(subject: Subject, options: Mapping[str, str]) -> Iterator[Environment]:
    """What the options leave open, the case and a finding's baseline fill in."""
    scope, chosen = subject.finding.scope if subject.finding else Scope(), dict(options)
    features = subject.requires
    if NUMBA_DPEX in features:
        chosen.setdefault("stack", catalogue.NUMBA_DPEX_RELEASE)
    releases = [*SpecifierSet(scope.releases or "").filter(catalogue.RELEASES)]
    if scope.releases and releases:
        chosen.setdefault("stack", releases[-1])
    name = chosen.get("device", device.AUTO)
    backend, card = device.backend_of(name), device.EMULATED
    needs_the_card = card.name in features or (scope.driver == INTEL and not backend.is_physical)
    if name == device.AUTO and needs_the_card:
        backend, name = card, card.name
    is_open = subject.finding and backend.presets and ":" not in name and "driver" not in chosen
    for each in [f"{backend.name}:{preset}" for preset in backend.presets] if is_open else [name]:
        environment = provision(Selection.from_options(chosen | {"device": each}))
        if scope.adapter in environment.stack.adapters and "adapter" not in chosen:
            environment = environment.with_options(adapter=scope.adapter)
        yield from environment.each_adapter()
