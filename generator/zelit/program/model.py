"""The model: the state of a program, step by step, and what the rules say that it must show.

Nothing here comes from a run.
"""

import copy
import keyword
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from zelit.errors import did_you_mean
from zelit.program import work
from zelit.program.expectations import Absent, Expectation, Expectations, Weight
from zelit.program.objects import Device, Native, Object
from zelit.program.step import Refusal, Step, require
from zelit.program.work import Work
from zelit.trace.records import PROBE, SCRATCH, Record

_O = TypeVar("_O", bound=Object)

PARENT = "parent"  # the first process

_NAME = re.compile(r"[a-z][a-z0-9_]*")
# What a case or its ledger has these names for.
_RESERVED = {
    *("t", "case", "kernels", "interop", "peers", "timing", "usm", "number", "at", "ballast"),
    *("ipc", "processes", "virtual"),
    *("graphs", "pools", "threads", "each_thread"),
    *("affine", "copy", "fill", "shift", SCRATCH, PROBE, "range", *keyword.kwlist),
}


@dataclass(frozen=True)
class Entry:
    """A step that the model took, and what must show for it."""

    step: Step
    expected: tuple[Expectation, ...]
    objects: Mapping[str, Object]  # what each name stood for after it
    turn: str | None = None  # the one process that takes it, while there are two

    @property
    def is_childs(self) -> bool:
        return self.turn not in (None, PARENT)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


@dataclass
class Process:
    """What each process has for itself."""

    name: str
    is_late: bool = False  # it was forked after the stack had started
    objects: dict[str, Object] = field(default_factory=dict)
    natives: list[Native] = field(default_factory=list)
    expect: Expectations = field(default_factory=Expectations)
    accounts_for_all: bool = False
    held: list[Expectation] = field(default_factory=list)  # a child's lines follow its parent's


