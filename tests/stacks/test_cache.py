import subprocess
import sys

import pytest

from zelit.errors import ZelitError
from zelit.install import cache, programs

# Makes an entry, and waits half-way for a line of input.
MAKER = """
from zelit.install import cache

def make(folder):
    (folder / "first").touch()
    print("half-way", flush=True)
    input()
    (folder / "second").touch()

print(sorted(path.name for path in cache.ensure("things/a", ["key"], make, None).iterdir()))
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ZELIT_CACHE", str(tmp_path))


def maker():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", MAKER], text=True, **pipes)


def test_a_second_run_waits_for_the_first_and_uses_its_entry():
    first = maker()
    assert first.stdout.readline() == "half-way\n"
    second = maker()
    assert "waiting for another zelit" in second.stderr.readline()
    assert first.communicate("\n")[0] == second.communicate()[0] == "['first', 'second']\n"


def test_a_killed_set_up_leaves_no_entry_and_the_next_recovers(tmp_path):
    with maker() as killed:
        killed.stdout.readline()
        killed.kill()
    assert cache.entries("things/*") == []
    output, messages = maker().communicate("\n")
    assert output.endswith("['first', 'second']\n") and messages.count("was interrupted") == 1
    assert not list(tmp_path.glob("things/*partial*"))


def write_ourselves(folder):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        full.write("x")


def have_a_program_write(folder):
    programs.run(["env", "LC_ALL=C", "cp", sys.executable, "/dev/full"], "copy", scratch=folder)


@pytest.mark.parametrize("make", [write_ourselves, have_a_program_write])
def test_a_full_disk_is_named_and_leaves_nothing(tmp_path, make):
    with pytest.raises(ZelitError, match=r"the disk that holds the cache .* is full"):
        cache.ensure("things/a", [], make, None)
    assert [path for path in tmp_path.glob("things/*") if path.is_dir()] == []


def test_the_key_is_the_content():
    def entry(*key):
        return cache.ensure("things/a", key, lambda folder: None, None)

    assert entry("ab", "c") == entry("ab", "c") != entry("a", "bc")


def test_a_cache_that_no_search_path_can_name_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("ZELIT_CACHE", str(tmp_path / "a:b"))
    with pytest.raises(ZelitError, match="Set ZELIT_CACHE"):
        cache.root()
