import csv
import subprocess

import pytest

from zelit.resources import ROOT
from zelit.triage.recorded import Recorded
from zelit.triage.report import columns, markdown, spreadsheet
from zelit.triage.report.conformance import Conformance


def opened(runs, *names):
    return [Recorded(runs / name) for name in names]


def cells(text, first):
    [line] = (line for line in text.splitlines() if line.startswith(f"| {first} "))
    return [cell.strip() for cell in line.strip("|").split(" | ")]


@pytest.mark.parametrize(
    ("names", "verdict"),
    [
        (["v1"], "Passed. Every rule that was tested holds."),
        (["v1", "v2"], "Passed with 1 known fault. Nothing failed unexpectedly."),
        (["v2", "leaky"], "Failed with 2 unexpected results, from 1 cause."),
    ],
)
def test_the_report_opens_with_its_verdict(runs, names, verdict):
    text = markdown.render(opened(runs, *names))
    assert text.startswith(f"# Conformance\n\n**SIMULATED: {verdict}**\n")


@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record.update(complete=False, reason="stopped"),
        lambda record: record["tests"][0].update(status="error"),
        lambda record: [test.update(status="unsupported") for test in record["tests"]],
        lambda record: record.update(stack=None, device=None, tests=[]),
    ],
)
def test_a_run_that_did_not_test_all_is_never_a_pass(runs, edited, edit):
    both = [Recorded(runs / "v2"), Recorded(edited("v1", edit))]
    assert Conformance(both).verdict.startswith("SIMULATED: Inconclusive.")
    assert '"passed with known faults","inconclusive"' in spreadsheet.render(both)


def test_rules_stand_against_columns_that_are_named_for_what_was_tested(zelit, runs, tmp_path):
    for name in ("a.md", "a.CSV"):
        done = zelit("report", "v1", "v2", "leaky", "-o", tmp_path / name, cwd=runs)
        assert done.returncode == 0
    release = Recorded(runs / "v1").runtime
    names = [f"{release} v1", f"{release} v2", f"{release} v1, transfer-leaks planted"]
    standings = ["ok 2", "known 2/2", "FAIL 2/2", "host-transfer-leaks; leak"]
    text = (tmp_path / "a.md").read_text()
    assert cells(text, "rule")[1:4] == names and cells(text, "S23")[1:5] == standings
    assert text.index("| S23 ") < text.index("| S21 ") and str(runs) not in text

    with (tmp_path / "a.CSV").open(newline="") as file:
        sheet = {row[0]: row[2:] for row in csv.reader(file)}
    assert sheet["rule"][0] == f"runtime {names[0]}, reference:discrete, SIMULATED"
    assert sheet["verdict"][:3] == ["passed", "passed with known faults", "FAILED"]
    assert sheet["S23"] == standings and sheet["S24"][:3] == ["untested"] * 3


def test_runs_of_one_release_are_told_apart_by_what_differs(runs, edited):
    def details(*both):
        return [column.title.details for column in columns.of(list(map(Recorded, both)))]

    other = edited("v1", lambda record: record["stack"].update(loader="1.29.0"))
    assert details(runs / "v1", other)[1] == ("loader 1.29.0",)
    assert details(runs / "v2", edited("v2", lambda _: None)) == [("v2",), ("edited-v2",)]


def test_a_wide_table_is_split_by_device(runs, edited):
    other = edited("v1", lambda record: record["device"].update(name="reference:tiled"))
    many = [Recorded(run) for run in [runs / "v1", other] * 5]
    assert [(table.title, len(table.columns)) for table in Conformance(many).tables] == [
        ("On reference:discrete (SIMULATED)", 5),
        ("On reference:tiled (SIMULATED)", 5),
    ]


def test_a_case_that_was_cut_short_upholds_no_rule(edited):
    def crash(record):
        part = "crash: Aborted before launch affine"
        failure = {
            "status": "crash",
            "signature": part,
            "unexcused": [part],
            "broken": {part: "A02"},
        }
        record["tests"] = [record["tests"][-1] | failure]

    table = Conformance([Recorded(edited("v1", crash))]).whole
    assert [row.name for row in table.broken] == ["A02"] and table.held == []


def test_text_from_a_run_stays_text(edited):
    def mark_up(record):
        record["stack"]["name"] = "a|b\n# <i>*c*</i> [d](http://e) _f_ `g` &lt; é"
        record["tests"][0]["rules"] = ["=1+1", " @SUM(A1)", "-2;=3", "1/2", 'a",=1']

    run = [Recorded(edited("v1", mark_up))]
    escaped = r"a\|b \# \<i\>\*c\*\</i\> \[d\](http\://e) \_f\_ \`g\` \&lt; é v1"
    assert cells(markdown.render(run), "rule")[1] == escaped
    text = spreadsheet.render(run)
    assert text.startswith("\N{BYTE ORDER MARK}")
    firsts = {row[0] for row in csv.reader(text[1:].splitlines())}
    assert {"'=1+1", "' @SUM(A1)", "'-2;=3", "'1/2", 'a",=1'} <= firsts


def test_the_matrix_ends_with_the_table_and_takes_no_earlier_run_for_a_refused_one(runs, tmp_path):
    def matrix(*arguments):
        options = ["--stacks", Recorded(runs / "v1").runtime, "--presets", "discrete"]
        command = [ROOT / "tools/matrix", *options, tmp_path, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    done = matrix("host-transfer-leaks")
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith((tmp_path / "conformance.md").read_text())
    assert cells(done.stdout, "S23")[1:4] == ["ok 1", "known 1/1", "host-transfer-leaks"]
    refused = matrix("no-such-case")
    assert refused.returncode == 1 and "Passed" not in refused.stdout
