"""What random programs showed the model to allow, or to demand, wrongly."""

import pytest

from zelit.cases.emitters import python
from zelit.program import ending
from zelit.program.model import Model
from zelit.program.step import Refusal
from zelit.program.steps.buffers import MakeBuffer
from zelit.program.steps.contexts import CreateContext, CreateGroup, EnablePeerAccess
from zelit.program.steps.events import (
    CreateEvent,
    CreateGate,
    Follow,
    MakeEvent,
    Open,
    OpenWhenBlocked,
    Wait,
)
from zelit.program.steps.handler import SubmitHostTask
from zelit.program.steps.handles import Destroy, GetNative, Release
from zelit.program.steps.launches import Copy, Run, Submit
from zelit.program.steps.memory import Alloc, Print
from zelit.program.steps.modules import (
    CreateKernel,
    CreateModule,
    MakeBundle,
    MakeKernel,
    NewBundle,
    NewKernel,
)
from zelit.program.steps.queues import CreateQueue, MakeQueue
from zelit.program.steps.usm import UsmAlloc
from zelit.program.steps.virtual import CreatePhysical, Map, Reserve

START = [CreateContext("home"), CreateContext("away")]
START += [Alloc("near_memory", "home"), MakeBuffer("near", "near_memory")]
START += [Alloc("far_memory", "away"), MakeBuffer("far", "far_memory"), CreateGate("gate", "away")]


def launch(queue, operand, kernel="affine", kind=Submit, **more):
    return kind(queue, kernel, (operand,), (2, 1), **more)


GATED = launch("away", "far", after="gate")
LINGERING = [
    *(CreateModule("module", "home"), CreateKernel("function", "module")),
    *(MakeBundle("bundle", "module", "keep"), MakeKernel("kernel", "function", "bundle")),
    *(launch("home", "near", "kernel"), Print("near")),
    *map(Release, ("near", "kernel", "bundle")),
]
FOLLOWING = [CreateEvent("signal", "away"), Follow("signal", "gate"), MakeEvent("event", "signal")]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([launch("away", "near", kind=Run), GATED, Print("near")], "for ever"),
        ([UsmAlloc("shown", "away"), GATED, Print("shown")], "for ever"),
        (
            [Reserve("r", "away"), CreatePhysical("p", "away"), GATED, Map("m", "r", "p", start=1)],
            "for ever",
        ),
        ([UsmAlloc("u", "away"), GATED, OpenWhenBlocked("gate"), Print("u")], "never end"),
        ([*LINGERING, Destroy("module")], "function must go first"),
        ([*FOLLOWING, Open("gate"), Release("event")], "wait for event first"),
        (
            [SubmitHostTask("home", "fill", ("near",), (1, 1), event="e"), GetNative("n", "e")],
            "no native event",
        ),
        (
            [
                *(NewBundle("bundle", "away"), NewKernel("kernel", "bundle")),
                *(launch("away", "near", "kernel"), GetNative("function", "kernel")),
            ],
            "either name",
        ),
        (
            [UsmAlloc("a", "home"), UsmAlloc("b", "home"), Copy("home", "a", "b", event="e")],
            "only SubmitCopy",
        ),
        (
            [
                *(CreateGroup("group"), EnablePeerAccess("on1", "on0")),
                *(UsmAlloc("shared", "on0", "shared"), launch("on1", "shared")),
            ],
            "no access to shared",
        ),
    ],
)
def test_the_last_step_is_refused(steps, reason):
    model = Model([*START, *steps[:-1]])
    with pytest.raises(Refusal, match=reason):
        model.apply(steps[-1])


def test_a_wait_for_its_queue_lets_a_kernel_go():
    assert Model([*START, *LINGERING, Wait("home")]).allows(Destroy("module"))


def test_an_unordered_check_cannot_take_the_line_of_a_longer_one():
    steps = [CreateQueue("commands", "away"), MakeQueue("queue", "commands")]
    model = Model([*START, *steps, launch("away", "near"), launch("queue", "far"), Wait("away")])
    for step in ending.clean_up(model):
        model.apply(step)
    assert python.case(model).count("CHECK-DAG: launch affine in=away on=device0\n") == 2
