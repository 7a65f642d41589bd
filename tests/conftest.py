import functools
import inspect
import json
import os
import shutil
import signal
import subprocess
import sysconfig
from pathlib import Path

import pytest

from zelit.install import cache
from zelit.resources import ROOT, SUITES
from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection

OPTIONAL = {
    "browser": "needs chromium and chromedriver",
    "dpex": "installs numba-dpex, 2.7 GB",
    "emulated": "fetches Intel's driver from Debian, and builds the emulated card",
    "exploring": "explores for a minute",
    "gpu_compiler": "needs spirv-val and ocloc",
    "stacks": "installs other stacks and loaders",
    "setup": "starts from an empty cache",
    "bundle": "builds a bundle, 2 GB",
    "icpx": "installs conda-forge's DPC++ compiler",
    "sanitizers": "builds the reference device with ASan and with TSan",
    "llvm": "needs LLVM's FileCheck",
    "wheel": "builds a wheel, and installs it on two Pythons",
    "servers": "starts sshd, Slurm or podman, and sends each a bundle",
}

# A test is a unit test unless it, one of its fixtures or one of their helpers names one of these.
NOT_A_UNIT = {
    *("subprocess", "Process", "supervisor"),  # starting a program
    *("provision", "choose", "install", "install_opencl", "build"),  # setting up a stack or device
    "changes",  # rendering the whole suite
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


def pytest_xdist_auto_num_workers(config):
    """Tests that are chosen by their paths run in this process, where a debugger can reach them."""
    return 0 if config.args_source is pytest.Config.ArgsSource.ARGS else None


def pytest_configure(config):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start of zelit compiles its source
    # A background job ignores these, and so would every program that the tests send them to.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    config.addinivalue_line("markers", "unit: needs no stack, and is given by itself")
    for name, cost in OPTIONAL.items():
        config.addinivalue_line("markers", f"{name}: {cost}; turn it on with --with {name}")


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        definitions = item._fixtureinfo.name2fixturedefs.values()
        functions = [item.function, *(each.func for stack in definitions for each in stack)]
        is_optional = any(map(item.get_closest_marker, OPTIONAL))
        if not is_optional and not names_in(functions) & NOT_A_UNIT:
            item.add_marker("unit")


def names_in(functions):
    """Every name that these functions of the tests use, and the tests' functions that they call."""
    names, seen = set(), set()
    pending = [(each.__code__, each.__globals__) for each in map(inspect.unwrap, functions)]
    while pending:
        code, scope = pending.pop()
        if code not in seen and Path(code.co_filename).is_relative_to(ROOT / "tests"):
            seen.add(code)
            names.update(code.co_names)
            called = filter(inspect.isfunction, map(scope.get, code.co_names))
            pending += [(each.__code__, each.__globals__) for each in called]
            pending += [(each, scope) for each in code.co_consts if inspect.iscode(each)]
    return names


@pytest.fixture(autouse=True)
def unit_tests_need_no_stack(request, monkeypatch):
    """Under `-m unit`, a test that was marked wrongly fails, even if the cache is warm."""

    def ensure(name, *arguments, plain=cache.ensure, **keywords):
        if name.startswith(("stacks/", "loaders/", "reference/", "bridges/")):
            pytest.fail(f"a unit test needs {name}: have it use the fixture `environment`")
        return plain(name, *arguments, **keywords)

    if request.config.getoption("markexpr") == "unit":
        monkeypatch.setattr(cache, "ensure", ensure)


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


@pytest.fixture(scope="session")
def zelit():
    """zelit(*arguments, env={}, cwd=None): run the command as a user would."""

    def run(*arguments, env=None, cwd=None):
        return subprocess.run(
            [Path(sysconfig.get_path("scripts")) / "zelit", *map(str, arguments)],
            env=os.environ | (env or {}),
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=900,
        )

    return run


@pytest.fixture
def run_cases(zelit, tmp_path_factory):
    """run_cases(*paths and options): `zelit run` on the reference device, with its `record`."""

    def run(*arguments, env=None):
        folder = tmp_path_factory.mktemp("run")
        chosen = {"--device", "--driver"} & set(arguments)
        device = [] if chosen else ["--device", "reference"]
        done = zelit("run", *arguments, *device, "-o", folder, env=env, cwd=SUITES)
        done.folder = folder
        done.record = json.loads((folder / "run.json").read_text())
        done.tests = done.record["tests"]
        done.statuses = [test["status"] for test in done.tests]
        return done

    return run


@pytest.fixture
def own_suite(tmp_path):
    """A suite of the user's own, empty but for its lit configuration."""
    folder = tmp_path / "a suite, 100%s mine"
    folder.mkdir()
    (folder / "lit.cfg.py").write_text(
        "from pathlib import Path\n"
        "from zelit.runner import configure\n"
        "configure(config, lit_config, Path(__file__).parent)\n"
    )
    return folder


@pytest.fixture(scope="session")
def assemble():
    """assemble(name, **blanks): spirv/NAME.spvasm as a binary, with each {blank} filled in."""
    if not shutil.which("spirv-as"):
        pytest.skip("needs spirv-as (Debian's spirv-tools)")

    def run(name, **blanks):
        text = (Path(__file__).parent / f"spirv/{name}.spvasm").read_text().format(**blanks)
        command = ["spirv-as", "--target-env", "spv1.2", "-o", "-", "-"]
        return subprocess.run(
            command, input=text.encode(), stdout=subprocess.PIPE, check=True
        ).stdout

    return run
