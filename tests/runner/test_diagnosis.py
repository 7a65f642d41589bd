"""Signatures, and what a diagnosis demands whatever a case checks. The traces are written here."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zelit.cases.source import Source
from zelit.runner import message
from zelit.runner.diagnosis import Diagnosis
from zelit.runner.signatures import Signature
from zelit.runner.status import Status

END = "[zelit] [thread-id: 1] end"
HOME = [
    "[zelit] [thread-id: 1] call zeContextCreate home app",
    "zeContextCreate(phContext=0xc1)",
]
POOL = ["zeEventPoolCreate(hContext=0xc1, phEventPool=0xa0)"]

STORED = {
    "leak of memory": ("leak", "memory", "", None),
    "double-free of scratch in=home": ("double-free", "scratch", "", None),
    "leak of ipc-mapping in=home process=importer": ("leak", "ipc-mapping", "", None),
    "wrong-context of mine: copied as host-visible memory": ("wrong-context", "mine", "", "copied"),
    "failed-call of zeInit: ZE_RESULT_NOT_OK": ("failed-call", "zeInit", "", "ZE_RESULT_NOT_OK"),
    "found data [1, 2] guards whole of=buffer": ("found", "buffer", "data", None),
    "missing launch affine in=away on=device0": ("missing", "affine", "launch", None),
    "-1 lines of zeMemFree": ("count", "zeMemFree", "", "-1"),
    "crash: Aborted before import view": ("crash", "view", "import", "Aborted"),
    "timeout at exit": ("timeout", "", "", None),
    "exit status 3 before open gate": ("exit", "gate", "open", "3"),
    "refused: Error: too late before a launch at exit": (
        *("refused", "", "", "Error: too late before a launch"),
    ),
    "a command of the case ended with status 1": ("other", "", "", None),
}


@pytest.fixture
def diagnose(tmp_path):
    def diagnosis(check, *lines, status=0):
        case = tmp_path / "case.py"
        case.write_text(f'# RUN: %python "%s" 2>&1 | %ledger | filecheck "%s"\n# CHECK: {check}\n')
        prefix = "[0] [thread-id: 1] [trace] SUCCESS (ZE_RESULT_SUCCESS) in "
        trace = "\n".join(line if line[0] == "[" else prefix + line for line in lines)
        return Diagnosis(Source.read(case), trace.encode(), "", status)

    return diagnosis


def signatures(diagnosis):
    return [str(problem.signature) for problem in diagnosis.problems]


@pytest.mark.parametrize("text", STORED)
def test_a_stored_signature_is_taken_apart_and_written_as_it_was(text):
    signature = Signature.parse(text)
    assert (signature.kind, signature.subject, signature.verb, signature.cause) == STORED[text]
    assert str(signature) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(sorted({"", "{", *" ".join(STORED).split()})), max_size=8))
def test_any_text_survives_parsing(words):
    signature = Signature.parse(" ".join(words))
    assert str(signature) == " ".join(words)
    assert isinstance(signature.describe(), str)


def test_a_leak_is_shown_once_in_plain_words_and_keeps_every_signature(diagnose):
    diagnosis = diagnose("create home", *HOME, *POOL, END)
    assert signatures(diagnosis) == ["leak of home", "leak of pool in=home"]
    shown = message.compose(diagnosis.status, diagnosis, diagnosis.problems, {})
    assert "  observed  context `home` was never destroyed\n" in shown
    assert "made from it: 1\n" in shown and shown.count("observed") == 1


def test_a_cut_trace_is_a_problem_though_no_check_fails(diagnose):
    assert signatures(diagnose("create home", *HOME)) == ["missing end of trace: 0 findings"]


@pytest.mark.parametrize(
    ("name", "left"), [("home:", []), ("ho{{me}}", []), ("h", ["leak of home"])]
)
def test_a_finding_that_the_case_checks_for_is_no_problem(diagnose, name, left):
    assert signatures(diagnose(f"finding leak of {name}", *HOME, END)) == left


def test_a_call_that_the_ledger_does_not_model_is_an_error(diagnose):
    diagnosis = diagnose("finding unmodelled-call of zeMemBorrowExt", "zeMemBorrowExt()", END)
    assert diagnosis.status == Status.ERROR
    assert signatures(diagnosis) == ["unmodelled-call of zeMemBorrowExt"]


def test_a_crash_hides_no_wrong_line_before_it(diagnose):
    checks = "\n# CHECK: ".join(f"data [1] of={name}" for name in ("first", "second", "third"))
    diagnosis = diagnose(checks, *HOME, "[zelit] [thread-id: 1] say data [2] of=first", status=-6)
    assert signatures(diagnosis)[:2] == [
        "crash: Aborted before data second",
        "found data [2] of=first",
    ]
    assert not [each for each in signatures(diagnosis) if "third" in each]
