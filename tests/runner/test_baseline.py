import json
import re

import pytest

from zelit.errors import ZelitError
from zelit.resources import ROOT, SUITES
from zelit.runner import baseline
from zelit.runner.baseline import Baseline
from zelit.runner.crash import Crash

ENTRY = '[[failure]]\ncases = ["mine/*"]\nsignature = ["leak of x"]\nreason = "why"\n'


def layer(suites, name, text):
    (suites / "baselines").mkdir(exist_ok=True)
    (suites / "baselines" / name).write_text(f"format = 1\n{text}")


def expected(suites, release="2026.2.1", adapter="v1", features=("discrete",), case="mine/a.py"):
    present = {*features, "trace-values"}
    return list(Baseline(suites, release, adapter, present).expectation(case).entries)


def test_a_layer_applies_only_within_its_releases_adapter_and_device(tmp_path):
    scope = 'releases = ">=2025.2, <2026.1"\nadapter = "v2"\ndevice = "discrete && !reference"\n'
    layer(tmp_path, "a.toml", scope + ENTRY)
    assert expected(tmp_path, "2025.3.3", "v2") == ["leak of x"]
    assert expected(tmp_path, "2026.1.0", "v2") == []
    assert expected(tmp_path, "2025.3.3", "v1") == []
    assert expected(tmp_path, "2025.3.3", "v2", ["discrete", "reference"]) == []
    assert expected(tmp_path, "2025.3.3", "v2", case="yours/a.py") == []


@pytest.mark.parametrize(
    ("backend", "version", "applies"),
    [
        ("emulated", "1.15.39122+14", True),
        ("hardware", "1.15.39122", True),
        ("hardware", "1.15.39500+2", False),
        ("hardware", "unnumbered", False),
        ("reference", "1.14.37020", False),
    ],
)
def test_a_layer_can_be_for_one_makers_driver_and_its_versions(tmp_path, backend, version, applies):
    layer(tmp_path, "a.toml", 'driver = "intel"\ndriver_versions = "<=1.15.39122"\n' + ENTRY)
    known = Baseline(tmp_path, "2026.2.1", "v1", {backend, "trace-values"}, version)
    assert bool(known.expectation("mine/a.py").entries) == applies


def test_layers_add_up_and_a_specific_one_can_take_back(tmp_path):
    layer(tmp_path, "z-general.toml", ENTRY + ENTRY.replace("of x", "of y"))
    layer(tmp_path, "a-specific.toml", 'adapter = "v2"\n' + ENTRY.replace("failure", "fixed"))
    assert expected(tmp_path) == ["leak of x", "leak of y"]
    assert expected(tmp_path, adapter="v2") == ["leak of y"]


@pytest.mark.parametrize(
    ("tie", "is_excused"),
    [
        ("", True),
        ('crash_library = "libur_*"', True),
        ('crash_library = "libsycl.so"', False),
        ('crash_message = "Assertion * failed"', True),
        ('crash_library = "libur_*"\ncrash_message = "double free"', False),
    ],
)
def test_an_entry_can_tie_a_crash_to_its_library_and_message(tmp_path, tie, is_excused):
    part = "crash: Aborted at exit"
    layer(tmp_path, "a.toml", ENTRY.replace("leak of x", part) + tie)
    known = Baseline(tmp_path, "2026.2.1", "v1", {"reference"}).expectation("mine/a.py")
    crash = Crash("libur_loader.so", [], ["a.cpp:1: Assertion `x' failed."])
    assert known.excuses(part, crash) == is_excused
    assert known.excuses(part, None) == (not tie)


