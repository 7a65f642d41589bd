"""What the ledger must show, in what order, and by which rule.

Each record comes with its rules. The last of them demands it; any before that are cited with it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, Self

from zelit.trace.records import Record, Said


class Absent(NamedTuple):
    """A record that must not have come yet."""

    record: Record
    rule: str


class Weight(Enum):
    """What is lost if a record is checked out of order, or not at all."""

    ANCHOR = auto()  # nothing: it only bounds absences, which the ledger's findings cover too
    PLAIN = auto()  # it must be checked, but says much the same in any order
    ORDER = auto()  # its place in the order is the evidence


@dataclass(frozen=True)
class Now:
    """The record comes after all earlier ones of this kind, and none of `absent` comes before."""

    record: Record
    rules: tuple[str, ...]
    absent: tuple[Absent, ...] = ()
    weight: Weight = Weight.PLAIN
    times: int = 1
    in_full: tuple[Record, str] | None = None  # the same line, with more that another rule demands
    repeats: "Later | None" = None  # it says what that one says, and may be checked in its place
    is_needed: bool = True  # even if that one is checked


@dataclass(frozen=True, eq=False)
class Later:
    """The record comes at any time from here until it is Due."""

    record: Record
    rules: tuple[str, ...]
    after: tuple["Later", ...] = ()  # those that it can't overtake
    absent: tuple[Absent, ...] = ()  # those that can't overtake it

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Due(NamedTuple):
    later: Later


class Cite(NamedTuple):
    """A rule that the step obeys, and for which nothing shows."""

    rule: str


Expectation = Now | Later | Due | Cite


@dataclass
class _Block:
    """Steps that run while a gate may open at any moment."""

    gate: str
    is_first_step: bool = True
    is_telling: bool = True  # whether `open` can still be put in order with the checks before it
    absent: list[Absent] = field(default_factory=list)  # until the gate opens
    held: list[Later] = field(default_factory=list)  # from when it opens


class Expectations:
    """Collects those of the step that is being applied."""

    def __init__(self) -> None:
        self.rule: str | None = None  # the step's own choice
        self.outstanding: list[Later] = []
        self._found: list[Expectation] = []
        self._forbidden: list[Absent] = []
        self._block: _Block | None = None

    def take(self) -> tuple[Expectation, ...]:
        found, self._found = tuple(self._found), []
        return found

    def cite(self, *rules: str) -> None:
        self._found += map(Cite, rules)

    def now(self, record: Record, *rules: str, absent: Iterable[Absent] = (), **more: Any) -> None:
        """`more` has further fields of Now."""
        self._lose_order()
        self._add(record, self._chosen(rules), absent, **more)

    def anchor(self, record: Record, rule: str, absent: Iterable[Absent]) -> None:
        """Absences that end at `record`. In a block its place is unknown, so they are left out."""
        self._forbidden.clear()
        if not self._block:
            self._add(record, (rule,), absent, weight=Weight.ANCHOR)

    def not_next(self, record: Record, rule: str) -> None:
        """The record doesn't come before the next one that is expected in order."""
        self._forbidden.append(Absent(record, rule))

    def soon(self, record: Record, *rules: str, is_deferred: bool) -> Later | None:
        """A record of work that has been submitted. A gate or the runtime may put it off."""
        if is_deferred or self._block:
            return self.later(record, *rules)
        self.now(record, *rules)
        return None

    def later(self, record: Record, *rules: str, is_held: bool = False, **more: Any) -> Later:
        """`is_held` says that it can't come before the gate of this block opens. `more` has
        further fields of Later."""
        later = Later(record, self._chosen(rules), **more)
        self.outstanding.append(later)
        if self._block and is_held:
            self._block.held.append(later)
        else:
            self._found.append(later)
        return later

    def due(self, later: Later | None) -> None:
        if later in self.outstanding:
            assert later
            self._lose_order()
            self.outstanding.remove(later)
            self._found.append(Due(later))

    def forget(self) -> None:
        """The program ends, so what was forbidden for the moment may now come."""
        self._forbidden.clear()

    def begin_block(self, gate: str) -> None:
        self._forbidden.clear()
        self._block = _Block(gate)

    def end_step_in_block(self) -> None:
        if self._block:
            self._block.is_first_step = False

    def not_while_shut(self, record: Record, rule: str) -> None:
        if self._block:
            self._block.absent.append(Absent(record, rule))

    def gate_opens(self, entered: Record | None = None, returned: Absent | None = None) -> bool:
        """The gate of the block is open from here on. Say whether its place is checked.

        A call that must block shows `entered` before that, and `returned` after it.
        """
        block, self._block = self._block, None
        if block is None:
            return False
        absent = [*block.absent, *filter(None, [returned])]
        is_checked = block.is_telling and bool(absent)
        if is_checked:
            rules = (absent[-1].rule,)
            self._forbidden.clear()
            if entered and block.is_first_step:
                self._add(entered, rules, (), weight=Weight.ORDER)
            self._add(Said(f"open {block.gate}"), rules, absent, weight=Weight.ORDER)
        self._found += block.held
        return is_checked

    def _add(
        self, record: Record, rules: tuple[str, ...], absent: Iterable[Absent], **more: Any
    ) -> None:
        unique = {each.record: each for each in (*self._forbidden, *absent)}
        self._forbidden.clear()
        self._found.append(Now(record, rules, tuple(unique.values()), **more))

    def _chosen(self, rules: tuple[str, ...]) -> tuple[str, ...]:
        return (*rules[:-1], self.rule) if self.rule else rules

    def _lose_order(self) -> None:
        """A check that may match after `open` leaves no place to check that line."""
        if block := self._block:
            block.is_telling = False
            self._found += block.held
            block.held.clear()
