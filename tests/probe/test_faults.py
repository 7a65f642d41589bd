"""Each step is shown to fail on a planted fault, and the right thing is blamed."""

import json

import pytest

from zelit.harness.probe.plan import Request
from zelit.probe import blame, report, subject
from zelit.probe.arm import Arm, Runner


def only_finding(probe):
    [finding] = probe.findings
    return finding, finding.blame.driver


def test_a_hang_is_a_result_and_the_call_is_named(raw_probe):
    probe = raw_probe(device="reference:integrated", fault="hang", timeout=2)
    finding, call = only_finding(probe)
    assert finding.failure == ("kernel", "hang", "no answer in 2 s")
    assert (call.name, call.result) == ("zeCommandQueueSynchronize", None)
    assert "zeCommandQueueSynchronize never returned" in report.text(probe)


def test_an_adapter_that_polls_a_hung_gpu():
    options = {"device": "reference:integrated", "fault": "hang"}
    arm = Arm(Request("v1", ("start", "context", "allocation", "kernel")))
    traced = Runner(subject.choose(options, None), 2).afresh(arm, blame.variables([]))
    driver, adapter, _ = blame.read(traced.output, traced.failure.step)
    assert str(driver) == "zeEventHostSynchronize -> ZE_RESULT_NOT_READY, again and again"
    assert str(adapter) == "urEventWait never returned"


def test_arms_that_fail_alike_are_one_finding(raw_probe):
    finding, call = only_finding(raw_probe(fault="device-lost"))
    assert [arm.mask for arm in finding.arms] == ["0", "1", None]
    assert (finding.failure.step, call.result) == ("kernel", "ZE_RESULT_ERROR_DEVICE_LOST")


@pytest.mark.parametrize(
    ("fault", "step", "symptom"),
    [
        ("kernel-skipped", "kernel", "bytes wrong"),
        ("free-memory-constant", "free memory", "stayed at 8192 MiB"),
    ],
)
def test_wrong_answers_with_no_failed_call(raw_probe, fault, step, symptom):
    finding, call = only_finding(raw_probe(device="reference:integrated", fault=fault))
    assert (finding.failure.step, call) == (step, None)
    assert symptom in finding.failure.detail


def test_a_refused_peer_copy_works_through_the_host(raw_probe):
    finding, call = only_finding(raw_probe(fault="peer-copy-refused"))
    assert (finding.failure.step, call.name) == ("peer copy", "zeCommandListAppendMemoryCopy")
    assert finding.trials[0][:2] == ("copy between GPUs through the host", "works")


def test_a_corrupt_peer_copy_under_sycl(zelit_probe, tmp_path):
    options = ["--device", "reference:battlemage", "--adapter", "default", "--json"]
    done = zelit_probe(*options, "--fault", "peer-copy-corrupt", "-o", tmp_path / "report.md")
    raw, sycl = json.loads(done.stdout)["findings"]
    assert (raw["step"], sycl["step"], sycl["arms"][0]["api"]) == ("peer copy", "peer copy", "v2")
    assert (sycl["layer"], sycl["level_zero_call"], sycl["ur_call"]) == ("driver", None, None)
    verdicts = {trial["name"]: trial["verdict"] for trial in sycl["workarounds"]}
    assert verdicts["switch to adapter v1"] == verdicts["no copy offload"] == "no help"
    assert verdicts["copy between GPUs through the host"] == "works"


def test_the_callers_mask_bounds_the_probe(raw_probe, monkeypatch):
    monkeypatch.setenv("ZE_AFFINITY_MASK", "7,1")
    probe = raw_probe(fault="peer-residency")
    assert [outcome.arm.mask for outcome in probe.survey.outcomes] == ["1"]
    assert [gpu["name"] for gpu in probe.survey.gpus] == ["zelit reference device 1 (discrete)"]
    assert not probe.findings
