"""A full disk, a lack of memory and Python's own variables; and --repeat."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from zelit.cli import ending
from zelit.resources import SUITES

ZELIT = Path(sys.executable).with_name("zelit")
KEEP = SUITES / "buffer-ownership/used/keep-device.py"


def test_a_full_disk_stops_the_run_in_plain_words(environment, tmp_path):
    """The disk is a mount point, too."""
    environment()
    mount = 'mount -t tmpfs -o size=64k none "$0" && exec "$@"'
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    if subprocess.run([*in_namespace, "true"], capture_output=True).returncode:
        pytest.skip("can't mount a small disk here")
    run = [ZELIT, "run", KEEP.parent, "-j1", "--device=reference", "--adapter=v1", "-o", tmp_path]
    done = subprocess.run([*in_namespace, *run], capture_output=True, text=True)
    assert done.returncode == 2 and "No space left on device" in done.stderr
    assert "Traceback" not in done.stdout + done.stderr and done.stdout.count("ERROR: ") == 1


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_a_lack_of_memory_is_no_bug(error, capsys):
    with pytest.raises(SystemExit) as ended, ending.tidily():
        raise error
    said = capsys.readouterr().err
    assert ended.value.code == 2 and said.startswith("zelit: error: out of memory")


@pytest.mark.parametrize("command", [["zelit", "run", "--"], ["lit", "--param="]])
def test_pythons_inspect_mode_leaves_a_green_run_green(environment, command):
    program, *words, option = command
    selecting = [f"{option}device=reference", f"{option}adapter=v1"]
    done = subprocess.run(
        [ZELIT.with_name(program), *words, *selecting, KEEP],
        env=os.environ | {"PYTHONINSPECT": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr


def test_repeat_counts_the_failures_and_keeps_the_trace_of_one(run_cases, own_suite):
    second_time = (
        "    import os\n"
        "    with open(__file__ + '.runs', 'a') as runs:\n"
        "        if runs.write('x') and runs.flush() is None and runs.tell() == 2:\n"
        "            os.abort()\n"
    )
    release = "    buffer.release()"
    (own_suite / "race.py").write_text(KEEP.read_text().replace(release, second_time + release, 1))
    (own_suite / "steady.py").write_text(KEEP.read_text())
    done = run_cases(own_suite, "--adapter", "v1", "--repeat", "3")
    assert (done.returncode, done.statuses) == (1, ["crash", "pass"])
    assert [test["repeats"] for test in done.tests] == [{"pass": 2, "crash": 1}, {"pass": 3}]
    assert "race.py@v1 failed in 1 of 3 runs (1 crash, 2 pass)" in done.stderr
    assert b"zelit-crash" in (done.folder / done.tests[0]["trace"]).read_bytes()
    assert len([*(done.folder / "traces").iterdir()]) == 2
