"""Imports point down the design's list, and the lowest layers need nothing installed."""

import ast
import sys

import pytest

from zelit.resources import PACKAGE

LAYERS = ["cli", "triage", "runner", "cases", "profiles", "stacks", "harness", "trace", "ze"]
THIRD_PARTY = {"harness": {"dpctl", "numba_dpex", "numpy"}, "trace": set(), "ze": set()}


def imports(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    above = {f"zelit.{name}" for name in LAYERS[: LAYERS.index(layer)]}
    found = list(imports(layer))
    assert found
    assert [each for each in found if ".".join(each[1].split(".")[:2]) in above] == []


@pytest.mark.parametrize("layer", THIRD_PARTY)
def test_what_runs_in_a_stack_needs_only_what_a_stack_has(layer):
    allowed = {"zelit", *sys.stdlib_module_names, *THIRD_PARTY[layer]}
    assert [each for each in imports(layer) if each[1].partition(".")[0] not in allowed] == []
