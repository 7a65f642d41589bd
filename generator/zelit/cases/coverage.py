"""Which cases test each rule, and the page that lists them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath

from zelit.cases.source import Source
from zelit.cases.suite import Changes
from zelit.program.rules import RULES, Rule

_INTRODUCTION = """\
# Rules

`zelit generate` writes this page from `generator/zelit/program/rules.toml` and the cases.

S rules come from `sycl_ext_oneapi_backend_level_zero.md` in intel/llvm, E rules from the
specification of the SYCL extension that their section names, and Z rules from the Level Zero
specification. Those with an A are zelit's own. The ids and the wording are ours.

| kind | meaning | a case counts if it |
|---|---|---|
| RT | the runtime or the driver must | has a check that belongs to the rule |
| MAY | both outcomes conform | has a check that belongs to the rule |
| APP | the application must | obeys the rule, and names it |

Of {total} rules, {tested} have cases and {untested} say why they have none.
`zelit generate --check` fails on a rule with neither.

| rule | kind | section | text | cases |
|---|---|---|---|---|
"""


def generated(suites: Path, changes: Changes) -> dict[str, Source]:
    """Our own cases by id, as they are once `changes` apply. A copy to work on is none of them."""
    cases = {}
    for path in {*filter(Path.is_file, suites.rglob("*.py")), *changes.write} - {*changes.remove}:
        text = changes.write.get(path) or path.read_text("utf-8", "replace")
        case_id = path.relative_to(suites).as_posix()
        if text.startswith("# Generated from templates/") and f"\n# CASE: {case_id}\n" in text:
            cases[case_id] = Source(text)
    return cases


class Coverage:
    def __init__(self, cases: Mapping[str, Source], rules: Mapping[str, Rule] = RULES) -> None:
        """`cases` are by id."""
        self._rules = rules
        self._sizes = Counter(map(_family, cases))
        self._cases: dict[str, list[str]] = {name: [] for name in rules}
        self._mentioned: set[str] = set()
        for case_id, source in sorted(cases.items()):
            checked = {check.rule for check in source.checks}
            self._mentioned.update(source.rules)
            for name in rules.keys() & source.rules:
                if name in checked or rules[name].kind == "APP":
                    self._cases[name].append(case_id)

    def gaps(self) -> Iterator[str]:
        for name, rule in self._rules.items():
            cases = self._cases[name]
            if cases and rule.untested is not None:
                yield f"{name} has a case, {cases[0]}: remove its `untested` from rules.toml"
            elif not cases and not _reason(rule):
                lack = "is named, but owns no check" if name in self._mentioned else "has no case"
                yield f'{name} {lack}: add one, or give it `untested = "why"` in rules.toml'

    def page(self) -> str:
        bare = [rule for name, rule in self._rules.items() if not self._cases[name]]
        total, untested = len(self._rules), sum(bool(_reason(rule)) for rule in bare)
        opening = _INTRODUCTION.format(total=total, tested=total - len(bare), untested=untested)
        return opening + "".join(map(self._row, self._rules))

    def _row(self, name: str) -> str:
        rule = self._rules[name]
        families = [self._listed(list(own)) for _, own in groupby(self._cases[name], _family)]
        reason = f"None: {_plain(_reason(rule))}" if _reason(rule) else "**None, and no reason**"
        cases = "<br>".join(families) or reason
        return f"| {name} | {rule.kind} | {rule.section or ''} | {_plain(rule.text)} | {cases} |\n"

    def _listed(self, cases: Sequence[str]) -> str:
        """One family's share: its folders are spelled out unless the whole family counts."""
        family = _family(cases[0])
        if len(cases) == self._sizes[family]:
            return f"{_link(family, family)}: all {len(cases)}"
        folders: dict[str, list[str]] = {}
        for case_id in cases:
            folders.setdefault(str(PurePosixPath(case_id).parent), []).append(case_id)
        parts = []
        for folder, own in folders.items():
            if len(own) == 1:
                parts.append(_link(own[0].removeprefix(f"{family}/"), own[0]))
            elif folder == family:
                parts.append(str(len(own)))
            else:
                parts.append(f"{len(own)} in {_link(folder.removeprefix(f'{family}/'), folder)}")
        return f"{_link(family, family)}: {', '.join(parts)}"


def _family(case_id: str) -> str:
    return case_id.partition("/")[0]


def _reason(rule: Rule) -> str:
    return (rule.untested or "").strip()


def _link(text: str, target: str) -> str:
    return f"[{text}](../suites/{target})"


def _plain(text: str) -> str:
    """Text that Markdown would neither end a cell at nor take for a tag."""
    return " ".join(text.split()).replace("|", r"\|").replace("<", "&lt;")
