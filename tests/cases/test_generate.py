import re
import shutil

import pytest

from zelit.cases import suite
from zelit.cases.family import variants
from zelit.cases.rendering import Renderer
from zelit.cases.source import Source
from zelit.errors import ZelitError
from zelit.resources import SUITES, TEMPLATES

FAMILY = """\
format = 1

[[cases]]
template = "scale.py.j2"
name = "by-{factor}"
axes = { factor = [2, 7] }
"""

TEMPLATE = """\
{% import "steps.j2" as step with context %}
{% set home = program.context("home", 0) %}
{% set buffer = program.alloc(home, "memory", "device", "int32", "3", 1).wrap("buffer", "keep") %}
{% set body %}
{{ step.context(home) }}
{{ step.wrapped(buffer) }}
{{ step.rule("A02") -}}
{{ step.launch(home, "affine", [buffer], [factor | int, 0]) }}
{{ step.show(buffer) }}
{{ step.release_last(buffer) }}
{% endset %}
{% include "case.j2" %}
"""


@pytest.fixture
def own(tmp_path):
    family = tmp_path / "my templates/scaling"
    family.mkdir(parents=True)
    (family / "family.toml").write_text(FAMILY)
    (family / "scale.py.j2").write_text(TEMPLATE)
    return family.parent


def render(folder):
    return [Renderer([folder, TEMPLATES], {}).render(variant, "") for variant in variants(folder)]


@pytest.fixture(scope="module")
def committed():
    return {path: Source(path.read_text()) for path in SUITES.rglob("*.py")}


def test_the_committed_cases_are_current_whatever_the_hash_seed(zelit):
    done = zelit("generate", "--check", env={"PYTHONHASHSEED": "12345"})
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_cases_differ_in_what_they_do(committed):
    programs = {
        tuple(line for line in source.text.split("\n") if "RUN:" in line or "#" not in line)
        for source in committed.values()
    }
    assert len(programs) == len(committed) >= 150


def test_every_case_that_has_a_buffer_or_launches_checks_data_and_guards(committed):
    working = r"\.(make_buffer|run|submit|launch|call_kernel)\("
    for path, source in committed.items():
        data = [check.text for check in source.checks if check.text.startswith("data [")]
        if re.search(working, source.text):
            has_guards = "image-ownership" not in path.parts  # an image has no bytes around it
            assert any("guards whole" in text or not has_guards for text in data), path


def test_every_check_belongs_to_a_rule(committed):
    ruleless = [path for path, its in committed.items() if not all(c.rule for c in its.checks)]
    assert ruleless == []


def test_a_family_of_ones_own_is_rendered_beside_ours_and_runs(zelit, run_cases, own, tmp_path):
    output = tmp_path / "out put"
    assert zelit("generate", "-o", output, "--templates", own).returncode == 0
    assert "data [7, 14, 21] guards whole" in (output / "scaling/by-7.py").read_text()
    assert (output / "buffer-ownership/used/keep-host.py").exists()
    done = run_cases(output / "scaling", "--adapter", "v1")
    assert (done.returncode, done.statuses) == (0, ["pass", "pass"])
    assert done.tests[1]["id"] == "scaling/by-7.py" and done.tests[1]["params"] == {"factor": "7"}


def test_stale_files_that_it_generated_are_removed_and_no_others(own, tmp_path):
    output = tmp_path / "out"
    suite.changes(output, [own], []).apply()
    shutil.copy(output / "scaling/by-7.py", output / "scaling/my-copy.py")
    (output / "scaling/by-hand.py").write_text("print('mine')\n")
    assert suite.changes(output, [], []).remove == []  # not rendering a folder isn't dropping it

    namesake = tmp_path / "elsewhere" / own.name
    shutil.copytree(own / "scaling", namesake / "other")
    assert suite.changes(output, [namesake], []).remove == []

    (own / "scaling/family.toml").write_text(FAMILY.replace("[2, 7]", "[2]"))
    suite.changes(output, [own], []).apply()
    left = sorted(path.name for path in (output / "scaling").iterdir())
    assert left == ["by-2.py", "by-hand.py", "my-copy.py"]


def test_a_file_of_the_users_is_never_overwritten(own, tmp_path):
    (tmp_path / "out/scaling").mkdir(parents=True)
    (tmp_path / "out/scaling/by-2.py").write_text("mine\n")
    with pytest.raises(ZelitError, match=r"by-2\.py is in the way"):
        suite.changes(tmp_path / "out", [own], [])


def test_check_reports_without_writing(zelit, tmp_path):
    done = zelit("generate", "--check", "-o", tmp_path)
    assert done.returncode == 1
    assert f"out of date: {tmp_path}/buffer-ownership/used/keep-host.py" in done.stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_cases(own, encoding):
    clean = render(own)
    for path in own.glob("*/*"):
        path.write_text(path.read_text(), encoding, newline="\r\n")
    assert render(own) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{% endset %}", "{% endst %}", r"scale\.py\.j2:11: .*endst"),
        (TEMPLATE, "", r"scale\.py\.j2:1: the template writes nothing"),
        ("factor | int", "factr | int", r"scale\.py\.j2:8: 'factr' is undefined"),
        ('"device"', '"devise"', r"scale\.py\.j2:3: memory is one of host"),
        ('"affine"', '"blur"', r"scale\.py\.j2:8: the model has no kernel 'blur'"),
        ('"steps.j2"', '"step.j2"', r"scale\.py\.j2:1: there is no template step\.j2"),
        ("{% endset %}", "# CHECK-NTO: x\n{% endset %}", r"scale\.py\.j2:11: .*mean CHECK-NOT"),
        ("{% endset %}", "\n\n# CHECK-NEXT: x\n{% endset %}", r"scale\.py\.j2:13: .*safe subset"),
    ],
    ids=range(8),
)
def test_a_mistake_in_a_template_gives_file_line_and_cause(own, old, new, message):
    (own / "scaling/scale.py.j2").write_text(TEMPLATE.replace(old, new))
    with pytest.raises(ZelitError, match=message):
        render(own)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("axes =", "axis =", r"family\.toml:3: unknown key 'axis'\. Did you mean axes"),
        ("{factor}", "{factr}", r"family\.toml:3: unknown axis 'factr'"),
        ("-{factor}", "", r"family\.toml:3: the name must spell every axis"),
        ("by-", "../by-", r"family\.toml:3: the name '\.\./by-2'"),
        ("[2, 7]", '["a b"]', r"family\.toml:3: factor has 'a b'"),
        ("[2, 7]", "[2, 2]", r"family\.toml:3: factor needs one value or more, all different"),
        ("[2, 7]", "[2, 7", r"family\.toml: .*line 6"),
        ("[2, 7]", str(list(range(50_001))), "more than 50000 combinations"),
        ("scale.py", "scail.py", r"family\.toml:3: there is no template"),
        ("7] }", "7] }\nomit = [{ where = { factor = 2 } }]", "reason` is missing"),
    ],
    ids=range(10),
)
def test_a_mistake_in_a_declaration_gives_file_line_and_cause(own, old, new, message):
    (own / "scaling/family.toml").write_text(FAMILY.replace(old, new))
    with pytest.raises(ZelitError, match=message):
        render(own)
