"""A program as the explorer holds it, and the bounds that it keeps to on one set-up."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lit.BooleanExpression import BooleanExpression

from zelit.cases.emitters import python
from zelit.devices.device import REFERENCE
from zelit.explore.known import Known
from zelit.program import ending, work
from zelit.program.model import Model
from zelit.program.step import Refusal, Step, require


@dataclass(frozen=True)
class Program:
    body: tuple[Step, ...]
    clean_up: tuple[Step, ...]  # which follows from the body
    case: str
    risks: tuple[str, ...]  # the known faults that it can set off

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.body + self.clean_up


@dataclass(frozen=True)
class Bounds:
    features: frozenset[str]
    known: Sequence[Known] = ()
    steers: bool = True  # round the known faults

    def risks(self, model: Model, step: Step) -> list[str]:
        """The known faults that this step can set off. It is refused if we steer round one."""
        risks = [each for each in self.known if each.is_risked(model, step)]
        require(not (self.steers and any(each.is_avoided for each in risks)), "a known fault")
        return [each.name for each in risks]

    def hold(self, model: Model) -> bool:
        """Whether the set-up can run the steps so far."""
        if not all(_is_met(term, self.features) for term in model.features):
            return False
        if REFERENCE.name in self.features:
            return True
        # Intel's driver puts a device's queues on one command stream, so work at a shut gate holds
        # up all of them. Only the gate of a block is sure to open then.
        queued = (w for n in model.natives for each in n.wrappers for w in each.work)
        return work.gates(queued, surely=False) <= {model.gate and model.gate.gate}

    def program(self, steps: Iterable[Step]) -> Program | None:
        """Of those of the steps that the model allows, with a clean-up. None if out of bounds."""
        model, risks = Model(), []

        def take(step: Step) -> None:
            risks.extend(self.risks(model, step))
            model.apply(step)
            require(self.hold(model), "the set-up can't run it")

        try:
            for step in filter(model.allows, steps):
                take(step)
            body = model.steps
            for step in ending.clean_up(model):
                take(step)
            case = python.case(model)
        except Refusal:
            return None
        return Program(body, model.steps[len(body) :], case, tuple(dict.fromkeys(risks)))


@functools.cache
def _is_met(term: str, features: frozenset[str]) -> bool:
    return bool(BooleanExpression.evaluate(term, features))
