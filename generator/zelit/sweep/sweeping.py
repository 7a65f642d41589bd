"""A sweep: for each adapter the control, and then a trial for each allocation that it made."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field, replace

from zelit import progress
from zelit.runner import causes, signatures
from zelit.runner.result import Result
from zelit.runner.text import counted, one_line
from zelit.sweep.trial import Subject, Trial, Verdict

# A timeout is a finding, so a case that is merely slow must stay well within it.
_PATIENCE, _LEAST_SECONDS = 10, 15


@dataclass(frozen=True)
class Control:
    adapter: str
    stack: str  # the set-up, in one line
    allocations: int
    usual: list[str]  # what fails even so, and is no finding of a trial
    refusal: str | None  # why the case can't be swept on this adapter


@dataclass(frozen=True)
class Finding:
    symptom: str
    place: str
    trials: list[Trial]


@dataclass
class Sweep:
    controls: list[Control] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    is_complete: bool = False

    def run(
        self, subject: Subject, workers: Executor, only: Sequence[range], timeout: int | None
    ) -> None:
        """Add one adapter's trials, each as soon as it is known."""
        adapter = subject.setting.adapter
        with progress.if_slow(f"{adapter}: counting the allocations"):
            result, count, usual = workers.submit(subject.control).result()
        numbers = [n for n in range(1, count + 1) if not only or any(n in each for each in only)]
        refusal = _refusal(result)
        if not refusal and not numbers:
            refusal = f"it makes {counted(count, 'allocation')}"
        summary = subject.setting.summary
        self.controls.append(Control(adapter, summary, count, usual, refusal))
        if refusal:
            return
        timeout = timeout or max(_LEAST_SECONDS, round(_PATIENCE * result.seconds))
        subject = replace(subject, timeout=timeout, usual=frozenset(usual))
        pending, earlier = [workers.submit(subject.trial, n) for n in numbers], len(self.trials)
        with progress.step(
            f"{adapter}: failing {counted(len(pending), 'allocation')}, one in each run",
            lambda: f", {len(self.trials) - earlier} of {len(pending)} done",
        ):
            for done in as_completed(pending):
                known = len(self.findings)
                self.trials.append(trial := done.result())
                if len(self.findings) > known:
                    progress.say(one_line(f"{trial.name}: {trial.symptoms[0]} {trial.place}"))

    @property
    def in_order(self) -> list[Trial]:
        return sorted(self.trials, key=lambda trial: (trial.adapter, trial.allocation))

    @property
    def findings(self) -> list[Finding]:
        """The trials that share their worst symptom and its place. The largest group is first."""
        groups = defaultdict(list)
        for trial in self.in_order:
            if trial.verdict == Verdict.FINDING:
                groups[trial.symptoms[0], trial.place or ""].append(trial)
        found = (Finding(*key, trials) for key, trials in groups.items())
        return sorted(found, key=lambda finding: -len(finding.trials))

    @property
    def exit_status(self) -> int:
        verdicts = {trial.verdict for trial in self.trials}
        if Verdict.FINDING in verdicts:
            return 1
        return 2 if Verdict.ERROR in verdicts or verdicts <= {Verdict.NOT_REACHED} else 0


def _refusal(control: Result) -> str | None:
    if not control.status.is_verdict:
        return f"{control.status}: {(control.summary or '').removeprefix('no verdict: ')}"
    for problem in control.problems:
        if problem.signature.kind in signatures.ENDINGS:
            symptom = causes.symptom(str(problem.signature))
            return f"it doesn't run through even when no allocation fails: {symptom}"
    if not control.trace:
        return "it leaves no trace, because no RUN line of it has %ledger"
    return None
