import re
import shutil

import pytest

from zelit.cases import rendering, suite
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
{{ CreateContext("home") }}
{{ Alloc("memory", "home", "device", [3]) }}
{{ MakeBuffer("buffer", "memory", ownership="keep") }}
{{ Run("home", "affine", ["buffer"], [factor, 0]) }}
{{ Print("buffer") }}
{{ dispose("buffer") }}
"""
PRINT = '{{ Print("buffer") }}'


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
        if "t.fail_allocation(" in source.text:  # an error may end it before any data is shown
            assert "# CHECK-NOT: guards broken" in source.text, path
        elif re.search(working, source.text):
            # An image has no bytes around it, and a large allocation is seen through windows.
            has_guards = not {"image-ownership", "past-4gib"} & set(path.parts)
            assert any("guards whole" in text or not has_guards for text in data), path


def test_every_check_belongs_to_a_rule(committed):
    ruleless = [path for path, its in committed.items() if not all(c.rule for c in its.checks)]
    assert ruleless == []


def test_the_checks_of_the_built_in_families_come_from_the_model():
    templates = [path.read_text() for path in TEMPLATES.glob("*/*.py.j2")]
    by_hand = re.findall(r"# (?:CHECK|LAUNCHES|\{\{ block.prefix)", "".join(templates))
    assert 0 < len(by_hand) < 30
    assert not any(re.search(r"\|\s*replace", text) for text in templates)


def test_a_templates_own_lines_stand_before_the_step_that_follows_them(own):
    mine = "  # A02 by hand.\n  # CHECK: copy\n"
    (own / "scaling/scale.py.j2").write_text(TEMPLATE.replace(PRINT, mine + PRINT))
    lines = render(own)[0].split("\n")
    at = lines.index("    # A02 by hand.")
    assert (lines[at + 1], lines[at + 4]) == ("    # CHECK: copy", "    t.print(buffer)")


def test_two_folders_of_the_users_cant_have_the_same_case(own, tmp_path):
    other = shutil.copytree(own, tmp_path / "other")
    with pytest.raises(ZelitError, match=r"there is a case scaling/by-2\.py already"):
        suite.changes(tmp_path / "out", [own, other], [])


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
        (PRINT, "{% endst %}", r"scale\.py\.j2:5: .*endst"),
        (TEMPLATE, "", r"scale\.py\.j2:1: the template writes nothing"),
        ("[factor,", "[factr,", r"scale\.py\.j2:4: 'factr' is undefined"),
        ("MakeBuffer", "MakeBufer", r"scale\.py\.j2:3: .* Did you mean MakeBuffer"),
        ("ownership=", "owner=", r"scale\.py\.j2:3: MakeBuffer got an unexpected .*'owner'"),
        ('"keep"', '"tranfser"', r"scale\.py\.j2:3: MakeBuffer: .* Did you mean transfer"),
        ('"device"', '"devise"', r"scale\.py\.j2:2: Alloc: unknown kind 'devise'"),
        ('"affine"', '"blur"', r"scale\.py\.j2:4: Run: unknown kernel 'blur'"),
        ("0])", '0], rule="S99")', r"scale\.py\.j2:4: Run: there is no rule 'S99'"),
        ("{{ Run", '{{ Release("buffer") }}\n{{ Run', r"j2:5: Run: buffer was released already"),
        ("dispose", "Release", r"scale\.py\.j2:6: the application never destroys memory"),
        (PRINT, '{{ OpenWhenBlocked("gate") }}', r"scale\.py\.j2:5: .*is written \{% call"),
        (PRINT, '{% set catches = "hang" %}', r"scale\.py\.j2:\d: .*catches"),
        (PRINT, '{% import "step.j2" as s %}', r"scale\.py\.j2:5: there is no template step\.j2"),
        (PRINT, "# CHECK-NTO: x", r"scale\.py\.j2:5: .*mean CHECK-NOT"),
        (PRINT, "\n\n  # CHECK-NEXT: x", r"scale\.py\.j2:7: .*safe subset"),
        (PRINT, "{% for _ in range(10**15) %}{% endfor %}", r"j2:5: .*loop without end.*by-2"),
    ],
    ids=range(17),
)
def test_a_mistake_in_a_template_gives_file_line_and_cause(own, old, new, message, monkeypatch):
    if "range" in new:
        monkeypatch.setattr(rendering, "MAX_SECONDS", 0.2)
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
