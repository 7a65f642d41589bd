"""The report for a bug tracker. report.md.j2 has its text."""

import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from zelit.cases.emitters.standalone.writer import Test, sentence
from zelit.escapes import printable
from zelit.program.rules import RULES, Rule
from zelit.reproduce import folder
from zelit.reproduce.folder import Verdict
from zelit.reproduce.subject import Subject
from zelit.reproduce.trials import Trial
from zelit.runner import known, signatures
from zelit.runner.diagnosis import Problem
from zelit.runner.text import last_words
from zelit.stacks import compiler
from zelit.trace import findings, markers

_MOST_PROBLEMS = 4
_SOURCES = {
    "S": "sycl_ext_oneapi_backend_level_zero, section {}",
    "E": "the SYCL extension {}",
    "Z": "the Level Zero specification, {}",
}
_DATA = re.compile(r"data (\[.*\])(?: guards (\w+))? of=(\S+)")


@dataclass(frozen=True)
class Row:
    """What the case and the test did on one set-up."""

    name: str
    case: str
    test: str
    shows: bool | None = None

    @classmethod
    def of(cls, name: str, trial: Trial, verdict: Verdict | None) -> "Row":
        result = trial.result
        if not result.status.is_verdict:
            case = f"was not run: {result.summary}"
        elif trial.failures:
            case = f"fails in {trial.failures} of {trial.runs} runs" if trial.runs > 1 else "fails"
        else:
            case = "fails only in another way" if result.problems else "passes"
        if verdict is None:
            return cls(name, case, "was not run")
        words = {True: "fails", False: "passes", None: f"was not run: {last_words(verdict.output)}"}
        return cls(name, case, words[verdict.shows], verdict.shows)


def title(subject: Subject, trial: Trial) -> str:
    """A known finding's cause, without the place in the source. Else what went wrong."""
    if not trial.problems:
        return f"No fault was seen in {subject.id}"
    first, crash = trial.problems[0], trial.result.crash
    if cause := next(iter(_causes(subject, trial)), None):
        lead = f"crash in {crash.library}: " if crash and crash.library else ""
        return sentence(lead + re.sub(r" \([^()]*\)[^()]*$|\.$", "", cause))
    if data := _DATA.fullmatch(first.observed):
        what = f"`{data[3]}` holds wrong data"
    elif first.signature.kind in (signatures.FOUND, signatures.MISSING):
        what = f"it doesn't hold that {RULES[first.rule].text}"
    else:
        what = _seen(first) + (f" in {crash.library}" if crash and crash.library else "")
    return f"{sentence(what)}, in the SYCL / Level Zero interop test {subject.case.stem}"


def about(trial: Trial) -> str:
    """For the comment at the top of the test."""
    rules = _rules(trial)[:1]
    return "".join(f"The rule: {rule.text}{f' ({place})' * bool(place)}." for rule, place in rules)


def text(subject: Subject, trial: Trial, test: Test, verdict: Verdict, rows: Sequence[Row]) -> str:
    jinja = folder.templates()
    jinja.filters |= {"plain": _plain, "code": _code, "block": _block, "sentence": sentence}
    jinja.filters |= {"expected": _expected, "seen": _seen}
    return jinja.get_template("report.md.j2").render(
        title=title(subject, trial),
        subject=subject,
        trial=trial,
        test=test,
        verdict=verdict,
        rows=rows,
        most=_MOST_PROBLEMS,
        crash=trial.result.crash,
        rules=_rules(trial),
        causes=_causes(subject, trial),
        inputs=" and ".join(map(_code, test.inputs)),
        compiler=compiler.describe(trial.environment.stack),
        host=f"Linux {platform.release()}, {' '.join(platform.libc_ver())}",
        version=version("zelit"),
    )


def _rules(trial: Trial) -> list[tuple[Rule, str]]:
    """Those that are broken, each with where it is written. Most of zelit's own are nowhere."""
    found = []
    for name in dict.fromkeys(problem.rule for problem in trial.problems):
        place = _SOURCES.get(name[0], "{}").format(RULES[name].section or "")
        found.append((RULES[name], place.removesuffix(", ")))
    return found


def _causes(subject: Subject, trial: Trial) -> list[str]:
    """Of the known findings among the problems."""
    faults = known.findings() | known.findings(subject.suites)
    names = [trial.result.known.get(str(problem.signature)) for problem in trial.problems]
    return [faults[name].entry.reason for name in dict.fromkeys(names) if name in faults]


def _expected(problem: Problem) -> str:
    kind = problem.signature.kind
    if data := _DATA.fullmatch(problem.expected):
        return f"`{data[3]}` holds {data[1]}"
    if kind == findings.LEAK:
        return f"{problem.signature.describe().replace(' was never ', ' is ')} before the exit"
    if kind == markers.ACCEPTED:
        return "an exception"
    if kind in signatures.ENDINGS:
        return "the program runs to its end"
    return "no such call" if kind in findings.KINDS else f"in zelit's log, `{problem.expected}`"


def _seen(problem: Problem) -> str:
    signature = problem.signature
    if data := _DATA.fullmatch(problem.observed):
        overrun = ", and the bytes around it were overwritten" * (data[2] == "broken")
        return f"`{data[3]}` holds {data[1]}{overrun}"
    if signature.kind == signatures.FOUND:
        return f"`{problem.observed}`"
    # The place of an ending is a line of the ledger, which the test doesn't have.
    said = re.sub(r" before `[^`]*`|\.$", "", signature.describe())
    return said.replace("the case", "the program")


def _plain(text: str) -> str:
    """As one line of Markdown, in which only code spans have a meaning."""
    parts = re.split(r"(`[^`|]*`)", printable(" ".join(text.split())))
    return "".join(
        part if index % 2 else re.sub(r"[\\`*<>|&]|(?<!\w)_|](?=[(\[])", r"\\\g<0>", part)
        for index, part in enumerate(parts)
    )


def _code(text: str) -> str:
    line = printable(" ".join(text.split()))
    return _plain(line) if {*"`|"} & {*line} else f"`{line}`"


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence, *map(printable, text.splitlines()), fence])
