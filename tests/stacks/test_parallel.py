import subprocess
import sys
import threading

import pytest

from zelit.install import cache, parallel


def test_an_error_waits_for_the_other_steps_and_ctrl_c_does_not():
    release = threading.Event()
    with pytest.raises(KeyboardInterrupt), parallel.Steps() as steps:
        held = steps.start(release.wait, 60)
        raise KeyboardInterrupt
    assert not held.done()

    with pytest.raises(ValueError, match="ours"), parallel.Steps() as steps:
        late, failed = steps.start(release.wait, 60), steps.start(int, "its own")
        threading.Timer(0.1, release.set).start()
        raise ValueError("ours")
    assert late.done() and "its own" in str(failed.exception())


def test_two_steps_make_an_entry_once_and_blame_no_other_zelit(tmp_path, capsys):
    made = []

    def make(folder):
        made.append(folder)
        threading.Event().wait(0.2)  # for the other step to come to the lock

    with parallel.Steps() as steps:
        both = [steps.start(cache.ensure_at, tmp_path / "entry", make, "making") for _ in "12"]
    assert [each.result() for each in both] == [tmp_path / "entry"] * 2 and len(made) == 1
    assert "another zelit" not in capsys.readouterr().err


def test_a_step_never_sees_sysconfig_half_filled():
    source = """
import sysconfig, time
from zelit.install.parallel import Steps

fill = sysconfig._init_posix
sysconfig._init_posix = lambda variables: (time.sleep(0.2), fill(variables))
sysconfig._CONFIG_VARS, sysconfig._CONFIG_VARS_INITIALIZED = None, False
with Steps() as steps:
    answers = [steps.start(sysconfig.get_config_var, "EXE") for _ in range(2)]
print([answer.result() for answer in answers])
"""
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert done.stdout == "['', '']\n", done.stderr
