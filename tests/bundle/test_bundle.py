"""A real bundle, unpacked where it has as little as this machine can leave it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path

import pytest

from zelit import bundle
from zelit.remote import store
from zelit.stacks import catalogue
from zelit.stacks.selection import Selection

pytestmark = pytest.mark.bundle

CASES = "buffer-ownership/used/transfer-(shared|host).py|raw/pooling-off-shared-other-device"
NOBODY = 65534


@pytest.fixture(scope="module")
def place():
    """Not under pytest's own folder, which is closed to other users."""
    folder = Path(tempfile.mkdtemp(prefix="zelit-test-"))
    folder.chmod(0o755)
    yield folder
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def made(zelit, place):
    done = zelit("bundle", "-o", place / "kit.tar")
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def kit(made, place):
    subprocess.run(["tar", "-xf", "kit.tar"], cwd=place, check=True)
    (place / "kit.tar").unlink()
    folder = (place / "kit").rename(place / "someone's kit")
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def scratch(place):
    (place / "scratch").mkdir()
    (place / "scratch").chmod(0o777)
    return place / "scratch"


@pytest.fixture(scope="module")
def bundled(kit, place, scratch):
    """bundled(*arguments): the bundle's zelit with no compiler or home, nor root or network if we
    can give those up."""
    (place / "bin").mkdir()
    for program in ("env", "readlink"):
        (place / "bin" / program).symlink_to(shutil.which(program))
    confined = []
    if os.geteuid() == 0:
        if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode == 0:
            confined += [shutil.which("unshare"), "--net"]
        confined += [shutil.which("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}"]
        confined += ["--clear-groups"]

    def run(*arguments, zelit=kit / "zelit", **variables):
        bare = {"PATH": place / "bin", "HOME": kit, "TMPDIR": scratch, "PYTHONHOME": "/nowhere"}
        return subprocess.run(
            [*confined, zelit, *arguments],
            env=bare | variables,
            cwd=scratch,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run


def verdicts(record):
    return {(t["id"], t["adapter"]): (t["status"], t["signature"]) for t in record["tests"]}


def test_it_gives_the_verdicts_of_a_local_run(bundled, kit, scratch, run_cases):
    done = bundled("run", "--device=reference", "--filter", CASES, "-o", "same")
    assert done.returncode == 0, done.stderr
    record = json.loads((scratch / "same/run.json").read_text())
    local = run_cases("--filter", CASES).record
    assert verdicts(record) == verdicts(local)
    assert {status for status, _ in verdicts(record).values()} == {"pass", "xfail"}
    for field in ("release", "dpctl", "loader", "digests"):
        assert record["stack"][field] == local["stack"][field]
    for library in record["stack"]["adapters"]["v2"]["libraries"]:
        assert library.startswith((str(kit), str(scratch)))


def test_it_catches_a_planted_fault(bundled):
    options = ["--device=reference", "--adapter=v1", "--fault=transfer-leaks"]
    done = bundled("run", "--filter", "ownership/used/transfer-shared.py", *options)
    assert done.returncode == 1
    assert "leak of memory" in done.stdout


def test_it_runs_the_probe(bundled):
    done = bundled("probe", "--device=reference", "--json")
    assert done.returncode == 0, done.stderr
    assert {arm["status"] for arm in json.loads(done.stdout)["arms"]} == {"pass"}


def test_it_lends_dpctl_and_the_bridge_to_a_runtime_of_the_host(bundled, kit, scratch):
    (scratch / "own/lib").mkdir(parents=True)
    for pattern in ("libsycl.so*", "libur_*.so.0"):
        for library in kit.glob(f"stacks-*/runtime/{pattern}"):
            shutil.copy(library, scratch / "own/lib")
    added = bundled("stacks", "add", "own", "--prefix=own", f"--release={Selection.stack}")
    assert added.returncode == 0, added.stderr
    options = ["--stack=own", "--device=reference", "--adapter=v1", "-o", "lent"]
    done = bundled("run", "--filter", "ownership/used/transfer-shared.py", *options)
    assert done.returncode == 0, done.stderr
    assert f"{scratch}/own/lib/libsycl.so" in (scratch / "lent/run.json").read_text()


@pytest.mark.emulated
def test_one_for_the_emulated_card_brings_intels_driver_and_asks_for_no_newer_glibc(
    bundled, kit, place, scratch
):
    parts = bundle.parts([Selection(device="emulated")])
    manifest = tomllib.loads((kit / "manifest.toml").read_text())
    assert bundle.manifest(parts).glibc == manifest["glibc"]
    store.fill(place / "emulated", parts)
    options = ["--device=emulated", "--adapter=v2", "--filter=ownership/used/transfer-shared.py"]
    done = bundled("run", *options, "-o", "card", zelit=place / "emulated" / bundle.launcher(parts))
    assert done.returncode == 0, done.stderr
    record = json.loads((scratch / "card/run.json").read_text())
    assert [test["status"] for test in record["tests"]] == ["pass"]
    assert any("libze_intel_gpu" in name for name in record["stack"]["digests"])


@pytest.mark.dpex
def test_its_first_stack_is_its_default_and_brings_numba_dpex(tmp_path, run_cases):
    parts = bundle.parts([Selection(stack=catalogue.NUMBA_DPEX_RELEASE), Selection()])
    store.fill(tmp_path / "kit", parts)
    case = "numba-dpex/one-context/command-queue-device"
    command = [tmp_path / "kit" / bundle.launcher(parts), "run", "--device=reference"]
    subprocess.run([*command, "--filter", case, "-o", tmp_path / "run"], check=False)
    shutil.rmtree(tmp_path / "kit")
    record = json.loads((tmp_path / "run/run.json").read_text())
    local = run_cases("--filter", case, "--stack", catalogue.NUMBA_DPEX_RELEASE)
    assert local.returncode == 0
    assert verdicts(record) == verdicts(local.record)


def test_every_file_has_its_checksum(kit):
    assert subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=kit).returncode == 0
    listed = {line[66:] for line in (kit / "SHA256SUMS").read_text().splitlines()}
    files = [path for path in kit.rglob("*") if path.is_file() and not path.is_symlink()]
    assert {str(path.relative_to(kit)) for path in files} == listed | {"SHA256SUMS"}


def test_no_link_leads_out_of_it(kit):
    links = [path for path in kit.rglob("*") if path.is_symlink()]
    assert links
    assert [link for link in links if not link.resolve(strict=True).is_relative_to(kit)] == []


def test_it_states_its_glibc_and_refuses_an_older_host(made, bundled, kit, place):
    manifest = tomllib.loads((kit / "manifest.toml").read_text())
    assert manifest["format"] == 1
    assert f"glibc {manifest['glibc']} or newer" in made.stdout
    getconf = place / "older/getconf"
    getconf.parent.mkdir()
    getconf.write_text('#!/bin/sh\necho "glibc $HOST_GLIBC"\n')
    getconf.chmod(0o755)
    path = f"{getconf.parent}:{place / 'bin'}"
    assert bundled("--version", PATH=path, HOST_GLIBC=manifest["glibc"]).returncode == 0
    done = bundled("--version", PATH=path, HOST_GLIBC="2.9")
    assert done.returncode == 2
    assert f"needs glibc {manifest['glibc']} or newer, and this host has glibc 2.9" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "--stack=2025.3.3"], "no stack 2025.3.3; it has .*zelit bundle --stack 2025.3.3"),
        (["run", "--loader=1.29.0"], "no loader 1.29.0; it has .*zelit bundle --loader 1.29.0"),
        (["run", "--device=emulated"], "this bundle has no .*zelit bundle --device emulated"),
        (["stacks", "remove", "reference"], "can't be removed"),
    ],
)
def test_it_says_what_it_lacks(bundled, arguments, cause):
    done = bundled(*arguments)
    assert done.returncode == 2
    assert re.search(cause, done.stderr)
