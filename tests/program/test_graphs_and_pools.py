"""What the model allows of graphs, pools, host arrays and threads."""

from random import Random

import pytest

from zelit.cases import lint
from zelit.cases.emitters import python
from zelit.cases.emitters.standalone import cpp
from zelit.cases.source import Source
from zelit.program import ending
from zelit.program.model import Model
from zelit.program.step import Refusal
from zelit.program.steps import STEPS

HOME = 'CreateContext("home"), NewQueue("q", "home", ["in-order"])'
USM = f'{HOME}, UsmAlloc("a", "home", count=2), UsmAlloc("b", "home", count=2)'
AFFINE = '["affine", ["a"], [3, 1]]'
GRAPH = f'{USM}, RecordGraph("g", "q", [{AFFINE}]), Finalize("e", "g")'
BUFFER = f'{HOME}, Alloc("m", "home"), MakeBuffer("a", "m")'
OF_BUFFER = f'{BUFFER}, RecordGraph("g", "q", [{AFFINE}])'
GATE = 'CreateGate("gate", "home")'
POOL = f'{HOME}, NewPool("p", "home"), AsyncAlloc("x", "q", "p")'
RAW = 'WithoutSycl(), CreateContext("home"), Alloc("a", "home")'
CAPTURED = f'{RAW}, RecordGraph("g", "home", [{AFFINE}])'


def steps(text):
    return eval(f"[{text}]", dict(STEPS))


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        (f'{USM}, RecordGraph("g", "q", [["afine", ["a"], [3, 1]]])', "Did you mean affine"),
        (f'{USM}, RecordGraph("g", "q", [])', "no nodes"),
        (f'{USM}, RecordGraph("g", "home", [{AFFINE}, {AFFINE}])', "a queue that is in order"),
        (f'{USM}, RecordGraph("g", "q", [["native-memcpy", ["a", "b"]]], True)', "immediate list"),
        (f'{BUFFER}, RecordGraph("g", "q", [{AFFINE}], True)', "takes no buffer"),
        (f'{OF_BUFFER}, Release("a")', "E23"),
        (f'{OF_BUFFER}, Finalize("e", "g"), Release("g"), Print("a")', "E23"),
        (f'{GRAPH}, Release("a"), Replay("q", "e")', "a is gone"),
        (f'{GRAPH}, Replay("q", "g")', "needs an executable graph"),
        (f'{GRAPH}, CreateContext("away"), Replay("away", "e")', "another context"),
        (f'{GRAPH}, Replay("q", "e"), Run("home", *{AFFINE})', "may be pending"),
        (f'{GRAPH}, {GATE}, Replay("q", "e", "gate"), Replay("q", "e")', "wait for ever"),
        (f'{GRAPH}, Finalize("f", "g"), Replay("q", "e", counted=True)', "two graphs"),
        (f'{GRAPH}, GetNative("n", "e")', "get_native doesn't take"),
        (f'{CAPTURED}, Finalize("e", "g"), Destroy("g")', "e must go first"),
        (f'{POOL}, Release("x")', "takes AsyncFree"),
        (f'{POOL}, Wait("q"), Release("q")', "E34"),
        (f'{POOL}, ReleasePool("p")', "free x first"),
        (f'{POOL}, AsyncFree("x"), ReleasePool("p")', "may be pending"),
        (f'{POOL}, AsyncFree("x"), PrintPool("p")', "may be pending"),
        (f'{POOL}, PrintFresh("q", "p")', "not zeroed"),
        (f'{HOME}, AsyncAlloc("x", "home"), AsyncFree("x")', "Z01"),
        (f'{HOME}, HostArray("h", "home"), Prepare("h"), Prepare("h")', "prepared already"),
        (f'{HOME}, WrapInThreads(["home"], "queue", "keep")', "from 2 to"),
        (f'{POOL}, WrapInThreads(["home"] * 2, "queue", "keep")', "no work pending"),
    ],
)
def test_a_refusal_says_why(program, reason):
    with pytest.raises(Refusal, match=reason):
        Model(steps(program))


def shown(program):
    return Model(steps(program)).entries[-1].expected[-1].record.values


def test_a_graph_computes_at_each_replay_and_not_when_it_is_recorded():
    assert shown(f'{GRAPH}, Print("a")') == "[1, 2]"
    replay = 'Replay("q", "e")'
    between = 'Submit("q", "affine", ["a"], [1, 10])'
    assert shown(f'{GRAPH}, {replay}, {between}, {replay}, Wait("q"), Print("a")') == "[43, 52]"


def test_a_second_replay_is_kept_from_where_it_would_race():
    once = f'{GRAPH}, Replay("q", "e")'
    assert "v2 || reference" not in Model(steps(once)).features
    assert "v2 || reference" in Model(steps(f'{once}, Replay("q", "e")')).features


def test_threads_that_wrap_a_second_queue_are_kept_from_where_they_would_crash():
    def is_gated(wraps, rounds):
        program = f'{HOME}, WrapInThreads(["home"] * 2, "{wraps}", "keep", rounds={rounds})'
        return "v2 || reference || repeated" in Model(steps(program)).features

    assert is_gated("queue", 2)
    assert not is_gated("queue", 1)
    assert not is_gated("buffer", 2)


def test_each_threads_data_has_every_round():
    program = f'{HOME}, WrapInThreads(["home"] * 2, "buffer", "transfer", rounds=2)'
    assert shown(program) == str([(100 + number) * 9 + 1 for number in range(12)])


CHOICES = [
    *(f'RecordGraph("g", "{q}", [{AFFINE}, ["memcpy", ["a", "b"]]])' for q in ("q", "made")),
    'RecordGraph("g", "home", [["affine", ["buffer"], [3, 1]]])',
    'RecordGraph("g", "q", [["copy", ["x", "b"]]], True)',
    'Finalize("e", "g")',
    *(f'Replay("{q}", "e", {after})' for q in ("q", "made", "home") for after in (None, '"gate"')),
    *(
        f'AsyncAlloc("{x}", "{q}", {p}, 2)'
        for x in "xy"
        for q in ("q", "made")
        for p in (None, '"p"')
    ),
    *(f'AsyncFree("{x}", {after})' for x in "xy" for after in (None, '"gate"')),
    *(f'Release("{name}")' for name in ("g", "e", "q", "made", "a", "buffer")),
    *(f'Wait("{q}")' for q in ("q", "made", "home")),
    *('Submit("q", "affine", ["x"], [3, 1])', 'Open("gate")', 'PrintPool("p")', 'ReleasePool("p")'),
]


@pytest.mark.parametrize("seed", range(15))
def test_any_order_that_is_allowed_can_be_ended_and_written(seed):
    made = 'CreateQueue("list", "home"), MakeQueue("made", "list", "keep", ["in-order"])'
    rest = 'NewPool("p", "home"), Alloc("m", "home"), MakeBuffer("buffer", "m", "keep")'
    model = Model(steps(f"{USM}, {GATE}, {made}, {rest}"))
    for step in steps(", ".join(Random(seed).choices(CHOICES, k=40))):
        if model.allows(step):
            model.apply(step)
    for step in ending.clean_up(model):
        model.apply(step)
    assert "int main" in cpp.test(model.steps).text
    assert list(lint.problems(Source(python.case(model)))) == []
