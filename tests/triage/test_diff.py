import html
import json
import os
import re
import shutil

import pytest

from zelit.resources import SUITES
from zelit.runner.record import Outcome
from zelit.runner.status import Status
from zelit.trace import records
from zelit.triage import lines
from zelit.triage.diff import change, wording
from zelit.triage.diff.change import Kind
from zelit.triage.diff.comparison import Comparison
from zelit.triage.recorded import Recorded
from zelit.triage.report import markdown, page, spreadsheet


def test_a_run_against_itself_is_green(zelit, runs):
    done = zelit("diff", runs / "v1", runs / "v1/run.json")
    assert done.returncode == 0
    assert done.stdout.splitlines()[-1] == "SIMULATED: no regression; 3 unchanged"


def test_json_groups_regressions_by_signature_and_by_cause_with_the_line_that_differs(zelit, runs):
    done = zelit("diff", runs / "v1", runs / "leaky", "--json")
    answer = json.loads(done.stdout)
    assert done.returncode == 1 and answer["simulated"] and not answer["warnings"]
    assert answer["changed_components"] == {"fault": ["none", "transfer-leaks"]}
    [group] = answer["regressions"]
    assert group["heading"] == "leak of memory" and len(group["cases"]) == 2
    [cause] = answer["causes"]["regressions"]
    assert (cause["rule"], cause["symptom"], len(cause["cases"])) == ("S23", "leak", 2)
    for case in group["cases"]:
        assert case["first_difference"]["old"]["text"] == "free memory in=home by=runtime"
        assert case["first_difference"]["new"] is None


def test_the_other_way_round_they_are_fixes(zelit, runs):
    done = zelit("diff", runs / "leaky", runs / "v1")
    assert done.returncode == 0
    assert "fixes: 2\n  leak (S23): 2 cases" in done.stdout


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        (1, ["  leak (S23): 2 cases", "  wrong data (A02): 1 case"]),
        (2, ["  leak (S23); wrong data (A02): 2 cases"]),
    ],
)
def test_each_cause_is_listed_once_and_those_with_the_same_cases_together(
    runs, edited, cases, expected
):
    def add_a_cause(record):
        part = "found data [1] of=buffer"
        for test in [each for each in record["tests"] if each["status"] == "fail"][:cases]:
            test["signature"] += f"; {part}"
            test["broken"][part] = "A02"
            test["unexcused"].append(part)

    comparison = Comparison(Recorded(runs / "v1"), Recorded(edited("leaky", add_a_cause)))
    text = wording.as_text(comparison, False)
    assert [line for line in text if re.match(r"  \S", line)] == expected


def test_across_adapters_a_known_failure_is_still_a_regression(zelit, runs):
    done = zelit("diff", runs / "v1", runs / "v2")
    assert done.returncode == 1
    assert "transfer-host.py@v1->v2  pass -> xfail, which the baseline knows" in done.stdout
    assert "regressions: 2\n  host-transfer-leaks: 2 cases" in done.stdout
    behaviour = done.stdout.partition("changed behaviour in cases that still pass: 1")[2]
    assert "shared-keep.py" in behaviour and "page-size probes 0 -> 8" in behaviour


def test_a_run_on_the_emulated_card_names_intels_driver(zelit, runs, edited):
    def emulate(record):
        record["device"].update(name="emulated:battlemage", driver_release="26.27.39122")

    run = edited("v1", emulate)
    _, new, driver, *_ = zelit("diff", runs / "v1", run).stdout.splitlines()
    assert "SIMULATED" in new and new.endswith("Intel's driver 26.27.39122 on an emulated card")
    assert "-> Intel's 26.27.39122" in driver
    for render in (page.render, markdown.render, spreadsheet.render):
        text = html.unescape(render([Recorded(run)]))
        assert "SIMULATED: Intel's driver 26.27.39122 ran this on an emulated card" in text
        assert "the reference device ran" not in text


def test_several_components_at_once_are_warned_of(zelit, runs):
    done = zelit("diff", runs / "leaky", runs / "v2")
    assert "warning: 2 components changed at once (adapter, fault)" in done.stdout
    assert "failing as before: 2" in done.stdout


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda record: record["tests"].pop(), "not in the new run: 1 case"),
        (lambda record: record["tests"][0].update(status="unsupported"), "pass -> unsupported"),
        (lambda record: record["tests"][0].update(status="error"), "pass -> error"),
        (lambda record: record.update(complete=False, reason="stopped"), "not complete: stopped"),
        (lambda record: record.update(stack=None, device=None, tests=[]), "lost coverage: 3"),
    ],
)
def test_lost_coverage_is_never_green(zelit, runs, edited, edit, said):
    done = zelit("diff", runs / "v1", edited("v1", edit))
    assert done.returncode == 1 and said in done.stdout
    assert "no regression" not in done.stdout


