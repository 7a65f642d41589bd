"""Listing and freeing the cache. Each test has a cache of its own, which real processes fill."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from zelit.cli import stacks
from zelit.install import cache, usage

DAY = 86400
KEY, OTHER_KEY = "0123456789ab", "ba9876543210"

# Uses an entry until it gets a line of input. It knows the entry's path only in its memory.
USER = """
import sys
from zelit.install import cache

def make(folder):
    (folder / "file").write_text("content")
    if sys.argv[2:] == ["slowly"]:
        print("making", flush=True)
        input()

entry = cache.ensure(sys.argv[1], [], make, None)
print("using", flush=True)
input()
print((entry / "file").read_text())
"""


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("ZELIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def put(root):
    def make(name, days=0, size=1000):
        (folder := root / name).mkdir(parents=True)
        (folder / "file").write_bytes(bytes(size))
        os.utime(folder, (time.time() - days * DAY,) * 2)
        return folder

    return make


def command(*words):
    return CliRunner().invoke(stacks.command, words)


def listed():
    return {item["name"]: item for item in json.loads(command("list", "--json").stdout)}


def user(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    process = subprocess.Popen([sys.executable, "-c", USER, *arguments], text=True, **pipes)
    assert process.stdout.readline()
    return process


def test_the_list_adds_up_to_the_whole_cache(put, root):
    kinds = {
        "2026.2.1": [f"stacks/2026.2.1-{KEY}", f"bridges/2026.2.1-{KEY}"],
        "project-envs": [f"project/env-{KEY}", f"project/env-{OTHER_KEY}", f"imports/zelit-{KEY}"],
        "reference": [f"reference/device-{KEY}", f"reference/spaceless-{KEY}"],
        "emulated-card": [f"emulated/card-{KEY}", f"emulated/devices-{KEY}"],
        "compile-caches": ["reference/jit", f"emulated/compiled-{KEY}", f"templates/{KEY}"],
        "remote-parts": [f"remote/launcher-{KEY}", f"remote/inputs/suite-{KEY}"],
        "saved-results": [
            f"{kind}/20260101T000000Z-7" for kind in ("runs", "explorations", "probes")
        ],
        "interrupted": [f"stacks/.2025.3.3-{KEY}.partial-x", "remote/.partial-x"],
        "parts": [f"parts/stacks-2026.2.1-{KEY}"],
        "other-files": ["my-notes/draft"],
    }
    for name in (name for names in kinds.values() for name in names):
        put(name)
    os.link(root / kinds["2026.2.1"][0] / "file", root / kinds["parts"][0] / "shared")
    sizes = {name: item["size"] for name, item in listed().items() if item["size"]}
    assert sizes == {name: 1000 * len(folders) for name, folders in kinds.items()}


def test_the_list_names_the_version_of_the_driver(put):
    folder = put(f"drivers/debian-{KEY}/lib")
    (folder / "libze_intel_gpu.so.1.15.39122").write_bytes(b"\x7fELF...26.27.039122\0")
    (folder / "libze_intel_gpu.so.1").symlink_to("libze_intel_gpu.so.1.15.39122")
    assert listed()["driver-debian"]["note"].endswith("Debian unstable: 26.27.39122")


def test_pruning_removes_the_replaced_the_orphaned_and_the_idle(put, root, tmp_path):
    def environment(key, checkout, days):
        about = put(f"project/env-{key}/lib/python3.11/site-packages/zelit-1.dist-info")
        (about / "direct_url.json").write_text(json.dumps({"url": checkout.as_uri()}))
        os.utime(about.parents[3], (time.time() - days * DAY,) * 2)
        return about.parents[3]

    for name in ("my chéckout", "another"):
        (tmp_path / name).mkdir()
    staying = [
        environment("a" * 12, tmp_path / "my chéckout", 1),
        environment("b" * 12, tmp_path / "another", 5),
        put(f"bridges/2026.2.1-{KEY}", 1),
        put(f"bridges/2025.3.3-{KEY}", 5),
        put(f"stacks/2024.2.1-{KEY}", 1),  # with numba-dpex and without
        put(f"stacks/2024.2.1-{OTHER_KEY}", 29),
        put("runs/20200101T000000Z-999999999", 99),
        put("added/mine", 99),
        put("stacks/my-notes", 99),
        put(f"photos/holiday-{KEY}", 99),
    ]
    going = [
        environment("c" * 12, tmp_path / "my chéckout", 2),
        environment("d" * 12, tmp_path / "deleted", 0),
        put(f"bridges/2026.2.1-{OTHER_KEY}", 2),
        put(f"loaders/1.29.0-{KEY}", 31),
        put(f"remote/inputs/suite-{KEY}", 31),
        put(f"stacks/.2025.3.3-{KEY}.partial-x"),
    ]
    planned = command("prune", "--dry-run").stdout
    assert all(folder.exists() for folder in going)
    assert f"{tmp_path / 'deleted'} is gone" in planned

    assert command("prune").stdout == planned.replace("Would remove", "Removed")
    assert [folder for folder in staying + going if folder.exists()] == staying
    assert command("prune", "--unused-for=0").exit_code == 0
    assert [folder for folder in staying if folder.exists()] == staying[-4:]
    assert list(root.glob("*/**/.*")) == []


def test_using_an_entry_makes_it_young_again(put):
    entry = put(f"loaders/1.29.0-{cache.digest([])}", days=99)
    user("loaders/1.29.0").communicate("\n")
    command("prune")
    assert entry.exists()


@pytest.mark.parametrize("stage", ["made", "slowly"])
def test_nothing_is_taken_from_a_running_job(root, stage):
    with user("loaders/1.29.0", stage) as job:
        assert "it is in use" in command("prune", "--unused-for=0").stdout
        refused = command("remove", "loader-1.29.0" if stage == "made" else "interrupted")
        assert (refused.exit_code, "a running process uses" in refused.stderr) == (0, True)
        assert job.communicate("\n\n")[0].endswith("content\n")
    assert "Removed loader-1.29.0" in command("remove", "loader-1.29.0").stdout
    assert list(root.glob("loaders/*")) == []


def test_a_process_that_takes_no_lock_keeps_what_its_variables_name(put):
    """Such as the cases of an earlier zelit."""
    used, idle = (put(f"loaders/1.29.0-{key}", days=99) for key in (KEY, OTHER_KEY))
    variables = {"LD_LIBRARY_PATH": f"/nowhere:{used}/lib"}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=variables):
        command("prune")
    assert (used.exists(), idle.exists()) == (True, False)


def test_a_job_that_starts_during_a_removal_waits_and_makes_the_entry_again(put):
    entry = put(f"loaders/1.29.0-{cache.digest([])}")
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with usage.claim(entry) as is_free:
        assert is_free
        job = subprocess.Popen([sys.executable, "-c", USER, "loaders/1.29.0"], text=True, **pipes)
        while f" {job.pid} " not in Path("/proc/locks").read_text() and job.poll() is None:
            time.sleep(0.02)
        (entry / "file").unlink()
        entry.rmdir()
    assert job.stdout.readline() == "using\n"
    assert usage.is_in_use(entry)
    assert job.communicate("\n")[0] == "content\n"


def test_a_run_that_is_going_and_files_that_are_not_ours_stay(put):
    going, ended = (put(f"runs/20260101T000000Z-{pid}") for pid in (os.getpid(), 999999999))
    assert "Removed part of saved-results" in command("remove", "saved-results").stdout
    assert (going.exists(), ended.exists()) == (True, False)


def test_a_script_may_remove_all_that_is_listed_as_it_could_in_the_first_release(put):
    loader, notes = put(f"loaders/1.29.0-{KEY}"), put("my-notes/draft")
    listed = json.loads(command("list", "--json").stdout)
    done = command("remove", *(item["name"] for item in listed if item["size"]))
    assert (done.exit_code, loader.exists(), notes.exists()) == (0, False, True)
    assert "other-files were not removed" in done.stderr
