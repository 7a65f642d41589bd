import re
from dataclasses import replace

import pytest

from zelit.cases.source import Source
from zelit.profiles import comparison, profile
from zelit.resources import SUITES
from zelit.stacks import catalogue

PROFILES = {each.name: each for each in profile.load_all(SUITES)}
TWO_DEVICES = "accounting/raw/pooling-off-shared-other-device.py"


# Counted apart from zelit, in traces of the same program. 11 is also what intel/llvm's
# interop-level-zero-buffer-ownership.cpp expected of those releases.
@pytest.mark.parametrize(
    ("releases", "adapter", "lines", "probes"),
    [
        (["2024.2.1", "2025.0.5", "2025.1.1"], "v1", 11, 8),
        (["2025.2.2"], "v1", 3, 0),
        (["2025.2.2"], "v2", 1, 8),
        (["2025.3.3", "2026.0.0", "2026.1.2", "2026.2.1"], "v1", 4, 0),
        (["2025.3.3", "2026.0.0", "2026.1.2", "2026.2.1"], "v2", 20, 16),
    ],
)
def test_the_computed_counts_agree_with_those_counted(releases, adapter, lines, probes):
    names = {check.name for check in Source((SUITES / TWO_DEVICES).read_text()).checks}
    for release in releases:
        measured = PROFILES[f"{release} {adapter} discrete"]
        assert f"{measured.prefix}-COUNT-{lines}" in names
        assert 2 * measured.frees[profile.PROBES].count == probes


def test_every_series_has_profiles():
    committed = {catalogue.series_name(each.key.release) for each in PROFILES.values()}
    assert committed == set(map(catalogue.series_name, catalogue.RELEASES))


def test_a_simulated_profile_never_applies_to_hardware():
    key = PROFILES["2026.2.1 v1 discrete"].key
    assert profile.find(PROFILES.values(), key)
    assert not profile.find(PROFILES.values(), replace(key, simulated=False))


def test_differences_from_the_nearest_profile_are_put_in_words():
    new = PROFILES["2025.2.2 v1 discrete"]
    near = comparison.nearest(new, [each for each in PROFILES.values() if each != new])
    assert near.name == "2025.1.1 v1 discrete"
    assert list(comparison.differences(near, new)) == ["page-size probes per context 4 -> 0"]
    assert "frees now use zeMemFreeExt" in comparison.differences(
        new, PROFILES["2026.2.1 v2 discrete"]
    )


def test_calibration_measures_the_committed_profiles_again(zelit, tmp_path):
    done = zelit("generate", "--device", "reference", "-o", tmp_path)
    assert done.returncode == 0 and done.stdout.count("no difference") == 2
    stored = list(tmp_path.glob("profiles/*/*"))
    assert len(stored) == 2
    for path in stored:
        assert path.read_text() == (SUITES / path.relative_to(tmp_path)).read_text()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("transfer-leaks", "finding leak of transferred"),
        ("double-free", "finding double-free of transferred"),
        ("keep-freed", "freed by the wrong owner"),
        ("kernel-skipped", "expected data [1, 1,"),
    ],
)
def test_calibration_refuses_a_fault(zelit, tmp_path, fault, cause):
    done = zelit("generate", "--device", "reference", "--fault", fault, "-o", tmp_path)
    assert done.returncode == 2 and cause in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_profile_costs_the_count_cases_until_it_is_measured(zelit, run_cases, tmp_path):
    one_device = {"ZE_AFFINITY_MASK": "1"}
    ids = ["accounting/raw/pooling-off-shared-same-device.py", "buffer-ownership/used/keep-host.py"]
    before = run_cases(*ids, "--adapter", "v2", env=one_device)
    assert before.statuses == ["unsupported", "pass"]

    command = re.search(r"`zelit (generate [^`]*)`", before.tests[0]["summary"])[1]
    assert zelit(*command.split(), "-o", tmp_path, env=one_device).returncode == 0
    after = run_cases(*(tmp_path / each for each in ids), "--adapter", "v2", env=one_device)
    assert after.statuses == ["pass", "pass"]
