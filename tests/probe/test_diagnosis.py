"""Failures that no planted fault gives, played by a stand-in for the arms' processes."""

import dataclasses

import pytest

from zelit.harness.probe import plan
from zelit.harness.probe.plan import Request
from zelit.probe import diagnosis, subject, survey
from zelit.probe.arm import Arm, Outcome, Result, Runner
from zelit.probe.blame import Blame, Call

REFUSED = Call("zeEventPoolCreate", "ZE_RESULT_ERROR_UNKNOWN")
FAILED = Call("urQueueCreate", "UR_RESULT_ERROR_UNKNOWN")


@pytest.mark.parametrize(
    ("step", "blame", "layer"),
    [
        ("context", Blame(REFUSED, FAILED, sees_driver=True), "adapter or driver"),
        ("context", Blame(None, FAILED, sees_driver=True), "adapter"),
        ("context", Blame(None, FAILED, sees_driver=False), "unknown"),
        ("context", Blame(sees_driver=True), "runtime"),
        ("kernel", Blame(sees_driver=True), "unknown"),
    ],
)
def test_the_layer_when_raw_level_zero_works(step, blame, layer):
    assert (
        diagnosis.lay(Arm(Request("v2", plan.STEPS)), Result(step, "fail"), blame, [])[0] == layer
    )


class FailsTogether(Runner):
    """The real arms, but that with every GPU in sight the process dies as it starts."""

    when_traced = True

    def afresh(self, arm, extra):
        if arm.mask is None and (self.when_traced or not extra):
            return Outcome(arm, [Result("start", "crash", "killed by SIGABRT")])
        return super().afresh(arm, extra)


@pytest.mark.parametrize("when_traced", [True, False])
def test_a_driver_that_starts_with_one_gpu_and_not_with_two(tmp_path, when_traced):
    chosen = dataclasses.replace(subject.choose({"device": "reference"}, None), runtime=None)
    runner = FailsTogether(chosen, 10)
    runner.when_traced = when_traced
    taken = survey.take(chosen, runner)
    assert [gpu["mask"] for gpu in taken.gpus] == ["0", "1"]
    [finding] = diagnosis.diagnose(taken, runner, tmp_path)
    assert (finding.failure.step, finding.layer) == ("start", "driver")
    assert finding.reproduced == when_traced
    assert [trial[:2] for trial in finding.trials] == [("a process for each GPU", "works")]
