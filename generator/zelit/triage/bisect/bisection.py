"""A bisection from start to end: choose the failure, search for it, and run the controls."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from zelit.errors import ZelitError
from zelit.runner.baseline import matches
from zelit.runner.record import Outcome
from zelit.triage.bisect import sighting
from zelit.triage.bisect.axis import Axis
from zelit.triage.bisect.search import Search
from zelit.triage.bisect.sighting import Sighting, State
from zelit.triage.bisect.trials import Trials
from zelit.triage.recorded import Recorded


class Step(NamedTuple):
    candidate: str
    forced_adapter: str | None  # set in a control
    state: State
    note: str
    run: Recorded | None  # None if the candidate can't be installed
    outcome: Outcome | None


class Bisection:
    def __init__(self, axis: Axis, trials: Trials, repeat: int, tell: Callable[[Step], None]):
        self.axis = axis
        self.trials = trials
        self.search = Search(axis.candidates, repeat)
        self.steps: list[Step] = []
        self.pattern = sighting.ANY
        self.others: list[str] = []  # further failures that the ends differ in
        self._ends: dict[str, list[Recorded]] = {}
        self._repeat = repeat
        self._tell = tell

    def choose_failure(self, signature: str | None) -> None:
        """Run both ends, and settle on one case and one failure that only the bad end shows."""
        good, bad = self.axis.candidates[0], self.axis.candidates[-1]
        runs: dict[str, list[Recorded]] = {good: [], bad: []}
        for _ in range(self._repeat):  # the failure may be intermittent
            for end in (bad, good):
                runs[end].append(self._run_end(end))
            if found := _only_in(runs[bad][-1], runs[good][-1], signature):
                break
        else:
            raise _no_difference(good, bad, runs[good][-1], runs[bad][-1], signature)
        cases = Counter(pattern for _, pattern in found)
        # A count that is off follows from the leak or the double free beside it.
        self.pattern = max(cases, key=lambda each: (not each.startswith(("+", "-")), cases[each]))
        self.others = [pattern for pattern in cases if pattern != self.pattern]
        self.trials.case_id = next(case for case, pattern in found if pattern == self.pattern)
        self._ends = runs

    def find(self) -> None:
        for end, runs in self._ends.items():
            self.search.seen[end] += [self._judge(end, None, run) for run in runs]
        self.search.run(self._test)
        span = self.search.span
        if len(span) == 1:
            shown, runs_made = self.search.tally(span[0])
            raise ZelitError(
                f"{span[0]} is not good: it showed the failure in {shown} of {runs_made} runs. "
                "Name another with --good."
            )
        # With another adapter on each side, only a swap tells a new fault from a new default.
        good, bad = (self.evidence(end)[1].adapter for end in (span[0], span[-1]))
        if good != bad:
            self._test(span[-1], good)
            self._test(span[0], bad)

    def evidence(self, candidate: str) -> tuple[Recorded, Outcome]:
        """A run that bears out the verdict on a good or bad candidate."""
        wanted = (candidate, None, self.search.state(candidate))
        return next(
            (step.run, step.outcome)
            for step in self.steps
            if step[:3] == wanted and step.run and step.outcome
        )

    def _run_end(self, end: str) -> Recorded:
        run = self.trials.run(end)
        if not any(outcome.status.is_verdict for outcome in run.outcomes):
            why = sighting.in_run(run, sighting.ANY).note
            raise ZelitError(f"{end} can't be tested, so it can't be --good or --bad: {why}")
        return run

    def _test(self, candidate: str, adapter: str | None = None) -> State:
        try:
            run = self.trials.run(candidate, **({"adapter": adapter} if adapter else {}))
        except ZelitError as error:
            return self._note(Step(candidate, adapter, State.SKIP, str(error), None, None))
        return self._judge(candidate, adapter, run)

    def _judge(self, candidate: str, adapter: str | None, run: Recorded) -> State:
        outcome = next((each for each in run.outcomes if each.id == self.trials.case_id), None)
        seen = Sighting(State.SKIP, run.shortfall or "the case did not run")
        if outcome:
            seen = sighting.in_outcome(run, outcome, self.pattern)
        return self._note(Step(candidate, adapter, *seen, run, outcome))

    def _note(self, step: Step) -> State:
        self.steps.append(step)
        self._tell(step)
        return step.state


def _only_in(bad: Recorded, good: Recorded, signature: str | None) -> list[tuple[str, str]]:
    """Each case and pattern that is seen in one run, and seen to be absent in the other."""
    theirs = {outcome.id: outcome for outcome in good.outcomes}
    shown = dict.fromkeys(
        (outcome.id, signature or sighting.pattern_of(part))
        for outcome in bad.outcomes
        if outcome.status.is_verdict and outcome.id in theirs
        for part in outcome.parts
        if matches(signature or sighting.ANY, part)
    )
    return [
        (case, pattern)
        for case, pattern in shown
        if sighting.in_outcome(good, theirs[case], pattern).state == State.GOOD
    ]


def _no_difference(
    good: str, bad: str, good_run: Recorded, bad_run: Recorded, signature: str | None
) -> ZelitError:
    at_bad = sighting.in_run(bad_run, signature or sighting.ANY)
    if _only_in(good_run, bad_run, signature):
        why = f"{good} fails, and {bad} doesn't. To find the fix, swap --good and --bad"
    elif at_bad.state == State.BAD:
        at_good = sighting.in_run(good_run, sighting.pattern_of(at_bad.note))
        verb = "fails in the same way" if at_good.state == State.BAD else "can't be compared"
        why = f"{bad} shows `{at_bad.note}`, but {good} {verb}: {at_good.note}"
    else:
        wanted = f"nothing like `{signature}`" if signature else "no failure"
        adapter = " and ".join(bad_run.adapters)
        why = f"{bad} shows {wanted} on adapter {adapter}. For a rare failure, raise --repeat"
    simulated = "SIMULATED: " if bad_run.simulated else ""
    return ZelitError(f"{simulated}nothing to search for: {why}")
