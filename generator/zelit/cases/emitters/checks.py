"""From what the model expects to filecheck's directives, whatever the language of the case.

filecheck reads the ledger once, from top to bottom. A record that may come at any time within a
span of steps is therefore checked in one of two ways. Either every check of that span becomes a
CHECK-DAG, or the record is left to the end of the ledger, which accounts for each allocation and
has a finding for each object that is left. The second is the way whenever the first would lose
an order that matters.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from zelit.program.expectations import Cite, Due, Expectation, Later, Now, Weight
from zelit.program.rules import cite


class Check(NamedTuple):
    rules: tuple[str, ...]
    suffix: str = ""
    text: str | None = None  # none if it only cites its rules


class _Span(NamedTuple):
    start: int
    stop: int


def checks(expected: Sequence[Sequence[Expectation]]) -> list[list[Check]]:
    """The checks for each step, from the expectations of each."""
    flat = [each for step in expected for each in step]
    spans = _checkable(flat)
    unordered = {index for group in _groups(spans) for index in _unordered(flat, group)}
    covered = {index for span in spans.values() for index in range(*span)}
    written: list[list[Check]] = []
    for index, each in enumerate(flat):
        suffix = "-DAG" if index in unordered else ""
        if isinstance(each, Cite):
            written.append([Check((each.rule,))])
        elif isinstance(each, Later) and each in spans:
            as_now = Now(each.record, each.rules, () if suffix else each.absent)
            written.append(
                [check._replace(suffix=suffix or check.suffix) for check in _in_order(as_now)]
            )
        elif not isinstance(each, Now) or (each.repeats in spans and not each.is_needed):
            written.append([])
        elif index not in covered:
            written.append(list(_in_order(each)))
        elif each.weight is Weight.ANCHOR:
            written.append([])
        else:
            record, rule = each.in_full or (each.record, each.rules[-1])
            written.append([Check((*each.rules[:-1], rule), suffix, str(record))])
    for group in _groups(spans):
        _level(written[group.start : group.stop])
    own = iter(written)
    return [[check for _ in step for check in next(own)] for step in expected]


class Comments:
    """Writes a case's checks in turn. A check belongs to the rule that a comment named last."""

    def __init__(self, spell: Callable[[str], str] = cite) -> None:
        """`spell` gives the comment for a rule."""
        self.rule: str | None = None
        self._spell = spell
        self._cited: set[str] = set()

    def lines(self, found: Sequence[Check]) -> Iterator[str]:
        """The lines, without their comment sign."""
        for check in found:
            *cited, own = check.rules
            for rule in (*(each for each in cited if each not in self._cited), own):
                if rule != self.rule:
                    self.rule = rule
                    self._cited.add(rule)
                    yield f"{self._spell(rule)}."
            if check.text:
                yield f"CHECK{check.suffix}: {check.text}"


def _level(group: list[list[Check]]) -> None:
    """A -DAG takes the first line that fits, so it could take that of a later and longer check.

    Such a check is cut to the same length.
    """
    earlier: list[str] = []
    for own in group:
        for place, check in enumerate(own):
            if check.suffix == "-DAG" and check.text:
                starts = (text for text in earlier if check.text.startswith(f"{text} "))
                earlier.append(min(starts, key=len, default=check.text))
                own[place] = check._replace(text=earlier[-1])


def _checkable(flat: Sequence[Expectation]) -> dict[Later, _Span]:
    """The records that can be checked where they arise, each with the span in which it comes."""
    stops = {each.later: index for index, each in enumerate(flat) if isinstance(each, Due)}
    repeated = {each.repeats for each in flat if isinstance(each, Now)}
    spans = {}
    for start, later in enumerate(flat):
        if isinstance(later, Later) and later in stops:
            weights = {each.weight for each in flat[start : stops[later]] if isinstance(each, Now)}
            if Weight.ORDER not in weights and not (later in repeated and Weight.PLAIN in weights):
                spans[later] = _Span(start, stops[later])
    return spans


def _groups(spans: dict[Later, _Span]) -> list[_Span]:
    groups: list[_Span] = []
    for span in spans.values():
        if groups and span.start < groups[-1].stop:
            groups[-1] = _Span(groups[-1].start, max(span.stop, groups[-1].stop))
        else:
            groups.append(span)
    return groups


def _unordered(flat: Sequence[Expectation], group: _Span) -> list[int]:
    """The checks of a group whose order is unknown. The last may be known to follow all others."""
    members = [
        index
        for index in range(*group)
        if isinstance(each := flat[index], Later)
        or (isinstance(each, Now) and each.weight is not Weight.ANCHOR)
    ]
    while isinstance(last := flat[members[-1]], Later) and len(members) > 1:
        if not all(flat[index] in last.after for index in members[:-1]):
            break
        members.pop()
    return members if len(members) > 1 else []


def _in_order(now: Now) -> Iterator[Check]:
    text = str(now.record)
    for record, rule in now.absent:
        if str(record) not in text:  # filecheck's -NOT also covers the match that follows it
            yield Check((rule,), "-NOT", str(record))
    yield Check(now.rules, f"-COUNT-{now.times}" if now.times > 1 else "", text)
    if now.in_full:
        record, rule = now.in_full
        yield Check((rule,), "-SAME", str(record).removeprefix(text).strip())
