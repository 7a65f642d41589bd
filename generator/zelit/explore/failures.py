"""The one cause that a failed program is filed under."""

import re
from collections.abc import Sequence

from zelit.explore.known import Known
from zelit.runner import baseline, causes, signatures
from zelit.runner.causes import Cause
from zelit.runner.crash import Crash
from zelit.runner.diagnosis import Problem
from zelit.runner.result import Result
from zelit.runner.signatures import Signature
from zelit.runner.status import Status
from zelit.trace import calls, findings
from zelit.trace.records import PROBE, SCRATCH

# When a program shows several things, the first of these is likeliest to explain the others.
_KINDS = (*findings.KINDS[1:], findings.LEAK, signatures.FOUND, signatures.MISSING)
# The runtime's lists, events and memory stay for as long as it holds their context.
_HELD_BY_A_CONTEXT = (calls.CONTEXT, "list", "queue", calls.POOL)


def cause(result: Result, risked: Sequence[Known]) -> Cause | None:
    """None if the program passed. What none of the `risked` faults explains comes first."""
    if result.status in (Status.PASS, Status.UNSUPPORTED):
        return None
    parts = [each.signature for each in by_weight(result)]
    symptoms = [_symptom(part, result.crash) for part in parts] or [result.summary or "no verdict"]
    if parts and parts[0].kind in signatures.ENDINGS:
        del symptoms[1:]  # the rest was cut short
    explained = []
    for symptom in symptoms:
        matching = [k for k in risked if any(baseline.matches(p, symptom) for p in k.symptoms)]
        if not matching:
            return Cause(symptom=symptom)
        explained += matching
    return Cause(finding=min(explained, key=lambda known: not known.is_avoided).name)


def by_weight(result: Result) -> list[Problem]:
    """Of a leak, only its root object."""
    return sorted((p for p in result.problems if not p.root), key=lambda p: _rank(p.signature))


def _short(function: str) -> str:
    """With its class, and without its namespaces and its parameters."""
    name = re.sub(r"<.*>", "", function.replace("(anonymous namespace)", "").partition("(")[0])
    return "::".join(name.split()[-1].split("::")[-2:])


def _rank(part: Signature) -> tuple[bool, int, bool, bool, str]:
    place = _KINDS.index(part.kind) if part.kind in _KINDS else -1
    is_mild = part.cause == findings.COPIED
    return is_mild, place, not _shows_a_held_context(part), part.verb != "data", str(part)


def _shows_a_held_context(part: Signature) -> bool:
    is_runtimes = part.context is not None or part.object_kind == calls.CONTEXT
    return part.kind == findings.LEAK and is_runtimes and part.object_kind in _HELD_BY_A_CONTEXT


def _symptom(part: Signature, crash: Crash | None) -> str:
    """It has no name, value or step of the program's, so that many programs can share it."""
    if part.kind == signatures.CRASH and crash and crash.library:
        site = next(frame for frame in crash.frames if frame.startswith(crash.library))
        place, _, function = site.partition(" ")
        # The signal is left out, since what a stale pointer leads to is a matter of chance.
        return "crash in " + (f"{_short(function)} of {crash.library}" if function else place)
    if part.kind in signatures.ENDINGS:
        return re.sub(r"\b([a-z]+)\d\b", r"\1", part.ending)
    if _shows_a_held_context(part):
        return "leak of a context"
    if part.kind in findings.BY_IDENTITY and part.object_kind:
        is_unnamed = part.context or part.subject in (SCRATCH, PROBE)
        whose = "the runtime's" if is_unnamed else "the program's"
        subject = f"{whose} {calls.noun(part.object_kind)}"
        return str(Signature(part.kind, subject, cause=part.cause, memory=part.memory))
    return causes.symptom(str(part))