def test_a_simulated_run_does_not_stand_in_for_another_device(zelit, runs, edited):
    done = zelit("diff", edited("v1", lambda record: record.update(simulated=False)), runs / "v1")
    assert done.returncode == 1 and "lost coverage: the new run is SIMULATED" in done.stdout


def test_traces_that_are_gone_or_outside_the_run_are_not_read(zelit, runs, edited):
    def point_elsewhere(record):
        record["tests"][0]["trace"] = str(runs / "v1" / record["tests"][0]["trace"])

    run = edited("v1", point_elsewhere)
    shutil.rmtree(run / "traces")
    assert "a trace is missing for 3 cases" in zelit("diff", runs / "v1", run).stdout


def test_text_from_a_run_cannot_steer_the_terminal(zelit, runs, edited):
    def rename(record):
        record["device"]["devices"][0]["name"] = "\x1b[2Jgpu\nno regression"

    done = zelit("diff", runs / "v1", edited("leaky", rename))
    assert r"\x1b[2Jgpu no regression" in done.stdout and "\x1b" not in done.stdout


def test_the_runs_are_not_sent_to_a_worker_with_each_batch_of_cases(edited, monkeypatch):
    """That made the time quadratic."""

    def multiply(record):
        first = record["tests"][0] | {"trace": None}
        record["tests"] = [first | {"id": f"{number}.py"} for number in range(1000)]

    sent = []
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0})
    monkeypatch.setattr(Recorded, "__getstate__", lambda run: sent.append(run) or vars(run))
    run = edited("v1", multiply)
    assert Comparison(Recorded(run), Recorded(run)).count(Kind.UNCHANGED) == 1000
    assert len(sent) <= 2


def test_what_is_no_run_is_refused(zelit, runs, tmp_path):
    done = zelit("diff", runs / "v1", tmp_path)
    assert done.returncode == 2 and "run.json: No such file" in done.stderr


def outcome(spelled):
    if spelled is None:
        return None
    status, _, signature = spelled.partition(" ")
    return Outcome("case.py", "v1", {}, [], Status(status), 1, signature or None)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("pass", "flaky", Kind.REGRESSION),
        ("xfail a", "fail a; b", Kind.REGRESSION),
        ("fail a", "crash b", Kind.REGRESSION),
        ("fail a", "xfail a", Kind.STILL_FAILING),
        ("fail a", "flaky", Kind.STILL_FAILING),
        ("xfail a", "xpass", Kind.FIX),
        ("fail a; b", "fail a", Kind.FIX),
        ("flaky", "pass", Kind.FIX),
        ("fail a", "unsupported", Kind.LOST),
        (None, "error", Kind.LOST),
        (None, "fail a", Kind.NEW_FAILURE),
        ("unsupported", "xfail a", Kind.GAINED),
        ("unsupported", None, Kind.UNCHANGED),
    ],
)
def test_signatures_decide_the_kind_of_change(old, new, kind):
    assert change.of_statuses(outcome(old), outcome(new)).kind == kind


def test_the_order_of_housekeeping_is_no_difference_but_that_of_a_free_is():
    def differ(old, new):
        return lines.first_difference(lines.numbered(old), lines.numbered(new))

    scratch = [records.Free("scratch#1", "home"), records.Free("scratch#2", "away")]
    named = [records.Said("open gate"), records.Free("memory", "home")]
    assert differ(scratch, scratch[::-1]) is None
    assert differ(named, named[::-1]).new.record == named[1]


@pytest.mark.stacks
def test_11_frees_becoming_4_is_explained_and_no_regression(zelit, tmp_path):
    case = SUITES / "accounting/raw/pooling-off-shared-other-device.py"
    for release in ("2025.1.1", "2025.3.3"):
        selecting = ("--stack", release, "--adapter", "v1", "--device", "reference")
        assert zelit("run", case, *selecting, "-o", tmp_path / release).returncode == 0
    done = zelit("diff", "2025.1.1", "2025.3.3", cwd=tmp_path)
    assert done.returncode == 0
    for said in (
        "UR_L0_DEBUG prints 11 -> 4 frees, of 12 -> 4 made",
        "page-size probes 8 -> 0",
        "frees that UR_L0_DEBUG leaves out 1 -> 0",
        "frees of transferred memory 1, as before",
    ):
        assert said in done.stdout
    assert done.stdout.splitlines()[-1] == "SIMULATED: no regression; 1 changed in behaviour"
