"""The judging of free memory. The readings follow UR's source: no device here has such a cap."""

from types import SimpleNamespace

import pytest

from zelit.harness.probe import plan
from zelit.harness.probe.steps import Steps

MIB = 1 << 20
CARD, GLOBAL_SIZE = 16288 * MIB, 15473 * MIB


def weigh(reading):
    sizes = []
    gpu = SimpleNamespace(
        allocate=sizes.append,
        write=lambda memory, data: None,
        free_memory=lambda: min(GLOBAL_SIZE, reading(sum(sizes))),
        free_memory_cap=lambda: GLOBAL_SIZE,
    )
    api = SimpleNamespace(groups=[["gpu"]], open=lambda devices: [gpu])
    steps = Steps(api, plan.Request(plan.V1, plan.STEPS, exact_free_memory=True))
    steps.by_name[plan.CONTEXT]()
    return steps.by_name[plan.FREE_MEMORY]()


def test_a_reading_that_sycl_caps_is_no_fault():
    assert weigh(lambda used: CARD - used) == "15473 MiB, then 15264 MiB"


def test_a_reading_that_never_moves_is_one():
    with pytest.raises(plan.StepError, match="stayed at 15473 MiB with 2048 MiB allocated"):
        weigh(lambda used: CARD)
