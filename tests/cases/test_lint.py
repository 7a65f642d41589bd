import pytest

from zelit.cases import lint
from zelit.cases.source import Source

RUN = '# RUN: %python "%s" | %ledger | filecheck "%s"'


def problems(middle, run=RUN, end="# CHECK: end of trace: 0 findings"):
    return list(lint.problems(Source(f"{run}\n# S23 it is freed.\n{middle}\n{end}\n")))


def test_the_safe_subset_is_accepted():
    checks = """\
# REQUIRES: (fp64 || pci-e20b) && my-own, {{v[12]}}
# CATCHES: hang, double-free
# TAGS: smoke
# A comment may be na\u00efve.
# CHECK-LABEL: create
# CHECK: alloc [[NAME:[a-z]+]] {{host|shared}}
# CHECK-SAME: by=app
# CHECK-DAG: free [[NAME]] in={{[^=]+}}
# CHECK-COUNT-2: launch
# CHECK-NOT: launch"""
    assert problems(checks) == []


@pytest.mark.parametrize(
    ("middle", "line", "cause"),
    [
        ("# CHECK-NTO: free", 3, "Did you mean CHECK-NOT?"),
        ("# CHEKC: free", 3, "Did you mean CHECK?"),
        ("# CHECK_NOT: free", 3, "nothing reads the directive CHECK_NOT"),
        ("# CHECK-COUNT-0: free", 3, "nothing reads"),
        ("# CHECK-COUNT: free", 3, "nothing reads"),
        ("# CHECK{LITERAL}: free", 3, "mistyped"),
        ("# CHECK free", 3, "mistyped"),
        ("# CHECK : free", 3, "mistyped"),
        ("#CHECK: free", 3, "mistyped"),
        ("# check-not: free", 3, "mistyped"),
        ("x = 1  # CHECK: free", 3, "mistyped"),
        ("# REQUIRE: fp64", 3, "Did you mean REQUIRES?"),
        ("# REQUIRES: fp64, Shared_USM", 3, "Did you mean shared-usm?"),
        ("# CATCHES: hang, transfer-leak", 3, "Did you mean transfer-leaks?"),
        ("# TAGS: smoek", 3, "Did you mean smoke?"),
        ("# XFAIL: *", 3, "use the baseline"),
        ("# CHECK:", 3, "is empty"),
        ("# CHECK: a\n# CHECK-NEXT: b", 4, "outside filecheck's safe subset"),
        ("# CHECK-EMPTY:", 3, "outside filecheck's safe subset"),
        ("# CHECK-DAG: a\n# CHECK-SAME: b", 4, "straight after a plain check"),
        ("# CHECK-COUNT-2: free", 3, "allows more than n"),
        ("# CHECK-NOT: free x\n# CHECK: free x by=app", 3, "also covers the match of line 4"),
        ("# CHECK: COMMAND then CHECK", 3, "filecheck drops a line"),
        ("# CHECK: [[#N:]]", 3, "numeric variable"),
        ("# CHECK: {{a", 3, "unclosed"),
        ("# CHECK: {{(a|b)}}", 3, "no groups"),
        ("# CHECK: {{a b}}", 3, "no groups"),
        ("# CHECK: {{^a}}", 3, "no groups"),
        ("# CHECK: [[A:x$]]", 3, "no groups"),
        ("# CHECK: [[A:x]]\n# CHECK: [[A:y]]", 4, "defined twice"),
        ("# CHECK: [[A]]", 3, "not defined yet"),
        ("# CHECK: fr\u00e9e", 3, "ASCII"),
        ("# S99 there is none.", 3, "no rule S99"),
        ("x = (", 3, "not Python"),
    ],
)
def test_a_check_that_might_not_be_checked_is_refused(middle, line, cause):
    assert any(at == line and cause in text for at, text in problems(middle)), problems(middle)


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (RUN.replace('"%s"', "%s"), "a bare %s"),
        (f"{RUN} --implicit-check-not=free", "the one safe option"),
        (
            f'{RUN}\n# RUN: %raw | filecheck --check-prefix=OTHER "%s"',
            "OTHER has no positive check",
        ),
        ('# RUN: %python "%s"', "no RUN line calls filecheck"),
    ],
)
def test_a_run_line_that_might_not_check_is_refused(run, cause):
    assert any(cause in text for _, text in problems("", run=run))


def test_a_case_must_see_the_end_of_its_trace():
    [(_, cause)] = problems("# CHECK: free", end="")
    assert "a cut trace would pass" in cause