def test_a_star_is_the_only_wildcard():
    assert baseline.matches("found data [1, *] of=a", "found data [1, 2] of=a")
    assert not baseline.matches("found data [1, 2]", "found data 1")
    assert not baseline.matches("leak of memory", "leak of memory.list")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ENTRY + ENTRY.replace('"why"', '" "'), r"a\.toml:6: every entry needs a reason"),
        (ENTRY + 'finding = "two words"', r"a\.toml:2: write `finding` as one word"),
        (ENTRY + 'example = "mine/a.py"', r"a\.toml:2: .* it needs `finding`"),
        (ENTRY + 'finding = "f"\nexample = "b.py"', r"a\.toml:2: .* not among the entry's `cases`"),
        (ENTRY.replace('reason = "why"', ""), r"a\.toml:2: `reason` is missing"),
        (ENTRY.replace("leak of x", "*"), "would excuse any failure"),
        (ENTRY.replace('["mine/*"]', '"mine/*"'), "`cases` must be a list"),
        (ENTRY.replace("failure", "failures"), "Did you mean failure"),
        (ENTRY + 'crash_library = "libsycl.so"', "need a signature that starts with `crash: `"),
        ('releases = "2025.2"', "write `releases` like"),
        ('driver = "Intel"', "unknown driver 'Intel'. Did you mean intel"),
        ('driver_versions = "1.15"', "write `driver_versions` like"),
        ('adapter = "V2"', "unknown adapter"),
        ('device = "Discrete"', "unknown feature 'Discrete'. Did you mean discrete"),
        ('device = "discrete &&"', "`device`"),
    ],
)
def test_a_bad_layer_is_refused(tmp_path, text, message):
    layer(tmp_path, "a.toml", text)
    with pytest.raises(ZelitError, match=message):
        expected(tmp_path)


def test_each_committed_entry_names_real_cases_and_a_documented_fault():
    ids = [path.relative_to(SUITES).as_posix() for path in SUITES.rglob("*.py")]
    faults = re.findall(r"^## (\S+)$", (ROOT / "docs/findings.md").read_text(), re.MULTILINE)
    entries = [e for path in SUITES.glob("baselines/*.toml") for e in baseline.read(path)[1]]
    assert entries
    for entry in entries:
        assert entry.finding in faults, entry.origin
        for pattern in entry.cases:
            assert any(baseline.matches(pattern, each) for each in ids), (entry.origin, pattern)


def test_accept_excuses_a_failure_then_its_fix_and_keeps_what_people_wrote(
    zelit, run_cases, own_suite
):
    def accept(done, reason):
        return zelit("accept", done.folder, "--reason", reason, "--suites", own_suite)

    case = own_suite / "mine.py"
    case.write_text((SUITES / "buffer-ownership/used/transfer-host.py").read_text())
    failed = run_cases(case, "--adapter", "v2")
    assert failed.statuses == ["fail"]
    assert accept(failed, 'a "quoted" reason\nof two lines \\').returncode == 0
    [file] = own_suite.glob("baselines/accepted/*.toml")
    file.write_text(written := file.read_text() + "\n# Asked upstream.\n")
    assert "Nothing to accept" in accept(failed, "again").stdout
    assert run_cases(case).statuses == ["pass", "xfail"]

    case.write_text((SUITES / "buffer-ownership/used/transfer-shared.py").read_text())
    fixed = run_cases(case, "--adapter", "v2")
    assert fixed.statuses == ["xpass"]
    assert accept(fixed, "mended").returncode == 0
    assert file.read_text().startswith(written)
    assert run_cases(case, "--adapter", "v2").statuses == ["pass"]


def test_accept_refuses_a_planted_fault_and_a_record_with_no_selection(zelit, run_cases, own_suite):
    done = run_cases(
        "buffer-ownership/used/keep-host.py", "--adapter", "v1", "--fault", "keep-freed"
    )
    refused = zelit("accept", done.folder, "--reason", "no", "--suites", own_suite)
    assert refused.returncode == 2 and "planted" in refused.stderr
    (done.folder / "run.json").write_text(json.dumps(done.record | {"selection": None}))
    refused = zelit("accept", done.folder, "--reason", "no", "--suites", own_suite)
    assert refused.returncode == 2 and "lacks `selection`" in refused.stderr
    assert not (own_suite / "baselines").exists()
