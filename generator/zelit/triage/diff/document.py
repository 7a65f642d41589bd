"""A comparison as the value that --json prints. docs/formats.md lists its keys."""

from dataclasses import asdict
from typing import Any

from zelit.triage import nodes
from zelit.triage.diff import wording
from zelit.triage.diff.change import Change, Kind
from zelit.triage.diff.comparison import Comparison
from zelit.triage.nodes import Dissent
from zelit.triage.recorded import Recorded

_LISTED = [kind for kind in Kind if kind != Kind.UNCHANGED]


def of(comparison: Comparison) -> dict[str, Any]:
    old, new = comparison.old, comparison.new
    return {
        "green": comparison.is_green,
        "verdict": wording.verdict(comparison),
        "simulated": old.simulated or new.simulated,
        "old": {"run": old.name, "simulated": old.simulated, **old.components},
        "new": {"run": new.name, "simulated": new.simulated, **new.components},
        "changed_components": comparison.components,
        "warnings": list(comparison.warnings),
        "gaps": comparison.gaps,
        "nodes_that_differ": {
            label: list(map(asdict, nodes.dissents(run)))
            for label, run in (("old", old), ("new", new))
        },
        **{
            kind.value: [
                {"heading": heading, "cases": list(map(_case, group))}
                for heading, group in comparison.groups(kind, lambda each: [each.heading]).items()
            ]
            for kind in _LISTED
        },
        "causes": {kind.value: _causes(comparison, kind) for kind in _LISTED},
        Kind.UNCHANGED.value: comparison.count(Kind.UNCHANGED),
    }


def of_nodes(run: Recorded, dissents: list[Dissent]) -> dict[str, Any]:
    return {
        "green": not dissents and not run.shortfall,
        "simulated": run.simulated,
        "gaps": [run.shortfall] if run.shortfall else [],
        "nodes": list(run.by_node),
        "nodes_that_differ": list(map(asdict, dissents)),
    }


def _causes(comparison: Comparison, kind: Kind) -> list[dict[str, Any]]:
    return [
        {**asdict(cause), "cases": [each.name for each in group]}
        for cause, group in comparison.groups(kind, lambda each: each.causes).items()
    ]


def _case(each: Change) -> dict[str, Any]:
    case: dict[str, Any] = {"name": each.name, "counts": each.counts, "first_difference": None}
    for label, side in (("old", each.old), ("new", each.new)):
        case[label] = side and {
            "status": side.status,
            "signature": side.signature,
            "node": side.node,
        }
    if each.behaviours:
        case["frees_printed"] = [behaviour.printed for behaviour in each.behaviours]
    if each.difference:
        sides = each.difference._asdict().items()
        case["first_difference"] = {
            label: line and {"number": line.number, "text": line.text} for label, line in sides
        }
    return case
