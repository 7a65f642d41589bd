"""Cases with no SYCL. Their planted faults are left to `zelit selftest`."""

import re
import textwrap

import pytest

from zelit.resources import SUITES
from zelit.stacks.observation import observe


@pytest.fixture
def raw(on_stack):
    def run(body, **options):
        start = "from zelit.harness import case, kernels\nwith case(sycl=False) as t:\n"
        return on_stack(start + textwrap.indent(textwrap.dedent(body), "    "), **options)

    return run


def test_a_case_neither_imports_dpctl_nor_keeps_the_older_start_of_sysman(raw):
    done = raw(
        """
        import os, sys
        t.context("home")
        print("dpctl" in sys.modules, "ZES_ENABLE_SYSMAN" in os.environ)
        """,
        env={"ZES_ENABLE_SYSMAN": "1"},
    )
    assert (done.returncode, done.stdout) == (0, "False False\n")
    assert "say process without libsycl" in done.stderr


def test_a_case_that_maps_libsycl_is_broken(raw):
    done = raw("import dpctl")
    assert done.returncode == 1
    assert "broken RuntimeError: a case with sycl=False has /" in done.stderr
    assert "process without libsycl" not in done.stderr


def test_the_devices_are_those_that_sycl_was_seen_to_list(raw, environment):
    uuids = observe(environment(adapter="v1")).uuids
    body = """
        from zelit.harness.level_zero.devices import properties
        print(properties(t.context("home").device).name.decode())
        """
    assert "device 1" in raw(body, env={"ZELIT_GPUS": uuids[1]}).stdout
    assert "no GPU for ZELIT_GPUS" in raw(body, env={"ZELIT_GPUS": "00" * 16}).stderr


@pytest.mark.parametrize(("checked", "result"), [("0", "INVALID_ARGUMENT"), ("1", "SIZE")])
def test_one_variable_decides_which_layer_answers_a_bad_argument(on_stack, checked, result):
    """Only the driver knows that the context is gone."""
    source = """if True:
        from zelit.harness import case
        from zelit.harness.level_zero import calls
        from zelit.harness.level_zero.memory import request
        with case(sycl=False) as t:
            home = t.context("home")
        name, arguments = request(home.native, "host", 0, 64, None)
        calls.call(name, *arguments)
        """
    variables = {"ZE_ENABLE_VALIDATION_LAYER": "1", "ZE_ENABLE_PARAMETER_VALIDATION": checked}
    assert on_stack(source, env=variables).stderr.rstrip().endswith(result)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("home.on(device=2)", "no device 2: Level Zero has 2"),
        ("memory.free(policy='defered')", "Did you mean deferred?"),
        ("memory.free(); t.print(memory)", "memory was freed or transferred already"),
        ("home.print_range(memory, at=132)", "memory has 132 bytes, so none at 132"),
        ("home.copy(memory, home.alloc_host('long', [1, 2]))", "memory and long differ in"),
    ],
)
def test_a_mistake_in_a_case_is_named(raw, body, cause):
    done = raw(f"home = t.context('home')\nmemory = home.alloc_host('memory', [1])\n{body}")
    assert any(" broken " in line and cause in line for line in done.stderr.splitlines())


# A case, a change that makes the driver truly answer otherwise, and a part of the signature.
MUTANTS = [
    ("free/blocking-device", 'policy="blocking")', 'policy="deferred")', "found free memory"),
    ("arguments/validation-host", "alignment=96", "alignment=128", "UNSUPPORTED_ALIGNMENT"),
    ("query/unrelated-other-context", 't.context("away")', "home", "found type on_host"),
    ("query/host", "range(memory, at=at)", "range(t.heap('heap'))", "range memory"),
]


def test_the_checks_that_no_fault_strikes_can_fail(run_cases, own_suite):
    for number, (name, old, new, _) in enumerate(MUTANTS):
        text = (SUITES / "level-zero" / f"{name}.py").read_text()
        assert old in text
        (own_suite / f"{number}.py").write_text(text.replace(old, new))
    done = run_cases(own_suite, "--adapter", "v1")
    tests = sorted(done.tests, key=lambda test: test["id"])
    for test, (*_, sign) in zip(tests, MUTANTS, strict=True):
        assert test["status"] == "fail"
        assert sign in test["signature"]


def test_a_deferred_free_that_blocks_is_a_timeout(run_cases, own_suite):
    text = (SUITES / "level-zero/free/deferred-device.py").read_text()
    (own_suite / "case.py").write_text(re.sub('(policy="?)deferred', r"\1blocking", text))
    done = run_cases(own_suite, "--adapter", "v1", "--timeout", "5")
    assert done.statuses == ["timeout"]
    assert done.tests[0]["signature"].startswith("timeout before free")
