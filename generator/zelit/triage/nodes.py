"""Which node differs, in a run that gave every case to each."""

import re
from collections import Counter
from dataclasses import dataclass

from zelit.runner.record import Outcome
from zelit.runner.text import counted
from zelit.triage.recorded import Recorded, changed_components

_View = dict[str, str]  # what a node made of each case


@dataclass(frozen=True)
class Dissent:
    node: str
    others: list[str]  # the nodes that it is held against, which agree
    cases: dict[str, tuple[str, str]]  # what the others made of each, and what it did
    components: dict[str, tuple[str, str]]

    @property
    def headline(self) -> str:
        others = self.others if len(self.others) < 4 else [counted(len(self.others), "other node")]
        cases = counted(len(self.cases), "case")
        return f"node {self.node} differs from {', '.join(others)} in {cases}"


def dissents(run: Recorded, pattern: re.Pattern[str] | None = None) -> list[Dissent]:
    """The nodes outside the largest group that agrees. A tie goes to the one that passes most."""
    nodes = run.by_node
    if len(nodes) < 2:
        return []
    views = {
        node: {o.name: _view(o) for o in own.outcomes if not pattern or pattern.search(o.name)}
        for node, own in nodes.items()
    }
    votes = Counter(frozenset(view.items()) for view in views.values())

    def standing(node: str) -> tuple[bool, int, int]:
        passes = sum(seen == "pass" for seen in views[node].values())
        return not nodes[node].shortfall, votes[frozenset(views[node].items())], passes

    usual = max(views, key=standing)
    agreeing = [node for node, view in views.items() if view == views[usual]]
    return [
        Dissent(
            node,
            agreeing,
            _differences(views[usual], view),
            changed_components(nodes[usual], nodes[node]),
        )
        for node, view in views.items()
        if node not in agreeing
    ]


def _view(outcome: Outcome) -> str:
    return f"{outcome.status} ({outcome.signature})" if outcome.signature else str(outcome.status)


def _differences(usual: _View, view: _View) -> dict[str, tuple[str, str]]:
    pairs = {n: (usual.get(n, "not run"), view.get(n, "not run")) for n in sorted(usual | view)}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
