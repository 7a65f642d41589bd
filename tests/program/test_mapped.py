"""The model of two processes, IPC memory and virtual memory."""

import pytest

from zelit.cases.emitters import python
from zelit.program import ending
from zelit.program.model import Model
from zelit.program.step import Refusal
from zelit.program.steps.contexts import CreateContext
from zelit.program.steps.handles import Destroy, Release
from zelit.program.steps.ipc import CloseIpc, GetIpc, OpenIpc, PutIpc
from zelit.program.steps.launches import Copy, Run
from zelit.program.steps.memory import Alloc, Free, Print
from zelit.program.steps.process import WithoutSycl
from zelit.program.steps.processes import Fork, Join, PrintDrivers, Turn
from zelit.program.steps.usm import UsmAlloc
from zelit.program.steps.virtual import (
    CreatePhysical,
    DestroyPhysical,
    FreeRange,
    Map,
    Reserve,
    SetAccess,
    Unmap,
    WriteAcross,
)

PARENT, CHILD = Turn("parent"), Turn("child")
OPENED = [GetIpc("handle", "memory"), CHILD, CreateContext("away")]
OPENED += [OpenIpc("mapping", "away", "handle")]
RAW = [WithoutSycl(), Fork("child"), CreateContext("home"), Alloc("memory", "home", shape=[2])]
RAW += OPENED
SYCL = [Fork("child"), CreateContext("home"), UsmAlloc("memory", "home", count=2), *OPENED]
MAPPED = [CreateContext("home"), Reserve("space", "home", 2), CreatePhysical("pages", "home", 2)]
MAPPED += [Map("first", "space", "pages", start=1)]
SPANNED = [*MAPPED, CreatePhysical("more", "home"), Map("second", "space", "more", 1, start=1)]
SPANNED += [WriteAcross("across", "first", "second")]


def scale(queue, memory):
    return Run(queue, "affine", [memory], [3, 100])


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([*RAW, Print("memory")], "no object named 'memory'"),
        ([*RAW, PutIpc("handle")], "no object named 'handle'"),
        ([*RAW, Free("mapping")], "needs an allocation"),
        (
            [*RAW, OpenIpc("twin", "away", "handle"), Run("away", "copy", ["mapping", "twin"])],
            "share",
        ),
        ([*RAW, Alloc("own", "away", shape=[2]), Copy("away", "mapping", "own")], "only kernels"),
        ([*RAW, PARENT, PutIpc("handle"), CHILD, OpenIpc("late", "away", "handle")], "Z18"),
        ([*RAW, PARENT, Free("memory"), PutIpc("handle")], "Z18"),
        ([*RAW, Join(), CHILD], "needs a child"),
        ([*RAW, PrintDrivers()], "forked after"),
        ([*SYCL, PARENT, Release("memory"), CHILD, Print("mapping")], "E03"),
        ([*SYCL, Destroy("mapping")], "a step of its own"),
        (
            [CreateContext("home"), Fork("child"), CHILD, CreateContext("own")],
            "nothing is promised",
        ),
        ([*MAPPED, SetAccess("first", "read-only"), scale("home", "first")], "E07"),
        ([*MAPPED, SetAccess("first", "none"), Print("first")], "E07"),
        ([*MAPPED, FreeRange("space")], "unmapped first"),
        ([*MAPPED, DestroyPhysical("pages")], "unmapped first"),
        ([*MAPPED, CreateContext("away"), scale("away", "first")], "another context"),
        ([*MAPPED, Unmap("first"), Map("fresh", "space", "pages", offset=1)], "needs a `start`"),
        ([*SPANNED, SetAccess("second", "read-only"), scale("home", "across")], "E07"),
        ([*SPANNED, Unmap("second"), Print("across")], "unmapped already"),
    ],
)
def test_the_last_step_is_refused(steps, reason):
    model = Model(steps[:-1])
    with pytest.raises(Refusal, match=reason):
        model.apply(steps[-1])


@pytest.mark.parametrize("start", [RAW, SYCL])
def test_the_processes_share_the_data_and_the_childs_checks_come_last(start):
    steps = [scale("away", "mapping"), PARENT, Print("memory"), scale("home", "memory")]
    model = Model([*start, *steps, CHILD, Print("mapping")])
    with pytest.raises(Refusal, match="never destroys mapping"):
        python.case(model.copy())
    model.apply(CloseIpc("mapping"))
    parents, childs = python.case(model).split("# CHECK: in process child\n")
    assert "data [103, 106] guards whole of=memory" in parents and "of=mapping" not in parents
    assert "data [409, 418] guards whole of=mapping" in childs


def test_clean_up_unmaps_before_it_frees():
    model = Model(SPANNED)
    for step in ending.clean_up(model):
        model.apply(step)
    ends = [type(step) for step in model.steps[len(SPANNED) :]]
    assert ends == [Unmap, DestroyPhysical, Unmap, DestroyPhysical, FreeRange]
