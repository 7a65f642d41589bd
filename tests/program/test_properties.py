"""Random programs that the model allows, against what the rules say of their list of steps.

The oracles here read the steps alone, and never the model's state.
"""

import functools
from dataclasses import astuple
from itertools import product
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from zelit.cases import lint
from zelit.cases.emitters import python
from zelit.cases.source import Source
from zelit.program import ending
from zelit.program.model import Model
from zelit.program.objects import Context, Handle, Native, Storage
from zelit.program.step import Refusal
from zelit.program.steps import (
    buffers,
    contexts,
    events,
    handles,
    launches,
    memory,
    modules,
    queues,
)

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    phases=[Phase.generate],  # a seed has nothing to shrink
    suppress_health_check=list(HealthCheck),
)

KINDS = ("device", "shared", "host")
OWNERSHIPS = ("keep", "transfer", "default")
WRAPS = (buffers.MakeBuffer, buffers.MakeImage, queues.MakeQueue, events.MakeEvent)
WRAPS += (modules.MakeBundle, modules.MakeKernel)
LAUNCHES = (launches.Run, launches.Submit)


def options(model):
    """Each kind of step with the values to try for its fields, most of them of the right class."""

    @functools.cache
    def named(*kinds):
        return [each.name for kind in kinds for each in model.alive(kind)]

    def few(kind, most=1):
        """A new name, while there are few of a class: more would leave no room for launches."""
        return new if len(named(kind)) < most else []

    new, homes, shape = [f"x{len(model.entries)}"], named(Context), [(4,)]
    signals, views = named(events.Signal), named(buffers.Buffer)
    after, submitters = [None, *named(events.Signal, events.Event)], named(Context, queues.Queue)
    one, two = [(name,) for name in views], list(product(views, repeat=2))
    affine = [submitters, ["affine", *named(modules.Kernel)], one, [(3, 1)], after]
    return [
        (contexts.CreateContext, few(Context, 3), [0, 1], [None, "keep"]),
        *[(memory.Alloc, few(memory.Allocation, 3), homes, KINDS, shape, [len(model.entries)])] * 4,
        *[(buffers.MakeBuffer, new, named(memory.Allocation), OWNERSHIPS, after)] * 3,
        (buffers.SubBuffer, new, views, [0], [2]),
        (buffers.CreateImage, few(buffers.Pixels, 2), homes, shape),
        (buffers.MakeImage, new, named(buffers.Pixels), OWNERSHIPS),
        (queues.CreateQueue, few(queues.Commands), homes),
        (queues.MakeQueue, new, named(queues.Commands), OWNERSHIPS),
        (events.CreateGate, few(events.Signal, 4), homes),
        (events.CreateEvent, few(events.Signal, 3), homes),
        (events.Open, signals),
        (events.Follow, signals, signals),
        (events.MakeEvent, new, signals, OWNERSHIPS),
        (events.Wait, named(Context, queues.Queue, events.Event)),
        (events.OpenWhenBlocked, signals),
        (events.EndBlock,),
        (modules.CreateModule, few(modules.Module), homes),
        (modules.CreateKernel, few(modules.Function), named(modules.Module)),
        (modules.MakeBundle, new, named(modules.Module), OWNERSHIPS),
        (modules.MakeKernel, new, named(modules.Function), named(modules.Bundle), OWNERSHIPS),
        (handles.CopyHandle, new, named(Handle)),
        *[(handles.Release, [name for name in named(Handle) if name not in homes])] * 2,
        (handles.Destroy, named(Native)),
        (memory.Free, named(memory.Allocation)),
        *[(memory.Print, named(Storage, buffers.Buffer))] * 2,
        (launches.Run, *affine),
        *[(launches.Submit, *affine, [None, *new])] * 2,
        (launches.Submit, submitters, ["copy"], two, [()], after),
        (
            launches.Run,
            submitters,
            ["shift"],
            list(product(named(buffers.Image), repeat=2)),
            [(7,)],
        ),
    ]


def walk(random, tries=70):
    model = Model([contexts.CreateContext("home")])
    for _ in range(tries):
        kind, *fields = random.choice([each for each in options(model) if all(each)])
        if model.allows(step := kind(*map(random.choice, fields))):
            model.apply(step)
    return model


models = st.randoms(use_true_random=True).map(walk)


def finished(model):
    for step in ending.clean_up(model):
        model.apply(step)
    return python.case(model)


def of_kind(model, *kinds):
    return [step for step in model.steps if isinstance(step, kinds)]


