"""A reproducer from start to end: find the set-up, write the test, try it, and run the controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from zelit import progress
from zelit.cases.emitters.standalone.writer import Test
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.reproduce import folder, report, trials
from zelit.reproduce.folder import Verdict
from zelit.reproduce.report import Row
from zelit.reproduce.subject import Subject
from zelit.reproduce.trials import Trial
from zelit.stacks import stack
from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection


@dataclass(frozen=True)
class Reproduction:
    trial: Trial
    title: str
    test: Test
    rows: list[Row]  # the first is of the trial's own set-up, and the others are controls


def reproduce(
    subject: Subject,
    output: Path,
    options: Mapping[str, str],
    *,
    repeat: int | None,
    has_controls: bool,
    releases: Sequence[str],
) -> Reproduction:
    trial = trials.find(subject, options, repeat)
    progress.say(trial.observed.summary(trial.environment.stack.name))
    test, verdict = _best_test(subject, trial, output)
    rows = [Row.of("as above", trial, verdict)]
    controls = trials.controls(trial) if has_controls else {}
    controls |= {f"release {release}": {"stack": release} for release in releases}
    for name, changes in controls.items():
        with progress.step(f"trying {name}"):
            rows.append(_control(subject, trial, name, changes, output))
    write_atomically(output / folder.REPORT, report.text(subject, trial, test, verdict, rows))
    return Reproduction(trial, report.title(subject, trial), test, rows)


def _best_test(subject: Subject, trial: Trial, output: Path) -> tuple[Test, Verdict]:
    """If the test in C++ passes and the one in Python fails, the fault is in Python alone."""
    first, *others = subject.tests(trial.problems, report.about(trial))
    verdict = _tried(first, trial, output)
    for other in others if trial.failures and verdict.shows is False else ():
        folder.remove(output, first)
        if (instead := _tried(other, trial, output)).shows:
            return other, instead
        folder.remove(output, other)
        folder.write(output, first, trial)
    return first, verdict


def _tried(test: Test, trial: Trial, output: Path) -> Verdict:
    folder.write(output, test, trial)
    with progress.step(f"trying {test.name}"):
        return folder.run(output, {})


def _control(
    subject: Subject, trial: Trial, name: str, changes: dict[str, str], output: Path
) -> Row:
    """One that can't be set up is no reason to withhold the report."""
    options = trial.options | changes
    try:
        # An earlier release may have only the other adapter.
        adapters = stack.install(options["stack"]).adapters
        if options["adapter"] not in adapters:
            changes = changes | {"adapter": adapters[0]}
            name += f", which has only adapter {adapters[0]}"
        environment = provision(Selection.from_options(options | changes))
        other = trials.run(subject, environment, trial.runs if trial.is_race else 1)
    except ZelitError as error:
        return Row(name, f"was not run: {error}", "was not run")
    can_run = other.result.status.is_verdict
    return Row.of(name, other, folder.run(output, changes) if can_run else None)
