import re
import shutil
import subprocess
import sys

import pytest

from zelit.cases import coverage
from zelit.cases.coverage import Coverage
from zelit.cases.source import Source
from zelit.cases.suite import Changes
from zelit.program.rules import RULES, Rule
from zelit.resources import ROOT, SUITES

CHECKED = Source("# S23 it is freed.\n# CHECK: free\n")
MENTIONED = Source("# S23 it is freed.\n# A03 it ends.\n# CHECK: end\n")


def gaps(source, **rule):
    return list(Coverage({"family/a.py": source}, {"S23": Rule(text="", **rule)}).gaps())


@pytest.fixture(scope="module")
def ours():
    return Coverage(coverage.generated(SUITES, Changes({}, [], 0)))


def test_every_rule_has_a_case_or_a_reason(ours):
    assert list(ours.gaps()) == []


def test_the_page_has_every_rule_and_its_links_lead_somewhere(ours):
    assert re.findall(r"^\| ([SEZA]\d\d) ", ours.page(), re.MULTILINE) == list(RULES)
    links = set(re.findall(r"\]\((.*?)\)", ours.page()))
    assert links and [link for link in links if not (ROOT / "docs" / link).exists()] == []


@pytest.mark.parametrize("kind", ["RT", "MAY"])
def test_a_rule_of_the_runtimes_needs_a_check_of_its_own(kind):
    assert gaps(CHECKED, kind=kind) == []
    [gap] = gaps(MENTIONED, kind=kind)
    assert gap.startswith("S23 is named, but owns no check")


def test_a_case_obeys_a_rule_of_the_applications_by_naming_it():
    assert gaps(MENTIONED, kind="APP") == []
    [gap] = gaps(Source(""), kind="APP")
    assert gap.startswith("S23 has no case")


def test_a_reason_stands_only_where_there_is_no_case():
    assert gaps(Source(""), kind="RT", untested="Nothing shows it.") == []
    assert len(gaps(Source(""), kind="RT", untested=" ")) == 1
    [gap] = gaps(CHECKED, kind="RT", untested="Nothing shows it.")
    assert "has a case, family/a.py: remove its `untested`" in gap


def test_cases_are_counted_by_family_and_folder():
    cases = dict.fromkeys(["all/a.py", "all/b.py", "some/x/a.py", "some/x/b.py"], CHECKED)
    cases |= {"some/y/a.py": CHECKED, "some/y/b.py": MENTIONED}
    rules = {"S23": Rule("RT", "a | b", "4.3"), "S24": Rule("RT", "c", untested="No <way>.")}
    *_, tested, untested = re.sub(r"\(\.\./.*?\)", "", Coverage(cases, rules).page()).splitlines()
    assert tested == r"| S23 | RT | 4.3 | a \| b | [all]: all 2<br>[some]: 2 in [x], [y/a.py] |"
    assert untested == "| S24 | RT |  | c | None: No &lt;way>. |"


def test_generate_writes_the_page_despite_a_gap_and_check_fails_on_it(tmp_path):
    checkout = tmp_path / "a checkout"
    for folder in ("generator", "templates/context-ownership", "suites/profiles"):
        shutil.copytree(ROOT / folder, checkout / folder)
    for shared in (ROOT / "templates").glob("*.j2"):
        shutil.copy(shared, checkout / "templates")

    def generate(*arguments):
        command = [sys.executable, "-c", "from zelit.cli.main import main; main()", "generate"]
        return subprocess.run(
            [*command, *arguments], cwd=checkout / "generator", capture_output=True, text=True
        )

    page = checkout / "docs/rules.md"
    assert generate("-o", tmp_path / "out").returncode == 0 and not page.exists()
    assert generate().returncode == 0 and "[context-ownership]" in page.read_text()
    done = generate("--check")
    assert done.returncode == 1
    assert "rule S22 has no case" in done.stdout and "out of date" not in done.stdout
    page.write_text("edited")
    assert f"out of date: {page}" in generate("--check").stdout
