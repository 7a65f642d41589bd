import functools
import subprocess

import pytest

from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection

OPTIONAL = {
    "dpex": "installs numba-dpex, 2.7 GB",
    "gpu_compiler": "needs spirv-val and ocloc",
    "stacks": "installs other stacks and loaders",
    "setup": "starts from an empty cache",
}


def pytest_addoption(parser):
    parser.addoption(
        "--with",
        dest="turned_on",
        action="append",
        default=[],
        choices=[*OPTIONAL, "all"],
        help="also run the tests behind this marker",
    )


def pytest_configure(config):
    for name, cost in OPTIONAL.items():
        config.addinivalue_line("markers", f"{name}: {cost}; turn it on with --with {name}")


def pytest_runtest_setup(item):
    turned_on = item.config.getoption("turned_on")
    for name, cost in OPTIONAL.items():
        if item.get_closest_marker(name) and not {name, "all"} & set(turned_on):
            pytest.skip(f"{cost}; turn it on with --with {name}")


@pytest.fixture(scope="session")
def environment():
    """environment(**options): the selection, provisioned. Tests never touch a GPU that is there."""

    @functools.cache
    def provisioned(**options):
        return provision(Selection(**{"device": "reference", **options}))

    return provisioned


@pytest.fixture(scope="session")
def on_stack(environment):
    """on_stack(source, env={}, **options): run Python source in the stack's interpreter."""

    def run(source, *, env=None, **options):
        selected = environment(**options)
        return subprocess.run(
            [selected.python, "-c", source],
            env=selected.variables | (env or {}),
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
        )

    return run
