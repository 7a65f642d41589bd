"""Two GPUs that work alone and not together, under the real loader, adapters and runtime."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="module")
def probe(zelit_probe, tmp_path_factory):
    path = tmp_path_factory.mktemp("probe") / "report.md"
    done = zelit_probe("--device", "reference", "--fault", "peer-residency", "--json", "-o", path)
    assert done.returncode == 1, done.stderr
    record = json.loads(done.stdout)
    findings = {finding["arms"][0]["api"]: finding for finding in record["findings"]}
    return SimpleNamespace(record=record, findings=findings, report=path.read_text(), done=done)


def test_each_gpu_works_alone(probe):
    alone = [arm for arm in probe.record["arms"] if arm["mask"]]
    assert [(arm["mask"], arm["api"]) for arm in alone] == [
        (mask, api) for mask in "01" for api in ("raw", "v1", "v2")
    ]
    for arm in alone:
        assert {step["status"] for step in arm["steps"]} == {"pass"}
        assert "kernel" in [step["step"] for step in arm["steps"]]
    assert "Each GPU works alone. Together they fail." in probe.report


def test_the_driver_is_blamed_for_residency_beneath_each_adapter(probe):
    steps = {api: finding["step"] for api, finding in probe.findings.items()}
    assert steps == {"raw": "allocation", "v1": "allocation", "v2": "context"}
    for finding in probe.findings.values():
        call = finding["level_zero_call"]
        assert (finding["layer"], call["name"], call["result"]) == (
            "driver",
            "zeContextMakeMemoryResident",
            "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY",
        )
        line = Path(finding["trace"]).read_text().splitlines()[call["line"] - 1]
        assert call["name"] in line and call["result"] in line
    assert probe.findings["v1"]["ur_call"]["name"] == "urUSMDeviceAlloc"
    verdict = probe.report.splitlines()[2]
    assert "First failing call: `zeContextMakeMemoryResident -> " in verdict
    assert "`urContextCreate(.DeviceCount = 2) -> UR_RESULT_ERROR_UNKNOWN` on v2" in verdict


def test_the_switch_to_v1_is_only_partial(probe):
    trials = {trial["name"]: trial for trial in probe.findings["v2"]["workarounds"]}
    assert trials["switch to adapter v1"]["verdict"] == "partial"
    assert "| switch to adapter v1 | partial: gets further, then fails at alloc" in probe.report

    whole = trials["v1, with no residency on peers"]
    assert whole["verdict"] == "works"
    assert {"step": "kernel", "status": "pass", "detail": ""} in whole["arm"]["steps"]
    assert probe.findings["v1"]["workarounds"][0]["verdict"] == "no help"


def test_the_report_is_short_and_has_what_maintainers_ask_for(probe):
    stack = probe.record["stack"]
    assert len(probe.report.splitlines()) < 100
    for fact in (probe.record["host"]["kernel"], stack["dpctl"], stack["release"], "1.14.37020"):
        assert fact in probe.report
    assert "`zelit probe --device reference --fault peer-residency`" in probe.report


def test_every_output_says_simulated(probe):
    assert (probe.record["schema"], probe.record["simulated"]) == (1, True)
    assert "SIMULATED" in probe.report.splitlines()[0]
    assert "SIMULATED" in probe.done.stderr
