"""A check that nothing would read is found, and what people rightly write is let be."""

import pytest

from zelit.cases import unread
from zelit.cases.source import Source
from zelit.resources import SUITES

RUN = '# RUN: %python "%s" | filecheck "%s"\n'


def mistakes(text, substitutions=""):
    return list(unread.checks(Source(text), substitutions))


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("# CHEK: data", "Did you mean `CHECK:`?"),
        ("# check: data", "Did you mean `CHECK:`?"),
        ("# Check-not: free", "Did you mean `CHECK-NOT:`?"),
        ("# CHECK : data", "write `# CHECK: ...`"),
        ("# CHECK data", "write `# CHECK: ...`"),
        ("# CHECK-NOT free", "write `# CHECK-NOT: ...`"),
        ("# CHECK-NXT: data", "Did you mean `CHECK-NEXT:`?"),
        ("# CHECK_NOT: free", "Did you mean `CHECK-NOT:`?"),
        ("# CHECK-COUNT: free", "nothing reads `CHECK-COUNT:`"),
        ("# CHECK-WHATEVER-ELSE: free", "nothing reads"),
        ("x = 1  #CHEKC: data", "Did you mean `CHECK:`?"),
        ("# LAUNCHES-COUNT-2: launch", "no RUN line calls filecheck with the prefix LAUNCHES"),
        ("# RUN : false", "write `# RUN: ...`"),
    ],
)
def test_a_slip_is_named_with_its_line(line, hint):
    [(number, mistake)] = mistakes(f"{RUN}# CHECK: fine\n{line}\n")
    assert number == 3 and hint in mistake


def test_checks_need_a_run_line_that_calls_filecheck():
    text = '# RUN: %python "%s" 2>&1 | %ledger %verify\n# CHECK: data\n'
    assert "no RUN line calls filecheck" in mistakes(text)[0][1]
    assert mistakes(text, "| filecheck %s") == []


@pytest.mark.parametrize(
    "text",
    [
        "# RUN: true",
        f"{RUN}# NOTE: a remark\n# TODO: another\n# Checks: prose\n# check that it is freed",
        f"{RUN}# CHECK-NEXT: a\n# CHECK-COUNT-12: b\n# CHECK{{LITERAL}}: [[c]]\n# COM: CHECK: off",
        '# RUN: a | FileCheck \\\n# RUN: --check-prefixes=A,B "%s"\n# A-NOT: a\n# B: b',
        '# RUN: a | filecheck %if v2 %{--check-prefix V2%} "%s"\n# CHECK: a\n# V2-NOT: b',
    ],
)
def test_what_is_read_or_is_prose_is_let_be(text):
    assert mistakes(text) == []


def test_no_generated_case_has_one():
    assert [path for path in SUITES.glob("*/**/*.py") if mistakes(path.read_text())] == []
