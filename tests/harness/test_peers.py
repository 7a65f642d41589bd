import re

import pytest

from zelit.trace.ledger import Ledger


@pytest.mark.parametrize(
    ("fault", "symptom"),
    [
        ("peer-copy-corrupt", "guards broken of=target"),
        ("peer-copy-refused", "zeCommandListAppendMemoryCopy: ZE_RESULT_ERROR_OUT_OF_DEVICE"),
    ],
)
def test_a_copy_fault_strikes_direct_copies_and_spares_staged_ones(run_cases, fault, symptom):
    done = run_cases("multi-device/copy", "--filter", "0-to-1-small", "--fault", fault)
    outcomes = {(test["params"]["route"], test["status"]) for test in done.tests}
    assert outcomes == {("pushed", "fail"), ("pulled", "fail"), ("staged", "pass")}
    assert all(symptom in test["signature"] for test in done.tests if test["status"] == "fail")


def test_refused_residency_fails_two_devices_and_spares_one(run_cases):
    cases = [f"multi-device/context/app-{devices}.py" for devices in ("0-1", "1")]
    done = run_cases(*cases, "--fault", "peer-residency")
    outcomes = {(test["params"]["devices"], test["status"]) for test in done.tests}
    assert outcomes == {("0-1", "fail"), ("1", "pass")}
    failed = [test["signature"] for test in done.tests if test["status"] == "fail"]
    assert all("failed-call of zeContextMakeMemoryResident" in each for each in failed)


# 1 makes device memory resident on its own device, 2 on peers too.
@pytest.mark.parametrize(("residency", "on_peers"), [("0x1", 0), ("0x2", 5 * 2**20 + 128)])
def test_the_ledger_adds_up_the_bytes_made_resident_on_peers(on_stack, residency, on_peers):
    source = """if True:
        from zelit.harness import case, peers, usm
        with case() as t:
            on0, on1 = peers.queues(peers.context(t, "group"))
            usm.alloc(on1, "memory", "device", range(1310720))
    """
    variables = {"UR_L0_DEBUG": "1", "UR_L0_USM_RESIDENT": residency}
    done = on_stack(source, env=variables, adapter="v1")
    lines = list(Ledger().read(done.stderr.encode().splitlines()))
    shown = [re.fullmatch(r"resident (\S+) on=\S+ bytes=(\d+) peer-of=\S+", line) for line in lines]
    shown = [match for match in shown if match]
    assert sum(int(match[2]) for match in shown if "scratch" in match[1]) == on_peers
    assert f"account peers resident={sum(int(match[2]) for match in shown)}" in lines
