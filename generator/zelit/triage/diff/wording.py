"""A comparison in words."""

from collections import defaultdict
from collections.abc import Iterator

from zelit.runner.record import SEPARATOR
from zelit.runner.status import Status
from zelit.runner.text import counted
from zelit.triage import nodes
from zelit.triage.diff.behaviour import FREES, UNPRINTED
from zelit.triage.diff.change import Change, Kind
from zelit.triage.diff.comparison import Comparison
from zelit.triage.nodes import Dissent
from zelit.triage.recorded import Recorded

_CASES = 4  # named for each group

_TITLES = {
    Kind.REGRESSION: "regressions",
    Kind.LOST: "lost coverage",
    Kind.NEW_FAILURE: "failures in cases that had not run before",
    Kind.FIX: "fixes",
    Kind.BEHAVIOUR: "changed behaviour in cases that still pass",
    Kind.STILL_FAILING: "failing as before",
    Kind.GAINED: "gained coverage",
}
_DIALECTS = {
    "adapter": "the adapter's `ZE --->` lines, which miss the application's own calls",
    "loader": "the loader's log, which has every call",
}


def as_text(comparison: Comparison, in_full: bool) -> Iterator[str]:
    for label, run in (("old", comparison.old), ("new", comparison.new)):
        yield f"{label}  {_title(run)}"
    for name, (before, after) in comparison.components.items():
        yield f"     {name}: {before} -> {after}"
    yield from (f"warning: {warning}" for warning in comparison.warnings)
    for kind, title in _TITLES.items():
        if groups := _merged(comparison.groups(kind, lambda each: each.titles)):
            yield from ("", f"{title}: {comparison.count(kind)}")
        for cause, group in groups.items():
            yield f"  {cause}: {counted(len(group), 'case')}"
            if in_full or kind not in (Kind.STILL_FAILING, Kind.GAINED):
                yield from (f"    {line}" for line in _group(group, in_full))
    for label, run in (("old", comparison.old), ("new", comparison.new)):
        for dissent in nodes.dissents(run):
            yield from ("", f"in the {label} run, {dissent.headline}")
            yield from _dissent(dissent, in_full)
    yield ""
    yield from (f"lost coverage: {gap}" for gap in comparison.gaps)
    yield verdict(comparison)


def nodes_as_text(run: Recorded, dissents: list[Dissent], in_full: bool) -> Iterator[str]:
    yield _title(run)
    for dissent in dissents:
        yield from ("", dissent.headline)
        yield from _dissent(dissent, in_full)
    yield ""
    if run.shortfall:
        yield f"lost coverage: the run is not complete: {run.shortfall}"
    names = ", ".join(dissent.node for dissent in dissents)
    answer = f"nodes that differ: {names}" if names else f"all {len(run.by_node)} nodes agree"
    yield f"{'SIMULATED: ' if run.simulated else ''}{answer}"


def _dissent(dissent: Dissent, in_full: bool) -> Iterator[str]:
    for name, (usual, own) in dissent.components.items():
        yield f"  {name}: {usual} -> {own}"
    shown = list(dissent.cases.items())[: None if in_full else _CASES]
    yield from (f"    {name}  {usual} -> {own}" for name, (usual, own) in shown)
    if len(dissent.cases) > len(shown):
        yield f"    ... and {len(dissent.cases) - len(shown)} more, which --all lists"


def _title(run: Recorded) -> str:
    parts = run.components
    facts = [f"{name} {parts[name]}" for name in ("runtime", "adapter", "loader") if parts]
    if run.driver_release:
        facts.append(f"Intel's driver {run.driver_release} on an emulated card")
    facts += (f"{name} from {file}" for name, file in run.replaced.items())
    simulated = "SIMULATED, " if run.simulated else ""
    return f"{run.name}: {simulated}{', '.join(facts) or 'no stack was seen'}"


def _merged(groups: dict[str, list[Change]]) -> dict[str, list[Change]]:
    """Causes that have the very same cases are one group."""
    titles = defaultdict(list)
    for title, group in groups.items():
        titles[tuple(each.name for each in group)].append(title)
    return {SEPARATOR.join(alike): groups[alike[0]] for alike in titles.values()}


def _group(group: list[Change], in_full: bool) -> Iterator[str]:
    shown = group if in_full else group[:_CASES]
    for index, each in enumerate(shown):
        yield f"{each.name}  {_gist(each)}"
        if in_full or index == 0:
            yield from (f"    {line}" for line in _details(each))
    if len(group) > len(shown):
        yield f"... and {len(group) - len(shown)} more, which --all lists"


def _gist(each: Change) -> str:
    if each.kind == Kind.BEHAVIOUR and each.behaviours:
        old, new = each.behaviours
        return f"frees {old.printed} -> {new.printed}" if old.printed != new.printed else ""
    statuses = " -> ".join(side.status if side else "absent" for side in (each.old, each.new))
    is_known = each.kind == Kind.REGRESSION and each.new and each.new.status == Status.XFAIL
    if each.new and each.new.node:
        statuses += f" on {each.new.node}"
    return f"{statuses}{', which the baseline knows' if is_known else ''}"


def _details(each: Change) -> Iterator[str]:
    if each.kind == Kind.BEHAVIOUR:
        yield from _explanation(each)
    elif each.new and each.new.parts and each.new.summary:
        yield each.new.summary
    if each.difference:
        yield "first ledger line that differs:"
        yield from (f"  {line}" for line in each.difference.spell())


def _explanation(each: Change) -> Iterator[str]:
    if not each.behaviours:
        return
    old, new = each.behaviours
    frees = [kind for kind in (*FREES, UNPRINTED) if kind in each.counts]
    if frees:
        yield (
            f"UR_L0_DEBUG prints {old.printed} -> {new.printed} frees, "
            f"of {old.frees} -> {new.frees} made:"
        )
        for kind in (*FREES, UNPRINTED):
            before, after = old.counts[kind], new.counts[kind]
            if before or after:
                yield f"  {kind} {before}{f' -> {after}' if kind in frees else ', as before'}"
    if UNPRINTED in frees and old.dialect != new.dialect:
        yield f"it printed {_DIALECTS[old.dialect]};"
        yield f"now it prints {_DIALECTS[new.dialect]}"
    yield from (f"{kind} {a} -> {b}" for kind, (a, b) in each.counts.items() if kind not in frees)


def verdict(comparison: Comparison) -> str:
    count = comparison.count
    if count(Kind.REGRESSION):
        parts = [counted(count(Kind.REGRESSION), "regression")]
    else:
        parts = ["no regression" if comparison.is_green else "not green"]
    for kind, words in (
        (Kind.LOST, "no longer covered"),
        (Kind.NEW_FAILURE, "new and failing"),
        (Kind.FIX, "fixed"),
        (Kind.BEHAVIOUR, "changed in behaviour"),
        (Kind.STILL_FAILING, "failing as before"),
        (Kind.GAINED, "newly covered"),
        (Kind.UNCHANGED, "unchanged"),
    ):
        if count(kind):
            parts.append(f"{count(kind)} {words}")
    simulated = comparison.old.simulated or comparison.new.simulated
    return f"{'SIMULATED: ' if simulated else ''}{'; '.join(parts)}"
