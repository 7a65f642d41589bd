"""Gated work must hold up nothing else, or it would hide a runtime that doesn't wait for it."""

import pytest

from zelit.stacks.observation import observe

ASK = """
from zelit.harness.level_zero import devices, gates
from zelit.harness.level_zero.commands import CommandList
driver, gpus = devices.chosen()
print(gates.are_independent(driver, gpus[0]))
gates.gated_list = lambda context, *rest: context.adopt(CommandList.immediate(context, *rest))
print(gates.are_independent(driver, gpus[0]))
"""


def test_the_reference_devices_gates_are_independent(environment):
    assert "independent-gates" in observe(environment(adapter="v1")).features


@pytest.mark.emulated
def test_on_lunar_lake_a_gate_of_normal_priority_holds_up_other_lists(on_stack):
    assert on_stack(ASK, device="emulated:lunar-lake").stdout.split() == ["True", "False"]


@pytest.mark.emulated
@pytest.mark.stacks
def test_an_ignored_available_event_shows_where_lists_share_a_stream(run_cases):
    options = ["--device", "emulated:lunar-lake", "--stack", "2025.3.3", "--adapter", "v2"]
    done = run_cases("buffer-ownership/available-event/keep-host.py", *options)
    assert done.statuses == ["xfail"]
