"""run_case, called as the explorer calls it: with no lit, and from processes of its own."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor

import pytest

from zelit.cases.source import Source
from zelit.resources import SUITES
from zelit.runner.case import run_case
from zelit.runner.pipelines import Pipelines
from zelit.runner.setting import Setting
from zelit.stacks.observation import observe

KEEP = SUITES / "buffer-ownership/used/keep-device.py"
LEAKS = "buffer-ownership/used/transfer-host.py"
ABORTS = "usm/imported/shared-no-device-through-context.py"
END = "# CHECK: end of trace: 0 findings"
RELEASE = "    buffer.release()"


@pytest.fixture(scope="module")
def setting(environment):
    selected = environment(adapter="v2")
    return Setting.of(selected, observe(selected), SUITES)


@pytest.fixture
def edited(setting, tmp_path):
    """edited(case, (old, new), ..., **options): the result of an edited copy of a case."""

    def run(case, *edits, **options):
        text = (SUITES / case).read_text()
        for old, new in edits:
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "edited.py").write_text(text)
        return run_case(tmp_path / "edited.py", setting, tmp_path / "trace.log", **options)

    return run


def test_a_result_is_typed_and_the_baseline_goes_by_the_id(setting, tmp_path):
    result = run_case(SUITES / LEAKS, setting, tmp_path / "trace.log")
    assert (result.status, result.signature) == ("fail", ["leak of memory"])
    assert [(each.rule, each.subject) for each in result.problems] == [("S23", "memory")]
    assert [command.status for command in result.commands] == [0, 0, 1]
    assert b"zeMemAllocHost" in result.trace.read_bytes()

    known = run_case(SUITES / LEAKS, setting, tmp_path / "trace.log", case_id=LEAKS)
    assert (known.status, known.unexcused, [*known.known]) == ("xfail", [], ["leak of memory"])


def test_forked_workers_do_not_share_a_parent(setting, tmp_path):
    assert run_case(KEEP, setting, tmp_path / "first.log").status == "pass"
    cases = [KEEP, SUITES / LEAKS] * 2
    traces = [tmp_path / f"{number}.log" for number in range(4)]
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        results = pool.map(run_case, cases, [setting] * 4, traces)
        assert [result.status for result in results] == ["pass", "fail"] * 2


def test_a_case_with_run_lines_of_its_own_needs_no_lit_either(edited, tmp_path):
    own = ("# RUN: ", '# DEFINE: %{word} = mine\n# RUN: echo %{word} > "%S/said"\n# RUN: ')
    assert edited(KEEP, own).status == "pass"
    assert (tmp_path / "said").read_text() == "mine\n"
    crashed = edited(KEEP, own, (RELEASE, f"    import os; os.abort()\n{RELEASE}"))
    assert crashed.status == "crash"


def test_requirements_are_checked(edited):
    result = edited(KEEP, ("# REQUIRES: ", "# REQUIRES: v1, "))
    assert (result.status, result.lacks, result.trace) == ("unsupported", ["v1"], None)
    assert edited(KEEP, ("# RUN: ", "# UNSUPPORTED: v2\n# RUN: ")).lacks == ["!v2"]


@pytest.mark.parametrize(
    ("case", "line", "status", "where"),
    [
        (KEEP, "error: unknown ioctl 0x42", "error", "summary"),
        (LEAKS, "error: unknown ioctl 0x42", "error", "summary"),
        (LEAKS, "unsupported: it has no images", "unsupported", "summary"),
        ("mine.py", "page fault: a write to 0x1000", "fail", "message"),
    ],
)
def test_what_the_card_says_decides(edited, case, line, status, where):
    """The line is written from its description, by the case itself."""
    said = (RELEASE, f"    print('zelit-card: {line}')\n{RELEASE}")
    result = edited(KEEP if case is KEEP else LEAKS, said, case_id=str(case))
    assert result.status == status and line.partition(": ")[2] in getattr(result, where)


@pytest.mark.parametrize("use_shell", [False, True])
def test_a_whole_and_clean_trace_is_demanded_whatever_the_case_checks(setting, tmp_path, use_shell):
    def unchecked(text):
        first = re.search(r"# CHECK: .*\n", text)
        case = tmp_path / "unchecked.py"
        case.write_text(text[: first.end()] + re.sub(r"# CHECK.*", "", text[first.end() :]))
        return run_case(case, setting, tmp_path / "trace.log", use_shell=use_shell)

    assert unchecked(KEEP.read_text()).status == "pass"
    leaked = unchecked((SUITES / LEAKS).read_text())
    assert (leaked.status, leaked.signature) == ("fail", ["leak of memory"])
    cut = unchecked(KEEP.read_text().replace(RELEASE, "    import os; os._exit(0)"))
    assert (cut.status, cut.signature) == ("fail", ["missing end of trace: 0 findings"])


@pytest.mark.parametrize(
    "statement",
    [
        "import threading; job = threading.Thread(target=lambda: 1 / 0); job.start(); job.join()",
        "type('Doomed', (), {'__del__': lambda self: 1 / 0})()",
    ],
)
def test_an_exception_that_python_only_prints_before_the_case_begins_is_an_error(edited, statement):
    result = edited(KEEP, ("from zelit.harness", f"{statement}\nfrom zelit.harness"))
    assert result.status == "error" and "Python printed an exception" in result.summary


def test_a_case_that_python_refuses_has_the_cause_in_its_summary(edited):
    result = edited(KEEP, (RELEASE, f"{RELEASE})"))
    assert result.summary == "no verdict: exit status 1: SyntaxError: unmatched ')'"


def test_a_check_that_nothing_reads_is_an_error(edited):
    result = edited(KEEP, (END, END.replace("CHECK", "CHEK")))
    assert result.status == "error" and "Did you mean `CHECK:`?" in result.summary


def test_a_mistyped_feature_gets_a_suggestion(edited):
    result = edited(KEEP, ("device-usm", "device_usm"))
    assert result.status == "error" and "Did you mean device-usm?" in result.summary
    assert edited(KEEP, ("device-usm", "our-lab")).status == "unsupported"


def test_a_crash_has_a_backtrace_and_another_crash_there_is_not_excused(edited):
    known = edited(ABORTS, case_id=ABORTS)
    assert (known.status, known.crash.library) == ("xfail", "libsycl.so")
    assert any("sycl::_V1::get_pointer_device(" in frame for frame in known.crash.frames)
    assert "crash in  libsycl.so" in known.message and "zelit-crash" not in known.message

    line = re.search(r"    # CHECK: import view.*\n", (SUITES / ABORTS).read_text())[0]
    other = edited(ABORTS, (line, f"{line}    import os; os.abort()\n"), case_id=ABORTS)
    assert (other.status, other.signature, other.known) == ("crash", known.signature, {})


@pytest.mark.parametrize(
    "statement",
    [
        "ctypes.CFUNCTYPE(None)(8)()",
        "t = threading.Thread(target=ctypes.string_at, args=[0]); t.start(); t.join()",
    ],
)
def test_a_wild_jump_or_a_crash_in_a_thread_keeps_its_signal(edited, statement):
    result = edited(KEEP, (RELEASE, f"    import ctypes, threading; {statement}\n{RELEASE}"))
    assert result.signature[0].startswith("crash: Segmentation fault") and result.crash.frames


def test_every_generated_case_but_numbas_needs_no_shell():
    own = {
        path.relative_to(SUITES).parts[0]
        for path in SUITES.glob("*/**/*.py")
        if not Pipelines.of(Source.read(path))
    }
    assert own == {"numba-dpex"}
