"""The message of a case that failed."""

from collections import Counter
from collections.abc import Mapping, Sequence

from zelit.program import rules
from zelit.runner.crash import Crash
from zelit.runner.diagnosis import Diagnosis, Problem
from zelit.runner.status import Status

_PROBLEMS = 4
_HISTORY = 14
_FRAMES, _WIDTH = 16, 160  # the record has the whole backtrace


def headline(status: Status, problem: Problem) -> str:
    if status == Status.ERROR:
        return f"no verdict: {problem.observed}"
    return f"{rules.cite(problem.rule)} (object: {problem.subject})"


def compose(
    status: Status,
    diagnosis: Diagnosis,
    problems: Sequence[Problem],
    facts: Mapping[str, str],
    crash: Crash | None = None,
) -> str:
    """The rule, expected against observed, the object's ledger lines, and then `facts`."""
    lines = []
    present = {problem.signature for problem in problems}
    followers = Counter(problem.root for problem in problems if problem.root in present)
    problems = [problem for problem in problems if problem.root not in present]
    for problem in problems[:_PROBLEMS]:
        lines.append(headline(status, problem))
        lines += field("expected", [problem.expected]) + field("observed", [problem.observed])
        if count := followers.pop(problem.signature, 0):
            lines += field("", [f"further leaks of objects that were made from it: {count}"])
    if len(problems) > _PROBLEMS:
        lines.append(f"... and {len(problems) - _PROBLEMS} more")
    lines.append("")
    lines += field("ledger", diagnosis.history(problems[0].subject)[-_HISTORY:])
    lines += field("output", diagnosis.output)
    if crash and crash.frames:
        lines += field("crash in", [crash.library or "the C runtime, or code of no library"])
        lines += field("backtrace", [frame[:_WIDTH] for frame in crash.frames[:_FRAMES]])
    return "\n".join(lines) + "\n" + list_facts(facts)


def list_facts(facts: Mapping[str, str]) -> str:
    return "".join(f"{line}\n" for name, fact in facts.items() for line in field(name, [fact]))


def field(name: str, lines: Sequence[str]) -> list[str]:
    return [f"  {'' if index else name:<9} {line}" for index, line in enumerate(lines)]
