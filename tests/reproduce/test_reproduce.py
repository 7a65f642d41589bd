"""`zelit reproduce`, and the scripts that it writes."""

import json
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from zelit.cases import suite
from zelit.cases.emitters.standalone.writer import Test
from zelit.cases.family import variants
from zelit.errors import ZelitError
from zelit.program import steps_file
from zelit.program.steps.buffers import MakeBuffer
from zelit.program.steps.contexts import CreateContext, DefaultContext
from zelit.program.steps.memory import Alloc
from zelit.reproduce import report
from zelit.reproduce.folder import check_free, write
from zelit.reproduce.subject import Subject
from zelit.resources import SUITES

CASE = SUITES / "buffer-ownership/used/transfer-host.py"
SHOWS, ABSENT = 1, 0


@pytest.fixture
def reproduce(zelit, tmp_path):
    """reproduce(what, *options): its answer, with the `folder` and its script as `run`."""
    folder = tmp_path / "for upstream, 100%s"

    def make(what, *options, controls=False):
        quick = ["--repeat=1", *["--no-controls"] * (not controls)]
        done = zelit(
            "reproduce", what, "--device=reference", *quick, *options, "-o", folder, "--json"
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) | {"folder": folder, "run": run}

    def run(*options):
        done = subprocess.run([folder / "run.sh", *options], capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return make


@pytest.mark.icpx
@pytest.mark.parametrize(
    ("finding", "where", "evidence", "elsewhere"),
    [
        ("kept-queue-used-late", [], "zeCommandListHostSynchronize", "--adapter=v1"),
        ("sub-device-launch-refused", [], "UR_RESULT_ERROR_INVALID_DEVICE", "--adapter=v1"),
        ("available-event-ignored", [], "buffer: [223, 226", "--device=reference:integrated"),
        ("copy-across-contexts", [], "another context's memory", "--device=reference:discrete"),
        pytest.param(
            *("event-transfer-leaks", ["--stack=2025.3.3"], "zeEventDestroy", "--stack=2026.2.1"),
            marks=pytest.mark.stacks,
        ),
    ],
)
def test_a_findings_test_fails_and_passes_where_the_fault_is_absent(
    reproduce, finding, where, evidence, elsewhere
):
    made = reproduce(finding, *where)
    assert made["shows"] and made["test"].endswith("test.cpp")
    assert "zelit" not in (made["folder"] / "test.cpp").read_text()
    output = re.search(r"## To reproduce.*## Versions", report_of(made), re.DOTALL)[0]
    assert evidence in output
    status, output = made["run"](elsewhere)
    assert status == ABSENT, output


@pytest.mark.icpx
@pytest.mark.emulated
def test_the_report_of_a_leak_with_its_controls(reproduce):
    made = reproduce("host-transfer-leaks", controls=True)
    assert made["signature"] == ["leak of memory"]
    assert [each["shows"] for each in made["controls"]] == [False, True]
    for part in (
        "# The discrete buffer honours ownership only when it has a device pointer\n",
        "SIMULATED: the reference device ran this on the CPU, and no GPU took part",
        "frees the allocation. See sycl_ext_oneapi_backend_level_zero, section 4.3.",
        "Observed: allocation `memory` was never freed.",
        "---> LEAK = 1",
        "| SYCL runtime | 2026.2.1 |\n| Level Zero adapter | v2 |",
        "| the other adapter, v1 | passes | passes |",
        "| the other driver, Intel's driver on an emulated card | fails | fails |",
    ):
        assert part in report_of(made)


def test_a_fault_of_dpctls_gets_a_test_in_python(reproduce):
    made = reproduce("profiling-refusal-lost", "--adapter=v2")
    assert made["shows"] and not (made["folder"] / "test.cpp").exists()
    assert "zelit" not in (made["folder"] / "test.py").read_text()
    assert "submit is 0" in report_of(made) and "a rule of zelit's own" in report_of(made)


@pytest.mark.emulated
@pytest.mark.icpx
def test_a_fault_that_cpp_doesnt_show_is_in_python_alone(reproduce):
    made = reproduce("failed-copy-ignored", "--device=emulated")
    assert made["shows"] and [*made["folder"].glob("test.*")] == [made["folder"] / "test.py"]


def test_a_case_that_passes_gets_a_test_that_passes_and_a_report_that_says_so(reproduce):
    made = reproduce("usm/imported/shared-through-context.py", "--adapter=v2")
    assert (made["shows"], made["signature"]) == (False, [])
    assert "The case didn't show a fault on this set-up" in report_of(made)
    test = made["folder"] / "test.py"
    test.write_text(test.read_text().replace("    free(home, memory)\n", ""))
    status, output = made["run"]()
    assert status == SHOWS and "LEAK = 1" in output


def test_a_report_says_at_its_top_that_the_test_couldnt_be_run(reproduce, monkeypatch):
    monkeypatch.setenv("RUNS", "0")
    made = reproduce("profiling-refusal-lost", "--adapter=v2")
    assert made["shows"] is None
    assert "`test.py` couldn't be built or run here" in report_of(made).partition("## ")[0]


def test_a_case_with_no_program_or_a_step_that_no_language_has_is_refused(own_suite):
    case = own_suite / "mine.py"
    case.write_text(CASE.read_text().replace("3, 100", "3, 101"))
    with pytest.raises(ZelitError, match="written or edited by hand"):
        Subject.of(case, None)
    steps = [DefaultContext("first", cached=True), CreateContext("home"), Alloc("memory", "home")]
    steps_file.beside(case).write_text(steps_file.text([*steps, MakeBuffer("buffer", "memory")]))
    with pytest.raises(ZelitError, match=r"the step DefaultContext .*, and .* the step MakeBuffer"):
        Subject.of(case, None)


def test_an_earlier_reproducer_is_not_overwritten(tmp_path):
    (tmp_path / "test.cpp").touch()
    with pytest.raises(ZelitError, match=r"test\.cpp is in the way"):
        check_free(tmp_path)


def test_an_unknown_device_is_named_before_the_folder_is_made(zelit, tmp_path):
    done = zelit("reproduce", CASE, "--device=emulatd", "-o", tmp_path / "new")
    assert done.returncode == 2 and "Did you mean emulated?" in done.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(("ending", "status"), [(0, ABSENT), (1, SHOWS), (127, 2)])
def test_the_script_takes_a_relative_python_and_a_failed_start_is_no_fault(
    tmp_path, ending, status
):
    write_script(tmp_path / "out", f"raise SystemExit({ending})")
    (tmp_path / "python").symlink_to(sys.executable)
    done = subprocess.run(["out/run.sh", "--here", "./python"], cwd=tmp_path, capture_output=True)
    assert done.returncode == status, done.stdout + done.stderr


def test_the_script_names_a_driver_in_the_home_folder_in_full(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    write_script(tmp_path, driver="~/driver.so")
    assert "--driver /home/someone/driver.so " in (tmp_path / "run.sh").read_text()


def test_a_copy_of_a_case_has_its_program_however_it_was_saved(own_suite):
    case, lines = own_suite / "copy.py", CASE.read_text().splitlines()
    case.write_bytes(" \r\n".join(["", *lines]).encode("utf-8-sig"))
    assert Subject.of(case, None).steps == suite.program(CASE.relative_to(SUITES).as_posix())


def test_a_case_from_a_template_of_the_users_has_its_program(own_suite, tmp_path):
    family = tmp_path / "it's mine/mine"
    family.mkdir(parents=True)
    (family / "family.toml").write_text('format = 1\n[[cases]]\ntemplate = "a.py.j2"\nname = "a"\n')
    (family / "a.py.j2").write_text('{{ CreateContext("home") }}')
    (variant,) = variants(family.parent)
    header = suite._header(variant, family.parent, own_suite)
    case = own_suite / "a.py"
    case.write_text(suite._renderer(family.parent, []).render(variant, header))
    assert Subject.of(case, None).steps == (CreateContext("home"),)


def test_text_from_a_run_stays_text_in_the_report():
    assert report._plain("a|b <i> *c* [d](e) `f_g`\n# h") == r"a\|b \<i\> \*c\* [d\](e) `f_g` # h"
    assert report._block("```\n\x1b") == "````\n```\n\\x1b\n````"


def write_script(folder, text="", **options):
    trial = SimpleNamespace(options=options, is_race=False)
    write(folder, Test("test.py", text, {}, [], {}), trial)


def report_of(made):
    return (made["folder"] / "report.md").read_text()
