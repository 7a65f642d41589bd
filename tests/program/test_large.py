"""The model of large allocations."""

import pytest

from zelit.program.model import Model
from zelit.program.step import Refusal
from zelit.program.steps.contexts import CreateContext
from zelit.program.steps.large import AllocLarge, FillAt, FreeLarge, PrintAt, TrySize, WriteAt
from zelit.program.steps.process import SetVariable, WithoutSycl

RELAX = SetVariable("UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS", "1")
SYCL = [CreateContext("home")]
RAW = [WithoutSycl(), *SYCL]
LARGE = [*RAW, AllocLarge("big", "home")]


def test_windows_that_overlap_share_their_elements_and_those_4_gib_apart_do_not():
    writes = [WriteAt("big", 0), WriteAt("big", 2**32 - 16, 11), FillAt("big", 2**32, 7)]
    model = Model([*LARGE, *writes, PrintAt("big", 0), PrintAt("big", 2**32 - 16)])
    assert [str(entry.expected[0].record) for entry in model.entries[-2:]] == [
        "data [1, 2, 3, 4, 5, 6, 7, 8] of=big+0x0",
        "data [11, 12, 13, 14, 7, 7, 7, 7] of=big+0xfffffff0",
    ]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([*LARGE, WriteAt("big", 2)], "none is at 0x2"),
        ([*LARGE, WriteAt("big", -16)], "none is at -0x10"),
        ([*LARGE, WriteAt("big", 2**33)], "none is at 0x200000000"),
        ([*LARGE, WriteAt("big", 0), PrintAt("big", 4)], "nothing has written all of big"),
        ([*LARGE, FreeLarge("big"), WriteAt("big", 0)], "big was freed already"),
        ([*LARGE, AllocLarge("other", "home")], "no room beside big"),
        ([*SYCL, AllocLarge("big", "home")], "needs WithoutSycl"),
        ([*SYCL, AllocLarge("big", "home", through="usm")], "ALLOCATION_LIMITS=1"),
        ([RELAX, *SYCL, AllocLarge("big", "home", "host", "buffer")], "would copy all of it"),
        ([*SYCL, TrySize("all", "home", "host", "size-max")], "can't ask for SIZE_MAX"),
    ],
)
def test_what_is_refused(steps, reason):
    model = Model(steps[:-1])
    with pytest.raises(Refusal, match=reason):
        model.apply(steps[-1])


@pytest.mark.parametrize(
    ("start", "request_", "needs"),
    [
        (RAW, ("host", "largest"), {"!hardware"}),
        (RAW, ("shared", "one-more", True), {"!hardware"}),
        (RAW, ("device", "largest"), {"discrete || !hardware"}),
        (RAW, ("host", "one-more"), set()),
        (SYCL, ("device", "one-more"), {"!hardware"}),
        (SYCL, ("host", "vast"), set()),
    ],
)
def test_no_request_may_take_all_of_a_real_hosts_memory(start, request_, needs):
    features = Model([*start, TrySize("all", "home", *request_)]).features
    assert {each for each in features if "hardware" in each} == needs
