"""Stored files: those of zelit 0.1.0 open whole, and a bad one is refused by its field."""

import json
import shutil
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from zelit import stored
from zelit.errors import ZelitError
from zelit.profiles import profile
from zelit.runner import acceptance, baseline, journal, record

RELEASED = Path(__file__).with_name("released")
RUN = json.loads((RELEASED / "run.json").read_text())
LEAKS = "buffer-ownership/used/transfer-host.py"


def holds(new, old):
    """Whether all of `old` is in `new`, whose tables may have further keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_released_run_opens_whole_and_is_written_back_whole():
    read = record.read(RELEASED)
    assert [each.status for each in read.tests] == ["pass", "xfail", "unsupported"]
    written = json.loads(read.as_json())
    assert holds(written, RUN) and list(written) == list(RUN)


def test_a_released_journal_counts(tmp_path):
    (tmp_path / record.NAME).write_text(json.dumps(RUN | {"complete": False, "tests": []}))
    (tmp_path / journal.NAME).write_text("".join(f"{json.dumps(t)}\n" for t in RUN["tests"]))
    assert record.read(tmp_path).tests == record.read(RELEASED).tests


def test_a_released_baseline_matches_the_signature_of_a_released_run():
    [outcome] = [each for each in record.read(RELEASED).tests if each.status == "xfail"]
    scope, entries = baseline.read(RELEASED / "baselines/v2-discrete.toml")
    [entry] = [e for e in entries if any(baseline.matches(case, LEAKS) for case in e.cases)]
    assert scope.adapter == "v2" and entry.signature == outcome.parts


def test_a_released_profile_opens_whole_and_keeps_its_name(tmp_path):
    shutil.copytree(RELEASED / "profiles", tmp_path / "old/profiles")
    [old] = (tmp_path / "old").rglob("*.toml")
    old.write_text(old.read_text().replace("features = [", 'features = ["marked",'))
    [loaded] = [each for each in profile.load_all(tmp_path / "old") if "marked" in each.features]
    new = loaded.store(tmp_path / "new")
    assert new.name == old.name
    assert holds(tomllib.loads(new.read_text()), tomllib.loads(old.read_text()))


def test_a_path_that_is_not_utf8_survives(tmp_path):
    folder = {"lit": RUN["lit"] | {"folder": "/caf\udce9"}}
    (tmp_path / record.NAME).write_text(json.dumps(RUN | folder), "utf-16")
    assert json.loads(record.read(tmp_path).as_json())["lit"] == folder["lit"]


@pytest.mark.parametrize("name", ["selection", "stack", "device"])
def test_accept_refuses_a_run_that_does_not_say_what_it_tested(tmp_path, name):
    (tmp_path / record.NAME).write_text(json.dumps(RUN | {name: None}))
    with pytest.raises(ZelitError, match="doesn't say what it tested"):
        acceptance.accept(record.read(tmp_path), "why", tmp_path)


@dataclass
class Inner:
    count: int
    note: str | None = None


@dataclass
class Outer:
    items: list[Inner] = field(default_factory=list)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([], "it must be a table, not a list"),
        ({"items": [{}]}, "`items[0].count` is missing"),
        ({"items": [{"count": True}]}, "`items[0].count` must be a whole number, not true or"),
        ({"items": [{"count": 1, "note": 1}]}, "must be a string or null, not a whole number"),
        ({"item": []}, "unknown key 'item'. Did you mean items?"),
        ({"items": [{"count": 1, "nose": ""}]}, "items: unknown key 'nose'. Did you mean note?"),
    ],
)
def test_a_table_that_does_not_fit_is_refused_by_file_and_field(table, message):
    with pytest.raises(ZelitError) as refusal:
        stored.from_table(table, Outer, "a.toml:3")
    assert str(refusal.value).startswith("a.toml:3: ") and message in str(refusal.value)
