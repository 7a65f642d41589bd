"""The probe on Intel's driver, over the emulated card."""

import json
import re

import pytest

pytestmark = pytest.mark.emulated


def test_healthy_cards_are_clean_and_have_the_drivers_real_version(
    zelit_probe, environment, tmp_path
):
    report = tmp_path / "report.md"
    done = zelit_probe("--device", "emulated", "--adapter", "v2", "--json", "-o", report)
    assert done.returncode == 0, done.stdout + done.stderr
    record = json.loads(done.stdout)
    chosen = environment(device="emulated").device
    assert record["simulated"] and len(record["gpus"]) == 2
    assert record["gpus"][0]["driver_version"].startswith(chosen.driver.name.partition(".so.")[2])
    assert re.search(f"SIMULATED.*{chosen.driver_release}", report.read_text().splitlines()[0])
    assert {step["status"] for arm in record["arms"] for step in arm["steps"]} == {"pass"}


def test_one_card_that_refuses_the_others_memory_fails_context_creation(zelit_probe):
    done = zelit_probe("--device", "emulated", "--adapter", "v2", "--fault", "peer-residency")
    assert done.returncode == 1, done.stderr
    said = " ".join(done.stdout.split())
    assert "Each GPU works alone. Together they fail." in said
    assert "urContextCreate(.DeviceCount = 2) -> UR_RESULT_ERROR_UNKNOWN" in said
