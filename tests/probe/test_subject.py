"""Whose runtime and loader are examined. A driver given by path is treated as hardware is."""

import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from zelit.devices.backend import Device
from zelit.devices.device import backend_of
from zelit.errors import ZelitError
from zelit.probe import report, subject
from zelit.probe.examination import examine
from zelit.stacks.selection import Selection
from zelit.stacks.suspects import Suspects


@pytest.fixture
def driver(environment):
    return str(environment().device.driver)


@pytest.fixture
def callers_libraries(environment):
    return os.pathsep.join(map(str, environment().library_folders))


def test_the_callers_own_stack_with_no_compiler(
    zelit_probe, environment, driver, callers_libraries
):
    python = environment().python
    done = zelit_probe(
        *("--driver", driver, "--adapter", "default"),
        PATH=str(python.parent),
        CXX="/no/compiler",
        LD_LIBRARY_PATH=callers_libraries,
        SYCL_UR_USE_LEVEL_ZERO_V2="1",
        ONEAPI_DEVICE_SELECTOR="level_zero:0",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    release = environment().stack.release
    assert re.search(rf"{release}, dpctl \S+, default adapter v2 \(this host's own\)", done.stdout)
    assert re.search(r"libze_loader.so.\S+ \(this host's own\)", done.stdout)
    assert re.search(r"together +v2( +ok){7}\n", done.stdout)
    assert "ONEAPI_DEVICE_SELECTOR=level_zero:0" in done.stdout
    assert done.stdout.endswith("SIMULATED: Each GPU works alone. Together they work.\n")


def test_with_no_dpctl_the_raw_arms_run(driver, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(subject.cache, "entries", lambda name: [])
    chosen = subject.choose({"driver": driver, "loader": subject.Selection.loader}, None)
    probe = examine(chosen, 10, tmp_path)
    assert [outcome.arm.plan.api for outcome in probe.survey.outcomes] == ["raw"] * 3
    text = " ".join(report.text(probe).split())
    assert "so no SYCL arm ran" in text and "SYCL was not tested" in text
    assert "(CONTROL: zelit's, not this host's)" in text


def test_with_no_dpctl_an_installed_stack_is_the_control(
    environment, driver, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    chosen = subject.choose({"driver": driver}, None)
    assert (chosen.runtime, chosen.loader) == ("control", "caller")
    assert chosen.environment.python == environment().python
    assert "the SYCL arms used zelit's stack" in chosen.notes[0]


@pytest.mark.parametrize(
    ("options", "python", "cause"),
    [
        ({}, "/no/python", "no such program"),
        ({}, "true", "is not a working Python"),
        ({}, sys.executable, "has no dpctl"),
        ({"stack": "2025.3.3"}, "python3", "give one of them"),
        ({"fault": "double-free"}, None, "which no arm uses"),
        (
            {"device": "hardware", "fault": "hang"},
            None,
            "on the reference device or the emulated card only",
        ),
    ],
)
def test_what_is_refused(options, python, cause):
    with pytest.raises(ZelitError, match=cause):
        subject.choose({"device": "reference", **options}, python)


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["--timeout", "nan"], {}, "--timeout nan"),
        (["-o", "/no/folder/report.md"], {}, "a folder that exists"),
        ([], {"ZE_AFFINITY_MASK": "9"}, "Level Zero gave no GPU"),
    ],
)
def test_a_broken_set_up_is_status_2(zelit_probe, arguments, variables, cause):
    done = zelit_probe("--device", "reference", *arguments, **variables)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and "Traceback" not in done.stderr


@pytest.mark.stacks
def test_a_runtime_with_one_adapter(zelit_probe):
    done = zelit_probe("--device", "reference", "--stack", "2024.2.1")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "This runtime has no adapter v2." in done.stdout


@pytest.mark.stacks
@pytest.mark.skipif(
    not any(Path("/usr/lib").glob("*/libze_loader.so.1.[0-9].*")),
    reason="needs a system loader that is too old for the runtime (Debian 12's libze1)",
)
def test_a_loader_that_is_too_old_is_found_by_the_control(environment, tmp_path):
    environment()  # installs the control
    options = {"device": "reference:integrated", "loader": "system", "adapter": "v1"}
    [finding] = examine(subject.choose(options, None), 10, tmp_path).findings
    assert (finding.failure.step, finding.layer) == ("start", "loader")
    assert finding.trials[-1].name.startswith("CONTROL")


def test_the_reference_device_is_never_taken_for_hardware(zelit_probe, environment):
    done = zelit_probe("--device", "hardware", **environment().variables | {"PYTHONPATH": ""})
    assert done.returncode == 2
    assert "found the reference device" in done.stderr


@pytest.mark.parametrize(
    ("device", "options", "whose"),
    [
        ("hardware", {}, ("caller", "caller")),
        ("hardware", {"stack": "2025.3.3", "loader": "system"}, ("control", "caller")),
        ("hardware", {"stack": "image", "loader": "1.29.0"}, ("caller", "control")),
        ("reference:discrete", {}, ("zelit", "zelit")),
        ("reference:discrete", {"stack": "image:/opt/venv"}, ("caller", "zelit")),
    ],
)
def test_only_what_zelit_swaps_in_is_a_control(device, options, whose):
    # Not a Selection, which takes `image` inside a bundle alone.
    selection = SimpleNamespace(**Selection().options() | options)
    suspects = Suspects(options, selection, Device(device, backend_of(device)))
    assert (suspects.runtime_from, suspects.loader_from) == whose
