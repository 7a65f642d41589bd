"""Which known failures would hide a second fault.

Most faults don't touch most cases, so staying `xfail` under one shows nothing by itself. It does
when the case's twin, which has no known failure, catches that fault.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from zelit.runner.baseline import Baseline
from zelit.runner.record import Record
from zelit.runner.status import Status
from zelit.selftest.attempt import Attempt, Result
from zelit.selftest.cases import Case

Twins = dict[Case, Case | None]  # by the case that has a known failure


class Hiding(NamedTuple):
    """A case that stayed `xfail` under a fault, and the attempt that shows that it mattered."""

    attempt: Attempt
    witness: Attempt

    @property
    def evidence(self) -> str:
        control = self.attempt.control
        known = ", ".join(dict.fromkeys(control.known.values())) or control.signature
        if self.witness is self.attempt:
            return f"stays xfail for {known}, though it is tagged for the fault"
        return f"stays xfail for {known}, though {self.witness.control.name} catches the fault"


def twins(cases: Sequence[Case], control: Record, *, every: bool) -> Twins:
    """The selected cases that the baseline expects to fail on the control's set-up.

    A twin is the case itself if it is to pass on some adapter, or else the likest in its folder
    that is. Unless `every` one is wanted, a case stands for all of its family that fail alike.
    """
    expected = _expected(cases, control)
    chosen: dict[object, Case] = {}
    for case in cases:
        if case.is_selected and any(expected[case]):
            chosen.setdefault(case if every else (case.family, expected[case]), case)

    def twin(case: Case) -> Case | None:
        passing = [c for c in cases if c.path.parent == case.path.parent and not all(expected[c])]
        # A template's first axes are those that say most about what a case does.
        return max(passing, key=lambda c: [each in c.params for each in case.params], default=None)

    return {case: twin(case) if all(expected[case]) else case for case in chosen.values()}


def find(attempts: Sequence[Attempt], pairs: Mapping[Case, Case | None]) -> Iterator[Hiding]:
    """`attempts` are those of one fault."""
    catches = {
        each.case: each
        for each in attempts
        if each.control.status == Status.PASS and each.result == Result.CAUGHT
    }
    for each in attempts:
        if each.planted and each.control.status == each.planted.status == Status.XFAIL:
            twin = pairs.get(each.case)
            if witness := (twin and catches.get(twin)) or (each if each.is_tagged else None):
                yield Hiding(each, witness)


def _expected(cases: Sequence[Case], control: Record) -> dict[Case, tuple[tuple[str, ...], ...]]:
    """For each case and adapter, the signature that the baseline expects."""
    assert control.stack and control.device
    release, driver = control.stack.release, control.device.devices[0].driver_version
    baselines = {
        suite: [
            Baseline(suite, release, name, set(adapter.features), driver)
            for name, adapter in control.stack.adapters.items()
        ]
        for suite in {case.suite for case in cases}
    }
    return {
        case: tuple(tuple(each.expectation(case.id).entries) for each in baselines[case.suite])
        for case in cases
    }
