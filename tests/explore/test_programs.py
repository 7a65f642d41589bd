"""Generating and shrinking, which need no stack."""

from dataclasses import dataclass
from random import Random
from typing import Literal

import pytest

from zelit.cases import lint, suite
from zelit.cases.source import Source
from zelit.explore import generation, known, shrinking
from zelit.explore.drawing import Drawing
from zelit.explore.programs import Bounds
from zelit.program.model import Model
from zelit.program.step import Step, require
from zelit.program.steps.buffers import Buffer, MakeBuffer
from zelit.program.steps.contexts import CreateContext, CreateGroup, NewContext
from zelit.program.steps.memory import Alloc
from zelit.runner.known import findings
from zelit.stacks import features

FINDINGS = findings()
EVERYTHING = Bounds(frozenset(features.OBSERVED))


@pytest.fixture(scope="module")
def programs():
    return [generation.generate(1, number, EVERYTHING) for number in range(150)]


def of_kind(programs, *kinds):
    return [step for each in programs for step in each.steps if isinstance(step, kinds)]


def test_a_seed_and_a_number_give_one_program(programs):
    assert generation.generate(1, 17, EVERYTHING) == programs[17]
    assert generation.generate(2, 17, EVERYTHING) != programs[17]
    assert len({each.case for each in programs}) == len(programs)


def test_each_program_is_a_case_that_is_safe_for_filecheck(programs):
    assert [list(lint.problems(Source(each.case))) for each in programs[:30]] == [[]] * 30


def test_the_programs_have_each_kind_of_memory_ownership_and_work(programs):
    names = {type(step).__name__ for each in programs for step in each.body}
    assert names >= {
        *("CopyHandle", "SubBuffer", "Rows", "MakeQueue", "MakeEvent", "MakeKernel", "MakeImage"),
        *("Run", "Submit", "SubmitCopy", "SubmitFill", "SubmitHostTask", "Write", "UsmAlloc"),
        *("Import", "Release", "Free", "Wait", "OpenWhenBlocked", "OpenIpc", "Map"),
        *("Replay", "AsyncAlloc", "CopyArray"),
    }
    kinds = {step.kind for step in of_kind(programs, Alloc)}
    assert kinds == {"host", "shared", "shared-no-device", "device"}
    assert {s.ownership for s in of_kind(programs, MakeBuffer)} == {"keep", "transfer", "default"}
    contexts = [of_kind([each], CreateContext, NewContext, CreateGroup) for each in programs]
    assert set(map(len, contexts)) == {1, 2, 3}
    assert any(step.also for step in of_kind(programs, CreateContext))


def test_a_program_needs_no_feature_that_the_set_up_lacks():
    one_device = Bounds(EVERYTHING.features - {"two-devices", "images", "v1"})
    for number in range(20):
        model = Model(generation.generate(1, number, one_device).steps)
        assert not model.features & {"two-devices", "images", "v1"}


def test_known_faults_are_steered_round_unless_they_are_asked_for():
    def risked(steers):
        bounds = Bounds(EVERYTHING.features, known.KNOWN, steers)
        return {name for n in range(30) for name in generation.generate(1, n, bounds).risks}

    avoided = {each.name for each in known.KNOWN if each.is_avoided}
    assert len(risked(steers=False) & avoided) > 3
    assert risked(steers=True) & avoided == set()


@pytest.mark.parametrize("fault", known.KNOWN, ids=lambda fault: fault.name)
def test_the_case_of_a_known_fault_takes_a_step_that_risks_it(fault):
    model, risky = Model(), []
    for step in suite.program(FINDINGS[fault.name].case):
        risky += [step] * fault.is_risked(model, step)
        model.apply(step)
    assert risky


def test_a_step_that_the_explorer_has_never_heard_of_gets_values():
    @dataclass(frozen=True)
    class Prefetch(Step):
        name: str
        buffer: str
        advice: Literal["soon", "never"]
        size: int

        def check(self, model):
            model.check_name(self.name)
            model.get(self.buffer, Buffer)
            require(self.advice == "soon", "refused")

    model, random = Drawing([CreateContext("home"), Alloc("memory", "home")]), Random(1)
    assert not any(model.draw(Prefetch, random) for _ in range(10))
    model.apply(MakeBuffer("data", "memory"))
    drawn = list(filter(None, (model.draw(Prefetch, random) for _ in range(10))))
    assert {(s.name, s.buffer, s.advice) for s in drawn} == {("prefetch1", "data", "soon")}


def test_shrinking_leaves_only_what_the_failure_needs(programs):
    def fails(program):
        return "submit_fill(" in program.case and ".rows(" not in program.case

    large = [each for each in programs if fails(each) and len(each.steps) > 25][:3]
    assert len(large) == 3
    for program in large:
        small = shrinking.shrink(program, EVERYTHING, fails)
        kinds = [type(step).__name__ for step in small.steps]
        assert kinds == ["CreateContext", "Alloc", "MakeBuffer", "SubmitFill", "Release"]
