"""Failures by cause: a known fault by its name, and any other by its rule and its symptom.

A signature tells one case's failure from another's, so it holds the data and the objects' names.
A cause leaves those out, so that one fault is one cause in however many cases it shows.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

from zelit.escapes import printable
from zelit.program import rules
from zelit.resources import SUITES
from zelit.runner import baseline
from zelit.runner.record import Outcome
from zelit.runner.signatures import COUNT, CRASH, ENDINGS, FOUND, MISSING, Signature
from zelit.runner.status import Status
from zelit.runner.text import counted, one_line
from zelit.trace import findings

_T = TypeVar("_T")

_GENERAL_RULES = ("A01", "A03")  # a finding falls to these when no check of the case names it
_OF_A_CALL = (
    findings.FAILED_CALL,
    findings.UNRETURNED_CALL,
    findings.MISSING_CALL,
    findings.UNMODELLED_CALL,
)
_INDENT = " " * 11
_LISTED, _EXPLAINED, _NAMED = 20, 6, 3  # causes, causes with a message, and cases of each


@dataclass(frozen=True)
class Cause:
    rule: str | None = None
    symptom: str = ""
    finding: str | None = None  # a known fault has its name alone, whatever its symptoms

    def __str__(self) -> str:
        return self.finding or (f"{self.symptom} ({self.rule})" if self.rule else self.symptom)


class Breach(NamedTuple):
    """One part of a signature, with what the run made of it."""

    part: str
    rule: str | None
    cause: Cause
    is_excused: bool


@dataclass(frozen=True)
class Group(Generic[_T]):
    status: Status
    cause: Cause
    members: list[_T]
    rule: str | None  # that most of them broke


def symptom(part: str) -> str:
    """What went wrong, less the data, the object and the step that the case had come to."""
    signature = _parsed(part)
    kind, verb, cause = signature.kind, signature.verb, signature.cause
    if (kind, verb) == (FOUND, "data"):
        return "a write outside the data" if " guards broken" in signature.line else "wrong data"
    if (kind, verb) == (MISSING, "end"):
        return "the trace is cut short"
    if kind in (FOUND, MISSING):
        return f"{'an unexpected' if kind == FOUND else 'a missing'} `{verb}` line"
    if kind == COUNT:
        return f"too {'many' if int(cause or 0) > 0 else 'few'} calls of {signature.subject}"
    if kind in ENDINGS:
        return signature.ending if verb else f"{signature.ending} at exit"
    if kind in findings.BY_IDENTITY:
        return f"{kind}: {cause}" if cause else kind
    return replace(signature, process=None).describe() if kind in _OF_A_CALL else part


def is_cut_short(outcome: Outcome) -> bool:
    """Whether the case ended before its last step."""
    return any(each.kind in ENDINGS and each.verb for each in map(_parsed, outcome.parts))


def breaches(outcome: Outcome) -> list[Breach]:
    """Every part of the signature, in the order of the diagnosis if the record has that."""
    order = {part: place for place, part in enumerate(outcome.broken)}
    parts = sorted(outcome.parts, key=lambda part: order.get(part, len(order)))
    broken = {part: outcome.broken.get(part) or _rule_in_message(outcome, part) for part in parts}
    known = outcome.known if outcome.broken else _findings_in_message(outcome)
    is_known = outcome.status in (Status.XFAIL, Status.XPASS)
    excused = [p for p in parts if is_known or (outcome.unexcused and p not in outcome.unexcused)]

    def cause(part: str) -> Cause:
        if part in known and part in excused:
            return Cause(finding=known[part])
        alike = [p for p in parts if (p in excused) == (part in excused)]
        alike = [p for p in alike if p == part or p not in known]
        # A leak leaves a count short and an account open, which are no faults of their own.
        if _is_consequence(part):
            part = next((p for p in alike if _parsed(p).kind in findings.BY_IDENTITY), part)
        # A leaked context takes its lists and events with it, under more general rules.
        named = [broken.get(p) for p in alike if symptom(p) == symptom(part)]
        rule = min(named, key=lambda rule: rule in (*_GENERAL_RULES, None))
        library = _parsed(part).kind == CRASH and outcome.crash and outcome.crash.library
        return Cause(rule, f"{symptom(part)} in {library}" if library else symptom(part))

    return [Breach(part, broken.get(part), cause(part), part in excused) for part in parts]


def of_parts(outcome: Outcome, parts: Sequence[str]) -> tuple[Cause, ...]:
    """The causes behind those parts of its signature."""
    found = {each.cause for each in breaches(outcome) if each.part in parts}
    return tuple(sorted(found, key=str))


def group(members: Iterable[_T], outcome_of: Callable[[_T], Outcome]) -> list[Group[_T]]:
    """The worst status first, and then the largest. A case is in the group of each of its causes.

    What is no failure but has a reason, as an unsupported case has, is grouped by that reason.
    """
    groups: dict[tuple[Status, Cause], list[tuple[int, _T]]] = defaultdict(list)
    broken: dict[Cause, Counter[str]] = defaultdict(Counter)
    for member in members:
        outcome = outcome_of(member)
        found = breaches(outcome) if outcome.status.is_verdict else []
        keys = {(Status.XFAIL if b.is_excused else outcome.status, b.cause) for b in found}
        if outcome.summary and (outcome.status == Status.XPASS or not found):
            keys.add((outcome.status, Cause(symptom=outcome.summary)))
        for key in keys:
            groups[key].append((len(keys), member))
        for each in found:
            broken[each.cause].update(filter(None, [each.rule]))
    result = [
        Group(
            status,
            cause,
            # A case that shows nothing else comes first, since it makes the clearest example.
            [member for _, member in sorted(pairs, key=lambda pair: pair[0])],
            cause.rule or next((rule for rule, _ in broken[cause].most_common(1)), None),
        )
        for (status, cause), pairs in groups.items()
    ]
    return sorted(result, key=lambda g: (-g.status.rank, -len(g.members), str(g.cause)))


class Paragraph(NamedTuple):
    heading: str  # the cause, and for an unexpected one its cases
    message: str = ""  # the first case's


def summary(outcomes: Iterable[Outcome]) -> Iterator[Paragraph]:
    paragraphs = _by_cases(group(sorted(outcomes, key=lambda each: each.name), lambda each: each))
    explained: set[str] = set()  # a case with several causes has one message
    for place, (each, *alike) in enumerate(paragraphs[:_LISTED]):
        shown = [f"{len(each.members):>3} {each.status}: {_headline(each)}"]
        shown += (f"and {_headline(other)}" for other in alike)
        message: list[str] = []
        if each.status.is_finding or each.status == Status.ERROR:
            first, *others = each.members
            shown.append(f"in {first.name}")
            if place < _EXPLAINED and first.message and first.name not in explained:
                explained.add(first.name)
                message += filter(None, first.message.splitlines())
            if others:
                rest = f" and {len(others) - _NAMED} more" if len(others) > _NAMED else ""
                shown.append(f"also in {', '.join(o.name for o in others[:_NAMED])}{rest}")
        yield Paragraph(
            f"\n{_INDENT}".join(printable(line, kept="") for line in shown),
            "".join(f"{_INDENT}{printable(line, kept='')}\n" for line in message),
        )
    if more := sum(map(len, paragraphs[_LISTED:])):
        yield Paragraph(f"... and {counted(more, 'more cause')}, which `zelit report` lists")


def _by_cases(groups: list[Group[Outcome]]) -> list[list[Group[Outcome]]]:
    """Causes with the very same cases are most likely one fault, seen in several ways."""
    alike = defaultdict(list)
    for each in groups:
        alike[each.status, frozenset(member.name for member in each.members)].append(each)
    return list(alike.values())


def _headline(group: Group[Outcome]) -> str:
    against = f", against {rules.cite(group.rule)}" if group.rule else ""
    return one_line(f"{group.cause.finding or group.cause.symptom}{against}")


_parsed = functools.lru_cache(1024)(Signature.parse)


def _is_consequence(part: str) -> bool:
    signature = _parsed(part)
    return signature.kind == COUNT or (signature.kind, signature.verb) == (FOUND, "account")


def _rule_in_message(outcome: Outcome, part: str) -> str | None:
    """For a record from before `broken`. Its message has the rules of the first few problems."""
    problem = r"^([A-Z][0-9]{2})\b.*\n  expected .*\n  observed .*"
    signature = _parsed(part)
    if signature.kind in findings.KINDS:
        gist = f"{signature.kind} of {signature.subject}"
    else:
        gist = (
            signature.ending if signature.kind in ENDINGS else signature.line or signature.subject
        )
    for found in re.finditer(problem, outcome.message or "", re.MULTILINE):
        if gist in found[0]:
            return found[1]
    first = re.match(r"[A-Z][0-9]{2}\b", outcome.summary or "")
    return first[0] if first and part in (outcome.unexcused or outcome.parts) else None


def _findings_in_message(outcome: Outcome) -> dict[str, str]:
    """For a record from before `known`. Its message quotes the entries, each led by its name."""
    quoted = re.search(r"^  known .*", outcome.message or "", re.MULTILINE)
    entries = [e for e in _shipped() if quoted and e.finding and f" {e.finding}" in quoted[0]]
    parts = [part for part in outcome.parts if part not in outcome.unexcused]
    if len({entry.finding for entry in entries}) == 1:
        return dict.fromkeys(parts, entries[0].finding or "")
    patterns = {
        pattern: entry
        for entry in entries
        if any(baseline.matches(case, outcome.id) for case in entry.cases)
        for pattern in entry.signature
    }
    return baseline.Expectation(patterns).findings(parts)


@functools.cache
def _shipped() -> list[baseline.Entry]:
    return [e for path in sorted(SUITES.glob("baselines/*.toml")) for e in baseline.read(path)[1]]
