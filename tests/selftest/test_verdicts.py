"""What two outcomes of a case prove, and what follows for its fault and its family."""

from pathlib import Path

import pytest

from zelit.devices.backend import Device
from zelit.devices.device import HARDWARE, REFERENCE
from zelit.harness.faults import FAULTS
from zelit.runner.record import Outcome
from zelit.runner.status import Status
from zelit.selftest import verdicts
from zelit.selftest.attempt import Attempt
from zelit.selftest.cases import Case
from zelit.selftest.plan import FaultPlan, Mode

LEAK, TAKEN = "transfer-leaks", "no-memory-modules"


def case(case_id, *catches, smoke=False, selected=True):
    return Case(case_id, Path(case_id), catches, smoke, selected)


def outcome(status):
    unexcused = ["leak of memory"] if status not in ("pass", "xfail", "unsupported") else []
    return Outcome("id", "v1", {}, [], Status(status), 1, summary="why", unexcused=unexcused)


def attempt(control, planted=None, of=None, fault=LEAK):
    of = of or case("a/1.py", fault)
    return Attempt(fault, of, outcome(control), planted and outcome(planted))


def judge(*attempts, fault=LEAK, others=(), named=(), mode=Mode.TAGGED, on=REFERENCE):
    """The state of the fault and of each family, and the exit status."""
    plan = FaultPlan(
        [*(each.case for each in attempts), *others], list(named), mode, Device(on.name, on)
    )
    found = [verdicts.of_fault(fault, attempts, plan)]
    found += [verdicts.of_family(family, attempts, plan) for family in plan.families]
    return *(each.state for each in found), verdicts.exit_status(found)


def test_only_a_healthy_case_that_the_fault_breaks_is_a_catch():
    caught = {(a, b) for a in Status for b in Status if attempt(a, b).result == "caught"}
    assert caught == {(a, b) for a in ("pass", "xfail") for b in ("fail", "crash", "timeout")}


def test_a_failure_that_the_baseline_excuses_is_no_catch():
    excused = Outcome("id", "v1", {}, [], Status.FAIL, 1, signature="leak of memory")
    assert Attempt(LEAK, case("a/1.py", LEAK), outcome("pass"), excused).result == "missed"


def test_a_fault_that_takes_a_feature_away_must_leave_no_tagged_case_passing():
    gone, passes = (attempt("pass", status, fault=TAKEN) for status in ("unsupported", "pass"))
    bystander = attempt("pass", "pass", case("a/2.py"), TAKEN)
    assert judge(gone, bystander, fault=TAKEN) == ("caught", "caught", 0)
    assert judge(gone, passes, fault=TAKEN) == ("survived", "caught", 1)
    assert judge(attempt("pass", "fail", fault=TAKEN), fault=TAKEN) == ("survived", "blind", 1)


def test_one_adapters_catch_is_enough():
    assert judge(attempt("pass", "fail"), attempt("xfail", "xfail")) == ("caught", "caught", 0)


def test_a_family_that_misses_its_fault_fails_though_another_caught_it():
    miss = attempt("pass", "pass", case("b/1.py", LEAK))
    assert judge(attempt("pass", "fail"), miss) == ("caught", "caught", "blind", 1)


def test_a_family_must_catch_every_fault_that_it_is_tagged_for():
    both = [attempt("pass", "fail"), attempt("pass", "pass", fault="hang")]
    plan = FaultPlan([each.case for each in both], [], Mode.TAGGED, Device("reference", REFERENCE))
    assert "tagged for hang" in verdicts.of_family("a", both, plan).reason


@pytest.mark.parametrize("control", ["fail", "error", "xpass", "flaky"])
def test_a_case_that_is_broken_anyway_lets_its_fault_survive(control):
    assert judge(attempt(control, "fail")) == ("survived", "blind", 1)


def test_what_the_set_up_cannot_run_is_not_tried_and_no_success():
    assert judge(attempt("unsupported")) == ("not tried", "not tried", 2)
    bystander = attempt("pass", "pass", case("a/2.py"))
    assert judge(attempt("unsupported"), bystander, mode=Mode.ALL) == ("not tried", "not tried", 2)
    elsewhere = attempt("unsupported", of=case("b/1.py", LEAK))
    assert judge(attempt("pass", "fail"), elsewhere) == ("caught", "caught", "not tried", 0)


def test_an_untagged_fault_survives_and_an_untagged_family_is_blind():
    assert judge(others=[case("a/1.py")]) == ("survived", "blind", 1)
    assert judge(attempt("pass", "fail", case("a/1.py")), mode=Mode.ALL) == ("caught", "caught", 0)


def test_a_narrowed_selftest_judges_only_what_was_asked_for():
    outside = [case("a/1.py"), case("a/2.py", LEAK, selected=False)]
    assert judge(others=outside) == ("not tried", "not tried", 2)
    assert judge(others=outside, named=[LEAK]) == ("survived", "not tried", 1)
    other = [case("b/1.py", "hang")]
    found = judge(attempt("pass", "fail"), others=other, named=[LEAK])
    assert found == ("caught", "caught", "not tried", 0)


def test_on_hardware_only_the_faults_above_the_driver_are_planted():
    plan = FaultPlan([case("a/1.py")], [], Mode.ALL, Device("hardware", HARDWARE))
    assert {name for name in FAULTS if plan.under(name)} == {
        *("transfer-leaks", "keep-freed", "double-free", "free-in-wrong-context"),
        *("free-while-in-use", "async-free-lost", "crash-at-exit"),
    }
    found = judge(fault="hang", others=[case("a/1.py", "hang")], on=HARDWARE)
    assert found == ("not tried", "not tried", 2)


def test_the_smoke_selection_gets_no_help_from_other_cases():
    smoke, tagged = case("a/1.py", smoke=True), case("a/2.py", LEAK)
    assert FaultPlan([smoke, tagged], [], Mode.SMOKE, Device("reference", REFERENCE)).under(
        LEAK
    ) == [smoke]
    assert judge(attempt("pass", "pass", smoke), others=[tagged], mode=Mode.SMOKE) == (
        "survived",
        1,
    )
    assert judge(others=[tagged], mode=Mode.SMOKE) == ("survived", 1)


@pytest.mark.parametrize(
    ("known", "state"), [("leak of signal", "not tried"), ("wrong-context of memory", "survived")]
)
def test_a_known_leak_hides_a_planted_one_and_nothing_else_does(known, state):
    xfail = Outcome("id", "v1", {}, [], Status.XFAIL, 1, signature=known)
    assert judge(Attempt(LEAK, case("a/1.py", LEAK), xfail, xfail))[0] == state
