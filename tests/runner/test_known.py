import pytest

from zelit.cli.case_paths import CasePath
from zelit.errors import ZelitError
from zelit.resources import SUITES
from zelit.runner import known
from zelit.runner.baseline import Baseline


def test_every_shipped_finding_has_a_case():
    findings = known.findings()
    assert len(findings) >= 18
    assert all((SUITES / fault.case).is_file() for fault in findings.values())


def test_the_example_is_the_case_and_else_the_first_that_is_listed():
    assert known.case_of("host-transfer-leaks") == SUITES / "buffer-ownership/used/transfer-host.py"
    assert known.case_of("context-never-destroyed") == SUITES / "context-ownership/transfer.py"
    with pytest.raises(ZelitError, match="Did you mean host-transfer-leaks"):
        known.case_of("host-transfer-leak")


def test_each_part_of_a_signature_gets_the_name_of_its_own_finding():
    baseline = Baseline(SUITES, "2026.2.1", "v2", {"discrete", "trace-values", "reference"})
    expected = baseline.expectation("buffer-ownership/available-event/transfer-host.py")
    assert expected.findings(["leak of memory", "leak of home"]) == {
        "leak of memory": "host-transfer-leaks"
    }


def test_a_findings_name_stands_for_its_case(run_cases):
    done = run_cases("host-transfer-leaks", "--adapter", "v2")
    assert [(test["id"], test["status"]) for test in done.tests] == [
        ("buffer-ownership/used/transfer-host.py", "xfail")
    ]
    assert "which fails with adapter v2, device discrete" in done.stderr


def test_a_findings_name_is_completed_and_a_slip_in_it_is_mended(zelit):
    completed = CasePath().shell_complete(None, None, "host-tr")
    assert [each.value for each in completed] == ["host-transfer-leaks"]
    assert "Did you mean host-transfer-leaks?" in zelit("run", "host-transfer-leak").stderr
    assert "Nor is it a finding that has" in zelit("run", "failed-submit-leaves-command").stderr
