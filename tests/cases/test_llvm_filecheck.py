"""LLVM's own FileCheck and the Python port give our cases the same verdicts."""

import os
import shutil
import subprocess
from collections import Counter
from itertools import groupby

import pytest
from filecheck.main import main as python_filecheck

from zelit.cases.source import Source
from zelit.harness.faults import FAULTS
from zelit.resources import SUITES
from zelit.selftest import cases
from zelit.trace import dialects
from zelit.trace.ledger import Ledger

pytestmark = pytest.mark.llvm

MATCH, MISMATCH = 0, 1  # FileCheck exits with 2 if it can't parse the directives
CASES_PER_FAMILY, FAULTS_PER_FAMILY = 2, 2


@pytest.fixture(scope="module")
def llvm():
    """llvm(path, prefix, text): how LLVM's FileCheck ends."""
    search = f"{os.environ['PATH']}:/usr/lib/llvm-19/bin"
    program = shutil.which("FileCheck-19") or shutil.which("FileCheck", path=search)
    assert program, "install LLVM's FileCheck, which is llvm-19-tools on Debian"

    def run(path, prefix, text):
        command = [program, f"--check-prefix={prefix}", "--dump-input=never", path]
        return subprocess.run(command, input=text, capture_output=True, text=True)

    return run


@pytest.fixture
def port(tmp_path):
    """port(path, prefix, text): the exit status of the filecheck that RUN lines call."""

    def run(path, prefix, text):
        (tmp_path / "input").write_text(text)
        options = [f"--check-prefix={prefix}", f"--input-file={tmp_path / 'input'}"]
        with pytest.raises(SystemExit) as ended:
            python_filecheck(["filecheck", *options, str(path)])
        return ended.value.code

    return run


def prefixes(path):
    """Whether each prefix reads the raw trace. %profile stands for every profile's."""
    source = Source(path.read_text())
    reads_raw = {each.prefix: each.reads_raw for each in source.passes}
    return {c.prefix: reads_raw.get(c.prefix, reads_raw.get("%profile")) for c in source.checks}


def sample():
    """Of each family a spread of cases, one with several prefixes, and some under their faults."""
    families = [list(own) for _, own in groupby(cases.find([SUITES]), lambda case: case.family)]
    spread, by_fault = set(), {}
    for own in families:
        spread.update(own[:: -(-len(own) // CASES_PER_FAMILY)])
        spread.add(max(own, key=lambda case: len(prefixes(case.path))))
    for own in families:
        # A hang leaves only a cut trace, and a fault that takes a feature away leaves none.
        tagged = {name: case for case in own for name in case.catches if not FAULTS[name].symptom}
        for name, case in list(tagged.items())[:FAULTS_PER_FAMILY]:
            by_fault.setdefault(name, set()).add(case)
    return {None: spread.union(*by_fault.values()), **by_fault}


def inputs(lines, reads_raw):
    return list(map(dialects.plain, lines) if reads_raw else Ledger().read(lines))


def test_llvm_parses_the_directives_of_every_case(llvm):
    parsed = 0
    for case in cases.find([SUITES]):
        for prefix in prefixes(case.path):
            done = llvm(case.path, prefix, "nothing\n")
            assert done.returncode == MISMATCH, done.stderr
            parsed += 1
    print(f"LLVM's FileCheck parsed {parsed} prefixes")
    assert parsed


def test_the_verdicts_agree_on_good_faulty_and_cut_traces(llvm, port, run_cases):
    verdicts, disagreements = Counter(), []

    def compare(kind, case, prefix, lines):
        text = "".join(f"{line}\n" for line in lines)
        theirs, ours = llvm(case.path, prefix, text).returncode, port(case.path, prefix, text)
        verdicts[kind, case.family, theirs] += 1
        if theirs != ours:
            disagreements.append((kind, case.id, prefix, theirs, ours))
        return theirs

    absent = set()
    for fault, chosen in sample().items():
        by_id = {case.id: case for case in chosen}
        options = ["--fault", fault, "--adapter", "v1"] if fault else []
        done = run_cases(*(case.path for case in chosen), *options)
        for test in done.tests:
            case = by_id[test["id"]]
            if test["status"] == "unsupported":
                absent.add(case.family)
                continue
            trace = (done.folder / test["trace"]).read_bytes().splitlines()
            for prefix, reads_raw in prefixes(case.path).items():
                whole = inputs(trace, reads_raw)
                status = compare("faulty" if fault else "good", case, prefix, whole)
                if test["status"] == "pass" and prefix == "CHECK":
                    assert status == MATCH, case.id
                if fault:
                    continue
                for eighths in (4, 7):
                    cut = trace[: len(trace) * eighths // 8]
                    compare("cut", case, prefix, inputs(cut, reads_raw))

    totals = Counter()
    for (kind, _, status), count in verdicts.items():
        totals[f"{kind} {'match' if status == MATCH else 'mismatch'}"] += count
    families = {family for _, family, _ in verdicts}
    print(f"{totals.total()} verdicts in {len(families)} families: {dict(sorted(totals.items()))}")
    assert disagreements == []
    for family in families:
        expected = [("good", MATCH), ("faulty", MISMATCH), ("cut", MISMATCH)]
        assert all(verdicts[kind, family, status] for kind, status in expected), family
    assert absent - families <= {"numba-dpex"}