class Model:
    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.entries: list[Entry] = []
        self.process = Process(PARENT)  # the one that takes the next step
        self.other: Process | None = None
        self.turn: str | None = None  # that one's name, from the fork to the join
        self.objects = self.process.objects  # a handle's name may be used again once it is free
        self.natives = self.process.natives  # those without a name too
        self.expect = self.process.expect
        self.has_sycl = True
        self.features: set[str] = set()  # what the stack and the device must have
        self.variables: dict[str, str] = {}
        self.launches = 0
        self.gate: Work | None = None  # the signal that the current block waits for
        self.accounts_for_all = False
        self.exit: str | None = None  # how an Exit step left the objects
        self.is_short_of_memory = False  # then any step may be the last, so none has checks
        self.has_ended = False
        for step in steps:
            self.apply(step)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(entry.step for entry in self.entries)

    @property
    def parent(self) -> Process:
        return self.other if self.other and self.other.name == PARENT else self.process

    @property
    def child(self) -> Process:
        assert self.other
        return self.process if self.other.name == PARENT else self.other

    def check(self, step: Step) -> None:
        """Raise a Refusal unless the rules allow `step` next."""
        require(not self.has_ended, "the program has ended")
        if step.SYCL not in (None, self.has_sycl):
            raise Refusal("this step needs SYCL" if step.SYCL else "this step needs WithoutSycl")
        if self.process.is_late and not (step.IN_LATE_CHILD or step.IN_BOTH):
            raise Refusal("nothing is promised of the stack in a child forked after it has started")
        step.check(self)

    def allows(self, step: Step) -> bool:
        try:
            self.check(step)
        except Refusal:
            return False
        return True

    def apply(self, step: Step) -> Entry:
        """Take a step. One that is refused leaves the model as it was."""
        self.check(step)
        was_in_block, was_short = self.gate is not None, self.is_short_of_memory
        expect = self.expect
        expect.rule = step.rule
        step.apply(self)
        expect.rule = None
        if was_in_block:
            self.expect.end_step_in_block()
        turn = None if step.IN_BOTH else self.turn
        expected = (self.parent if step.IN_BOTH else self.process).expect.take()
        entry = Entry(step, () if was_short else expected, dict(self.objects), turn)
        if entry.is_childs:
            self.process.held += entry.expected
        self.entries.append(entry)
        return entry

    def copy(self) -> Self:
        return copy.deepcopy(self)

    def alive(self, kind: type[_O]) -> list[_O]:
        """The live objects of a class, oldest first."""
        return [each for each in self.objects.values() if isinstance(each, kind) and each.is_alive]

    # What follows is for the steps.

    def get(self, name: str, *kinds: type[_O]) -> _O:
        """The live object with this name, which must be of one of `kinds`."""
        found = self.objects.get(name)
        if found is None:
            hint = did_you_mean(name, self.objects)
            raise Refusal(f"the program has no object named {name!r}. {hint}".strip())
        if not isinstance(found, kinds):
            wanted = " or ".join(kind.noun for kind in kinds)
            raise Refusal(f"{name} is {_a(found.noun)}, and the step needs {_a(wanted)}")
        if not found.is_alive:
            raise Refusal(f"{name} was {found.fate} already")
        return found

    def check_name(self, name: str) -> None:
        """The ledger tells native objects apart by name, so theirs are never used again."""
        require(_NAME.fullmatch(name), f"{name!r} is no name: use a-z, 0-9 and _, from a letter on")
        require(name not in _RESERVED, f"the name {name} is reserved")
        if taken := self.objects.get(name):
            require(not taken.is_alive, f"there is {_a(taken.noun)} named {name} already")
        is_new = all(native.name != name for native in self.natives)
        require(is_new, f"the name {name} was a native object's, and can't be used again")

    def add(self, new: _O) -> _O:
        self.objects.pop(new.name, None)
        self.objects[new.name] = new
        native = new if isinstance(new, Native) else getattr(new, "native", None)
        if native and native not in self.natives:
            self.natives.append(native)
        return new

    def switch(self) -> None:
        """Give the other process the turn."""
        assert self.other
        self.process.accounts_for_all = self.accounts_for_all
        self.process, self.other = own, _ = self.other, self.process
        self.objects, self.natives, self.expect = own.objects, own.natives, own.expect
        self.turn, self.accounts_for_all = own.name, own.accounts_for_all

    def switch_to(self, process: str) -> None:
        if process != self.process.name:
            self.switch()

    def use_device(self, index: int, sub_device: int | None = None) -> Device:
        if index:
            self.features.add("two-devices")
        return Device(index, sub_device)

    def check_device(self, *indices: int | None) -> None:
        for index in indices:
            require(index in (None, 0, 1), f"a case has the devices 0 and 1, and no device {index}")

    def check_no_hang(self, awaited: Iterable[Work], what: str) -> None:
        """`what` may wait for this work, so no gate may hold it but that of the current block."""
        shut = work.gates(awaited, surely=False) - {self.gate and self.gate.gate}
        if shut:
            gate = min(shut)
            raise Refusal(
                f"{what} could wait for ever, since {gate} is shut: "
                f"open {gate} first, or put the step in OpenWhenBlocked({gate!r})"
            )

    def is_held_by_block(self, awaited: Iterable[Work]) -> bool:
        return any(each is self.gate for each in work.behind(awaited, surely=True))

    def wait_for(
        self, awaited: Iterable[Work], entered: Record | None = None, returned: Absent | None = None
    ) -> bool:
        """The program waits, in a call that shows `entered` and then `returned`.

        If it has to wait at a gate, that order is checked, and the result is true.
        """
        done = list(work.behind(awaited, surely=True))
        is_checked = self.gate in done and self.open_block(entered, returned)
        for each in done:
            each.is_done = True
            for record in each.records:
                self.expect.due(record)
        return is_checked

    def returned(self, record: Record, *rules: str, is_checked: bool) -> None:
        """The line that a call shows after `wait_for`."""
        self.expect.now(record, *rules, weight=Weight.ORDER if is_checked else Weight.PLAIN)

    def open_block(self, entered: Record | None = None, returned: Absent | None = None) -> bool:
        is_checked = self.expect.gate_opens(entered, returned)
        if is_checked and self.has_sycl:
            self.features.add("async-submit")
        return is_checked


def _a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
