"""Imports point down the architecture's list, and the lowest layers need nothing installed."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from zelit.resources import PACKAGE, ROOT

# The modules at the package's top lie under every layer.
BASE = "*.py"
LAYERS = [
    *("cli", "selftest", "explore", "sweep", "probe", "triage", "remote", "bundle", "tracing"),
    *("explain", "reproduce", "runner", "cases", "program", "profiles", "stacks", "devices"),
    *("install", "harness", "trace", "ze"),
    BASE,
]
THIRD_PARTY = {
    "harness": {"dpctl", "numba_dpex", "numpy"},
    "trace": set(),
    "ze": set(),
    BASE: set(),
}


def modules(layer):
    return sorted(PACKAGE.glob(BASE) if layer == BASE else (PACKAGE / layer).rglob("*.py"))


def named_in(source, package):
    """Every import, be it relative, inside a function, or by a literal name."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call):
            call = re.match(
                r"(?:\w+\.)?(?:import_module|__import__)\(f?'(\w[\w.]*)", ast.unparse(node)
            )
            yield from call.groups() if call else ()


def imports(layer):
    for path in modules(layer):
        package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
        yield from ((path, name) for name in named_in(path.read_text(), package))


def test_no_way_of_importing_is_overlooked():
    source = "def f():\n from ..cli import main\n import_module('zelit.runner')\n import a.b"
    assert {*named_in(source, "zelit.ze")} == {"zelit.cli.main", "zelit.runner", "a.b"}


def test_the_list_is_the_manuals_and_has_every_package():
    manual = (ROOT / "docs/architecture.md").read_text()
    assert re.findall(r"^\| `(\w+)/` \|", manual, re.MULTILINE) == LAYERS[:-1]
    packages = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.glob("*/**/*.py")}
    assert packages == {*LAYERS[:-1]}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    above = {f"zelit.{name}" for name in LAYERS[: LAYERS.index(layer)]}
    found = list(imports(layer))
    assert found
    assert [each for each in found if ".".join(each[1].split(".")[:2]) in above] == []


@pytest.mark.parametrize("layer", THIRD_PARTY)
def test_what_runs_in_a_stack_needs_only_what_a_stack_has(layer):
    allowed = {"zelit", *sys.stdlib_module_names, *THIRD_PARTY[layer]}
    never_in_a_stack = (PACKAGE / "stored.py", PACKAGE / "supervisor.py")
    found = [each for each in imports(layer) if each[0] not in never_in_a_stack]
    assert [each for each in found if each[1].partition(".")[0] not in allowed] == []


def test_the_bootstrap_needs_nothing_installed():
    done = subprocess.run(
        [sys.executable, "-IS", ROOT / "tools/run"], capture_output=True, text=True
    )
    assert done.stderr.startswith("zelit: error: usage: tools/run")
