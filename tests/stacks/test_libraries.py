"""--library, with copies of the stack's own libraries as the user's builds."""

import json
import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pytest

from zelit.devices import refdev
from zelit.errors import ZelitError
from zelit.resources import SUITES
from zelit.stacks import libraries
from zelit.stacks.environment import provision
from zelit.stacks.observation import observe
from zelit.stacks.selection import Selection

CASE = SUITES / "accounting/raw/pooling-off-shared-other-device.py"
V1 = "libur_adapter_level_zero.so.0"
# A build with these no longer finds the variables that turn pooling off.
ALWAYS_POOLS = {
    name: name.lower()
    for name in ("SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR", "UR_L0_DISABLE_USM_ALLOCATOR")
}


@pytest.fixture
def build(environment, tmp_path):
    """build(name, strings={}, called=name): a copy of the stack's library, with strings changed."""

    def patched(name, strings=None, called=None):
        content = (environment().stack.libraries[0] / name).read_bytes()
        for old, new in (strings or {}).items():
            assert f"\0{old}\0".encode() in content
            padded = new.ljust(len(old), "\0")
            content = content.replace(f"\0{old}\0".encode(), f"\0{padded}\0".encode(), 1)
        file = tmp_path / "my builds" / (called or name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content + file.name.encode())
        return file

    return patched


def selected(*files, **options):
    return provision(Selection(device="reference", library=libraries.join(files), **options))


def test_several_libraries_are_replaced_whatever_they_are_called_and_no_other(environment, build):
    home = environment().stack.libraries[0]
    sycl = build(next(home.glob("libsycl.so.?")).name)
    umf = build(next(home.glob("libumf.so.?")).name, called="umf-new.so")
    mapped = {
        libraries.plain_name(Path(path).name): Path(path)
        for path in observe(selected(sycl, umf, adapter="v1")).libraries
    }
    assert mapped["libsycl.so"] == sycl
    assert mapped["libumf.so"].read_bytes() == umf.read_bytes()
    assert mapped["libur_adapter_level_zero.so"].parent == home


def test_a_library_that_was_not_loaded_is_refused(environment, build, monkeypatch):
    home = environment().stack.libraries[0]
    stock = next(home.glob("libumf.so.?"))
    own = selected(build(stock.name), adapter="v1")
    with pytest.raises(ZelitError, match=r"never loaded libumf\.so"):
        libraries.check_loaded(own.stack, "v1", [])
    monkeypatch.setenv("LD_PRELOAD", str(stock))
    with pytest.raises(ZelitError, match=f"was asked for, but {re.escape(str(stock))} was loaded"):
        observe(own)


def test_a_library_that_cannot_be_loaded_says_why(build):
    with pytest.raises(ZelitError, match=r"can't be loaded .*undefined symbol: umfPoolGone"):
        selected(build(V1, {"umfPoolFree": "umfPoolGone"}))


def test_what_is_no_library_of_the_stack_is_refused(environment, build, tmp_path):
    adapter = build(V1)
    (text := tmp_path / "libsycl.so").write_text("INPUT(libsycl.so.9)")
    (cut := tmp_path / "cut.so").write_bytes(adapter.read_bytes()[:2000])
    umf = next(environment().stack.libraries[0].glob("libumf.so.?")).name
    for files, said in (
        ([tmp_path / "absent.so"], "no such file"),
        ([tmp_path], "not its folder"),
        ([text], "no whole shared library"),
        ([cut], "no whole shared library"),
        ([refdev.build()], "For a driver, use --driver"),
        ([adapter, build(V1, called="other.so")], "two builds of"),
        ([build(umf, {umf: "libumf.so.7"})], f"is libumf.so.7, but stack .* has {umf}"),
        ([tmp_path / "a:b.so"], "no path may hold one"),
    ):
        with pytest.raises(ZelitError, match=said):
            selected(*files)


def test_a_shadowed_library_is_warned_of(environment, build, monkeypatch, capsys):
    stack, adapter = environment().stack, build(V1)
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{stack.libraries[0]}:/absent:{adapter.parent}")
    selected(adapter)
    assert "warning" not in capsys.readouterr().err
    selected()
    [warning] = capsys.readouterr().err.splitlines()
    assert "is not tested" in warning and warning.endswith(f"--library {adapter}")


def test_the_first_programs_crash_leaves_its_log_and_a_command_that_repeats_it(build, run_cases):
    adapter = build(V1, {"umfPoolCreate": "umfPoolFree"})
    done = run_cases(CASE, "--adapter", "v1", "--library", adapter)
    assert done.returncode == 2 and "a first small program crashed: " in done.stderr
    log = Path(re.search(r"Its log is (.*), which", done.stderr)[1])
    assert log.parent == done.folder and "zeDeviceGet" in log.read_text()
    _, *words = shlex.split(re.search(r"To run it again: (.*)", done.stderr)[1])
    again = subprocess.run([f"{sysconfig.get_path('scripts')}/zelit", *words], capture_output=True)
    assert again.returncode < 0 and b"zeDeviceGet" in again.stderr


def test_a_build_of_the_adapter_that_is_not_used_is_refused(build, run_cases):
    done = run_cases(CASE, "--adapter", "v2", "--library", build(V1))
    assert done.returncode == 2 and "Add --adapter v1" in done.stderr


def test_bisect_names_the_build_and_diff_the_library(build, zelit, tmp_path):
    for number in (1, 2, 10):
        last = build(V1, ALWAYS_POOLS if number > 1 else {}, called=f"{number}/{V1}")
    done = zelit(
        *("bisect", CASE, "--axis", "library", "--good", f"1/{V1}", "--bad", f"10/{V1}"),
        *("--device", "reference", "--adapter", "v1", "--repeat", "1", "-o", tmp_path / "runs"),
        cwd=last.parents[1],
    )
    assert done.stdout.splitlines()[-1] == f"first bad: 2/{V1}", done.stderr

    lit = [f"{sysconfig.get_path('scripts')}/lit", CASE, "-Ddevice=reference", "-Dadapter=v1"]
    for name, params in (("stock", []), ("own", [f"-Dlibrary={os.path.relpath(last)}"])):
        subprocess.run([*lit, f"-Drun={tmp_path / name}", *params], capture_output=True)
    record = json.loads((tmp_path / "own/run.json").read_text())
    assert Path(record["selection"]["library"]).is_absolute()
    assert Path(record["stack"]["replaced"]["libur_adapter_level_zero.so"]).samefile(last)
    answer = json.loads(zelit("diff", tmp_path / "stock", tmp_path / "own", "--json").stdout)
    [(name, (before, after))] = answer["changed_components"].items()
    assert name == "libur_adapter_level_zero.so" and answer["regressions"]
    assert before.startswith("the stack's own (build ") and f"10/{V1} (build " in after