def gone(model):
    return {step.name for step in of_kind(model, handles.Release, handles.Destroy, memory.Free)}


def wrapped(step):
    return astuple(step)[2]


def refused(model, step, reason):
    with pytest.raises(Refusal, match=reason):
        model.apply(step)


@seeded
@given(models)
def test_nothing_is_used_after_its_end(model):
    for name in gone(model):
        assert not model.allows(handles.Release(name))
        assert not model.allows(handles.Destroy(name))
        assert not model.allows(memory.Free(name))
        assert not model.allows(memory.Print(name))
        assert not model.allows(handles.CopyHandle("twin", name))
        assert not model.allows(buffers.MakeBuffer("again", name))
    for step in of_kind(model, *LAUNCHES):
        if gone(model) & {step.queue, step.kernel, step.after, *step.operands}:
            again = launches.Submit(
                step.queue, step.kernel, step.operands, step.scalars, step.after
            )
            refused(model, again, "was (released|destroyed) already")


@seeded
@given(models)
def test_the_application_never_ends_what_it_transferred_or_what_a_handle_wraps(model):
    for step in of_kind(model, *WRAPS):
        end = memory.Free if isinstance(step, buffers.MakeBuffer) else handles.Destroy
        if step.ownership != "keep":
            refused(model, end(wrapped(step)), "S29|with its last handle")
        elif step.name not in gone(model):
            refused(model, end(wrapped(step)), "S30|the harness destroys")


@seeded
@given(models)
def test_an_allocation_is_its_buffers_alone(model):
    for step in of_kind(model, buffers.MakeBuffer):
        if step.name not in gone(model):
            refused(model, memory.Print(step.memory), "S34|S37")
            refused(model, buffers.MakeBuffer("second", step.memory, "keep"), "wraps")


@seeded
@given(models)
def test_no_step_waits_behind_a_gate_that_nothing_opens(model):
    opened = {step.gate for step in of_kind(model, events.Open, events.OpenWhenBlocked)}
    shut = {step.name for step in of_kind(model, events.CreateGate)} - opened
    for step in of_kind(model, launches.Submit):
        if step.after in shut:
            assert not model.allows(events.Wait(step.queue))
            assert not model.allows(memory.Print(step.operands[-1]))
            assert not model.allows(launches.Run("home", "affine", step.operands[-1:], (1, 1)))


@seeded
@given(models)
def test_the_data_is_that_of_the_launches_in_their_order(model):
    arrays, views = {}, {}
    for entry in model.entries:
        match step := entry.step:
            case memory.Alloc():
                arrays[step.name] = list(range(step.start, step.start + 4))
                views[step.name] = (step.name, range(4))
            case buffers.MakeBuffer() | handles.CopyHandle() if wrapped(step) in views:
                views[step.name] = views[wrapped(step)]
            case buffers.SubBuffer():
                views[step.name] = (views[step.source][0], range(step.rows))
            case launches.Run() | launches.Submit() if step.kernel != "shift":
                source, (target, rows) = views[step.operands[0]][0], views[step.operands[-1]]
                for row in rows:
                    value = arrays[source][row]
                    arrays[target][row] = value if step.kernel == "copy" else value * 3 + 1
            case memory.Print() if step.source in views:
                name, rows = views[step.source]
                assert entry.expected[-1].record.values == str([arrays[name][row] for row in rows])


@seeded
@given(models)
def test_any_program_can_be_ended_and_makes_a_case_that_is_safe_for_filecheck(model):
    text = finished(model)
    assert list(lint.problems(Source(text))) == []
    kept = {wrapped(step) for step in of_kind(model, *WRAPS) if step.ownership == "keep"}
    transferred = {wrapped(step) for step in of_kind(model, *WRAPS) if step.ownership != "keep"}
    gates = {step.name for step in of_kind(model, events.CreateGate)}
    assert kept - transferred - gates <= gone(model)


@seeded
@given(models)
def test_a_copy_a_replay_and_a_refusal_change_nothing(model):
    copy, replay = model.copy(), Model(model.steps)
    refused(model, handles.Release("nothing"), "no object named")
    assert finished(model) == finished(copy) == finished(replay)


def test_the_walks_reach_every_state_that_the_properties_are_about():
    walks = [walk(Random(seed)) for seed in range(20)]
    kinds = {type(step) for model in walks for step in model.steps}
    assert {*WRAPS, *LAUNCHES, handles.Release, memory.Free, events.EndBlock} <= kinds
    held = [step for model in walks for step in of_kind(model, launches.Submit) if step.after]
    assert len(held) > 10
