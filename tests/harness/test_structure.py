"""The harness's modules form no ring, keep to their own private members, and import little."""

import ast
import graphlib
import subprocess
import sys

import pytest

from zelit.resources import PACKAGE

SOURCES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): ast.parse(path.read_text())
    for path in (PACKAGE / "harness").rglob("*.py")
}
# Public names of the standard library, whatever their spelling.
PUBLIC = {"_replace", "_fields", "_asdict", "_exit"}


def imported(tree):
    """The harness's modules that it names: in a function too, or for type checking alone."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            for alias in node.names:
                full = f"{node.module}.{alias.name}"
                yield full if full in SOURCES else node.module


def reaches(tree):
    return [
        ast.unparse(node)
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.endswith("__")
        and node.attr not in PUBLIC
        and ast.unparse(node.value) not in ("self", "cls", "super()")
    ]


def test_there_is_no_ring_of_imports():
    graph = {name: {*imported(tree)} & SOURCES.keys() for name, tree in SOURCES.items()}
    assert "zelit.harness.sycl.live" in graph["zelit.harness.context"]
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize(
    ("package", "above"),
    [
        ("level_zero", ("sycl", "raw", "probe", "planting")),
        ("sycl", ("raw", "probe", "application", "context")),
        ("raw", ("sycl", "probe")),
        ("probe", ("sycl", "raw")),
    ],
)
def test_a_layer_imports_none_above_it_or_beside_it(package, above):
    trees = [tree for name, tree in SOURCES.items() if f"harness.{package}." in name]
    names = {name for tree in trees for name in imported(tree) if name in SOURCES}
    assert names
    assert [name for name in names if {*name.split(".")[2:3]} & {*above}] == []


def test_no_object_reaches_into_the_private_members_of_another():
    assert reaches(ast.parse("self._own._other; peer._device")) != []
    assert {name: found for name, tree in SOURCES.items() if (found := reaches(tree))} == {}


def test_level_zero_and_the_probe_need_the_standard_library_alone():
    modules = [name for name in SOURCES if ".level_zero." in name]
    modules += ["zelit.harness.probe.raw", "zelit.harness.probe.__main__"]
    source = f"import sys; sys.path.append({str(PACKAGE.parent)!r}); import {', '.join(modules)}"
    subprocess.run([sys.executable, "-IS", "-c", source], check=True)
