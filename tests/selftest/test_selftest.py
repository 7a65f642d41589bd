"""`zelit selftest` on real runs of a suite of the user's own."""

import json
from dataclasses import replace

import pytest

from zelit.devices.backend import Device
from zelit.devices.device import REFERENCE
from zelit.errors import ZelitError
from zelit.harness.faults import FAULTS
from zelit.resources import ROOT, SUITES
from zelit.runner import record
from zelit.selftest import cases
from zelit.selftest.plan import FaultPlan, Mode

CASE = """\
{header}
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    home = t.context("home")
    buffer = home.make_buffer(home.alloc_device("memory", range(3)), ownership="transfer")
    home.run(kernels.affine, buffer, 1, 7)
    t.print(buffer)
    buffer.release()

# A02 the kernel runs.
# CHECK: data {data}
# CHECK: end of trace: 0 findings
"""
SKIPPED = "# CATCHES: kernel-skipped"


@pytest.fixture
def add(own_suite):
    def write(case_id, header=SKIPPED, data="[7, 8, 9]", **saved):
        (own_suite / case_id).parent.mkdir(exist_ok=True)
        (own_suite / case_id).write_text(CASE.format(header=header, data=data), **saved)

    return write


@pytest.fixture
def selftest(zelit, own_suite, tmp_path):
    def run(*arguments, **keywords):
        chosen = ("--device", "reference", "--adapter", "v1", "-o", tmp_path / "out put")
        return zelit("selftest", own_suite, *chosen, *arguments, **keywords)

    return run


def test_a_blind_case_lets_its_fault_survive(add, selftest):
    add("mine/blind.py", data="[")
    add("mine/broken.py", data="[1, 1, 1]")
    done = selftest("--fault", "kernel-skipped")
    assert done.returncode == 1
    assert "SURVIVED   kernel-skipped: no case caught it" in done.stdout
    assert "missed   mine/blind.py@v1  pass" in done.stdout
    assert "unfit    mine/broken.py@v1  without the fault, fail" in done.stdout
    assert "BLIND      mine" in done.stdout and "SIMULATED" in done.stdout


def test_each_catch_has_a_record_and_a_hang_is_cut_short(add, selftest, tmp_path):
    add("mine/sharp.py", f"{SKIPPED}, hang")
    add("theirs/absent.py", "# CATCHES: peer-residency\n# REQUIRES: pci-0000")
    faults = ["kernel-skipped", "hang", "peer-residency"]
    done = selftest("--json", *(f"--fault={name}" for name in faults), env={"LIT_FILTER": "none"})
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert summary == json.loads((tmp_path / "out put/selftest.json").read_text())
    assert summary["simulated"] and summary["passed"]
    states = [each["state"] for each in summary["faults"] + summary["families"]]
    assert states == ["caught", "caught", "not tried", "caught", "not tried"]
    assert "pci-0000" in summary["faults"][2]["reason"]
    runs = {run.parent.name: record.read(run) for run in tmp_path.glob("out put/*/run.json")}
    statuses = {name: run.tests[0].status for name, run in runs.items()}
    assert statuses == {"control": "pass", "kernel-skipped": "fail", "hang": "timeout"}
    assert any(word.startswith("--timeout=") for word in runs["hang"].lit.arguments)


def test_all_needs_no_tag(add, selftest):
    add("mine/untagged.py", "")
    assert selftest("--fault", "kernel-skipped").returncode == 1
    done = selftest("--fault", "kernel-skipped", "--all")
    assert done.returncode == 0 and "caught   mine/untagged.py@v1  fail" in done.stdout


def test_nothing_tried_is_no_success(add, selftest):
    add("mine/absent.py", f"{SKIPPED}\n# REQUIRES: pci-0000")
    done = selftest("--fault", "kernel-skipped")
    assert done.returncode == 2 and "no fault was tried" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fault", "double-fre"], "Did you mean double-free?"),
        (["--all", "--smoke"], "give one of them"),
        ([], "holds no case"),
    ],
)
def test_wrong_usage_is_named(selftest, arguments, message):
    done = selftest(*arguments)
    assert done.returncode == 2 and message in done.stderr


def test_tags_are_read_whatever_the_editor_and_checked(add, own_suite):
    add("mine/a.py", encoding="utf-8-sig", newline="\r\n")
    assert [each.catches for each in cases.find([own_suite])] == [("kernel-skipped",)]
    add("mine/b.py", "# CATCHES: kernel-skiped")
    with pytest.raises(ZelitError, match=r"b\.py:1: unknown fault .* mean kernel-skipped"):
        cases.find([own_suite])


def test_a_path_outside_any_suite_is_refused(tmp_path):
    with pytest.raises(ZelitError, match=r"no lit\.cfg\.py"):
        cases.find([tmp_path])


def test_each_of_our_faults_and_families_has_a_tagged_case():
    plan = FaultPlan(cases.find([SUITES]), [], Mode.TAGGED, Device("reference", REFERENCE))
    assert [name for name in FAULTS if not plan.under(name)] == []
    assert sorted({each.family for each in plan.cases if each.catches}) == plan.families


def test_the_manual_has_every_fault():
    page = (ROOT / "docs/cases.md").read_text()
    assert [name for name in FAULTS if f"| `{name}` |" not in page] == []


def test_a_known_failure_that_hides_a_fault_is_listed(add, selftest, own_suite):
    add("mine/sound.py")
    add("mine/known.py", "", data="[0, 0, 0]")
    (own_suite / "baselines").mkdir()
    entry = 'format = 1\n[[failure]]\ncases = ["mine/known.py"]\nreason = "why"\nsignature = '
    (own_suite / "baselines/mine.toml").write_text(entry + '["missing data *"]')
    done = selftest("--fault", "kernel-skipped", "--json")
    [fault] = json.loads(done.stdout)["faults"]
    assert done.returncode == 0 and [each["id"] for each in fault["cases"]] == ["mine/sound.py"]
    assert [each["id"] for each in fault["hidden_by"]] == ["mine/known.py"]
    assert "kernel-skipped: mine/known.py@v1 stays xfail" in done.stderr


def test_a_fault_of_one_family_is_not_planted_under_the_known_failures_of_another():
    plan = FaultPlan(cases.find([SUITES]), [], Mode.TAGGED, Device("reference", REFERENCE))
    assert plan.could_hide("remap-stale", "virtual-memory")
    assert not plan.could_hide("remap-stale", "buffer-ownership")
    assert plan.could_hide("event-signals-early", "buffer-ownership")
    assert replace(plan, mode=Mode.ALL).could_hide("remap-stale", "buffer-ownership")
    assert replace(plan, named=["remap-stale"]).could_hide("remap-stale", "buffer-ownership")
