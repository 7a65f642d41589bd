"""First runs: what goes wrong in one gives one clear message, and the next recovers."""

import json
import os
import shutil
import signal
import socket
import subprocess

import pytest

from zelit.resources import ROOT

CASE = ROOT / "suites/buffer-ownership/used/keep-shared.py"
LIT = [ROOT / "tools/run", "lit", "--param=device=reference", CASE]


@pytest.fixture
def offline():
    """Variables that send every download to a port of this machine's that refuses it."""
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        names = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
        yield dict.fromkeys(names, proxy) | {"NO_PROXY": "", "no_proxy": "", "UV_HTTP_RETRIES": "0"}


def error_of(done):
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    [error] = [line for line in done.stderr.splitlines() if "error:" in line]
    return error


def start(variables):
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(LIT, env=os.environ | variables, text=True, process_group=0, **pipes)


def test_a_missing_compiler_is_named_before_any_download(zelit, tmp_path):
    variables = {"ZELIT_CACHE": str(tmp_path / "cache"), "CXX": "no-such-g++"}
    done = zelit("run", CASE, "-o", tmp_path / "run", env=variables)
    assert "the C++ compiler no-such-g++ is missing" in error_of(done)
    assert "installing" not in done.stderr
    record = json.loads((tmp_path / "run/run.json").read_text())
    assert not record["complete"] and "compiler" in record["reason"]


def test_no_network_on_first_use_is_named(zelit, tmp_path, offline):
    done = zelit("run", CASE, env=offline | {"ZELIT_CACHE": str(tmp_path)})
    assert "needs the network" in error_of(done)


def test_no_network_for_the_loader_is_named(zelit, environment, offline):
    environment()
    done = zelit("stacks", "install", "--loader", "1.22.99", env=offline)
    assert "needs the network" in error_of(done)


def test_a_second_run_needs_no_network(environment, offline):
    environment()
    with start(offline) as run:
        output, messages = run.communicate()
    assert run.returncode == 0 and "Passed: 2" in output, messages


@pytest.mark.setup
def test_a_killed_first_run_and_then_two_at_once(tmp_path, offline):
    variables = {"ZELIT_CACHE": str(tmp_path / "a cache"), "TMPDIR": str(tmp_path)}
    done = subprocess.run(LIT, env=os.environ | variables | offline, capture_output=True, text=True)
    assert "needs the network" in error_of(done)

    with start(variables) as killed:
        assert any("installing SYCL runtime" in line for line in killed.stderr)
        os.killpg(killed.pid, signal.SIGKILL)

    with start(variables) as first, start(variables) as second:
        outputs = ["".join(run.communicate()) for run in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), outputs
    assert all("Passed: 2" in output for output in outputs)
    assert "".join(outputs).count("installing SYCL runtime") == 1
    assert "waiting for another zelit" in "".join(outputs)
    assert not list(tmp_path.glob("*/*/*.partial-*"))


@pytest.mark.setup
def test_a_checkout_under_a_non_ascii_path_starts_in_any_locale_and_is_pruned_when_gone(
    zelit, tmp_path
):
    checkout = tmp_path / "Jürgen's 检出"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "tests", "__pycache__"))
    variables = {"ZELIT_CACHE": str(tmp_path / "cäche")}
    for locale in ("C", "C.UTF-8"):
        command = [checkout / "tools/run", "zelit", "stacks", "prune", "--unused-for=0"]
        env = os.environ | variables | {"LC_ALL": locale}
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "it is in use" in done.stdout
    shutil.rmtree(checkout)
    assert f"{checkout} is gone" in zelit("stacks", "prune", env=variables).stdout
    assert list(tmp_path.glob("cäche/project/*")) == []


@pytest.mark.setup
def test_a_disk_that_fills_is_named(tmp_path):
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=60m tmpfs "$ZELIT_CACHE"'
    variables = os.environ | {"ZELIT_CACHE": str(tmp_path)}
    if subprocess.run([*in_namespace, mount], env=variables, capture_output=True).returncode:
        pytest.skip("this user can't mount a small disk")
    command = [*in_namespace, f'{mount} && exec zelit run "$0"', CASE]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert "is full" in error_of(done)


@pytest.mark.setup
def test_a_set_up_for_hardware_has_no_reference_device(zelit, tmp_path):
    variables = {"ZELIT_CACHE": str(tmp_path)}

    def sizes():
        listed = json.loads(zelit("stacks", "list", "--json", env=variables).stdout)
        return {item["name"]: item["size"] for item in listed if item["size"]}

    done = zelit("stacks", "install", "2025.0.5", "--device", "hardware", env=variables)
    assert done.returncode == 0, done.stderr
    assert list(sizes()) == ["2025.0.5", "loader-1.33.1"]
    assert not list(tmp_path.rglob("libintelocl*"))

    assert zelit("stacks", "remove", *sizes(), env=variables).returncode == 0
    assert sizes() == {}
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) < 10_000
