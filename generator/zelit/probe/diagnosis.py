"""From failed arms to findings: each is traced again, laid at a layer, and worked around."""

from dataclasses import dataclass
from pathlib import Path

from zelit import files
from zelit.harness.probe import plan
from zelit.probe import blame, workarounds
from zelit.probe.arm import Arm, Outcome, Result, Runner
from zelit.probe.blame import Blame, Call
from zelit.probe.survey import Survey
from zelit.probe.workarounds import Trial

DRIVER, ADAPTER, RUNTIME, UNKNOWN = "driver", "adapter", "runtime", "unknown"
LOADER, ADAPTER_OR_DRIVER = "loader", "adapter or driver"


@dataclass(frozen=True)
class Finding:
    arms: list[Arm]  # that failed alike. The first stands for them all
    failure: Result
    reproduced: bool  # when traced
    blame: Blame
    trace: Path
    layer: str
    because: str
    trials: list[Trial]


def diagnose(survey: Survey, runner: Runner, traces: Path) -> list[Finding]:
    alike: dict[tuple[object, ...], list[Outcome]] = {}
    for outcome in survey.outcomes:
        if failure := outcome.failure:
            key = (outcome.arm.plan.api, failure.step, failure.status, outcome.facts.get("call"))
            alike.setdefault(key, []).append(outcome)
    sycl_fails = any(api != plan.RAW for api, *_ in alike)

    found: list[Finding] = []
    # The raw arms first, since they are the controls of the rest.
    for outcomes in sorted(alike.values(), key=lambda each: each[0].arm.plan.api != plan.RAW):
        first, failure = outcomes[0], outcomes[0].failure
        assert failure
        traced = runner.afresh(first.arm, blame.variables(first.facts.get("libraries", [])))
        trace = traces / f"{len(found) + 1}-{first.arm.plan.api}.log"
        files.write_atomically(trace, traced.output)
        reproduced = traced.failure is not None and traced.failure.step == failure.step
        blamed = blame.read(traced.output, failure.step) if reproduced else Blame()
        if "call" in first.facts and not blamed.driver:  # a raw arm knows, whatever the loader logs
            blamed = blamed._replace(driver=Call(first.facts["call"], first.facts["result"]))
        layer, because = lay(first.arm, failure, blamed, found)
        needs_trials = first.arm.plan.api != plan.RAW or not sycl_fails
        trials = workarounds.try_each(first, survey, runner) if needs_trials else []
        if control := workarounds.try_our_loader(first, runner):
            trials.append(control)
            if reproduced and control.verdict == workarounds.WORKS:
                layer, because = LOADER, "the same arm passes with another loader"
        arms = [outcome.arm for outcome in outcomes]
        found.append(Finding(arms, failure, reproduced, blamed, trace, layer, because, trials))
    return found


def lay(arm: Arm, failure: Result, blamed: Blame, earlier: list[Finding]) -> tuple[str, str]:
    """The layer, and why. `driver` is all that lies under Level Zero's API."""
    without_sycl = DRIVER, "raw Level Zero fails too, with no SYCL in the process"
    if arm.plan.api == plan.RAW:
        return without_sycl
    for control in earlier:
        if any(each.plan.api == plan.RAW and each.mask == arm.mask for each in control.arms):
            same_call = blamed.driver and blamed.driver.is_like(control.blame.driver)
            if same_call or control.failure.step == failure.step:
                return without_sycl
    if blamed.driver:
        return ADAPTER_OR_DRIVER, "a call of the adapter's fails in the driver, and no raw one does"
    if not blamed.sees_driver:
        return UNKNOWN, "raw Level Zero doesn't fail there, and no trace shows the driver's results"
    if blamed.adapter:
        return ADAPTER, "a UR call fails with no failed Level Zero call beneath it"
    if failure.step in (plan.START, plan.CONTEXT):
        return RUNTIME, "no UR or Level Zero call fails, and no work has reached the GPU"
    return UNKNOWN, "raw Level Zero doesn't fail there, and no UR or Level Zero call fails"
