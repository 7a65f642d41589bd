"""The first release's templates still render, and its cases still run."""

import io
import shutil
import subprocess
import tarfile

import pytest

from zelit.cases import suite
from zelit.cases.family import variants
from zelit.cases.rendering import Renderer
from zelit.errors import ZelitError
from zelit.profiles import profile
from zelit.resources import ROOT, TEMPLATES

RELEASE = "e78942d"

# Between them they import every part of the harness.
SAMPLE = [
    "buffer-ownership/pending-work/keep-device.py",
    "context-ownership/kernel-last/keep-context-transfer-contents.py",
    "event-ownership/get-native/transfer.py",
    "image-ownership/read/keep-3x5.py",
    "level-zero/work/gated-copy.py",
    "multi-device/host-memory/app.py",
    "profiling/profiled/created-context-queued-in-order.py",
]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    command = ["git", "-C", ROOT, "archive", RELEASE, "templates", "suites"]
    done = shutil.which("git") and subprocess.run(command, capture_output=True)
    if not done or done.returncode:
        pytest.skip("needs the project's git history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


def without_header(text):
    return text.split("\n", 3)[3].strip()


def test_its_templates_as_a_users_give_its_very_cases(release, tmp_path, monkeypatch):
    cases = release / "suites"
    monkeypatch.setattr(profile, "SUITES", cases)  # a case lists every profile that is known
    written = suite.changes(tmp_path, [release / "templates"], profile.load_all(cases)).write
    for path in cases.rglob("*.py"):
        text = written[tmp_path / path.relative_to(cases)]
        assert text.split("\n")[1:] == path.read_text().split("\n")[1:]


@pytest.mark.parametrize("family", ["queue-ownership", "multi-device", "sysman"])
def test_a_copy_of_one_of_its_families_needs_no_copy_of_the_macros(release, tmp_path, family):
    no_macros = shutil.ignore_patterns("steps.j2")
    shutil.copytree(release / "templates" / family, tmp_path / "mine", ignore=no_macros)
    renderer = Renderer([tmp_path, TEMPLATES], {})
    for variant in variants(tmp_path):
        case = release / "suites" / variant.id.replace("mine", family, 1)
        assert renderer.render(variant, "").strip() == without_header(case.read_text())


def test_a_mistake_in_such_a_family_has_the_users_line(release, tmp_path):
    family = shutil.copytree(release / "templates/buffer-ownership", tmp_path / "mine")
    template = family / "buffer.py.j2"
    template.write_text(template.read_text().replace('"affine"', '"blur"'))
    renderer = Renderer([tmp_path, TEMPLATES], {})
    with pytest.raises(ZelitError, match=r"buffer\.py\.j2:28: the model has no kernel 'blur'"):
        for variant in variants(tmp_path):
            renderer.render(variant, "")


def test_its_cases_run_unchanged(release, run_cases, own_suite):
    for case in SAMPLE:
        (own_suite / case).parent.mkdir(parents=True)
        shutil.copy(release / "suites" / case, own_suite / case)
    assert run_cases(own_suite, "--adapter", "v1").statuses == ["pass"] * len(SAMPLE)
