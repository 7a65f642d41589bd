"""`--on podman://IMAGE` against the real podman, with images made from this machine's files."""

import json
import os
import re
import shutil
import signal
import stat
import subprocess
import sysconfig
import tarfile
import time
from pathlib import Path

import pytest

from zelit.devices import host, refdev
from zelit.remote.engine import Engine
from zelit.resources import SUITES

servers = pytest.mark.servers

CASES = "buffer-ownership/used/transfer-(shared|host).py"
ONE_CASE = ["buffer-ownership/used/transfer-shared.py", "--adapter", "v1"]
BARE, FULL = "localhost/bare:1", "localhost/full:1"
DRIVER = "/usr/lib/x86_64-linux-gnu/libze_intel_gpu.so.1"
GLIBC = ("libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1")
RUNTIME = ("libsycl.so", "libsycl.so.?", "libur_loader.so.0", "libur_adapter_level_zero*.so.0")


class Podman:
    """Configured as a user would, with all that it stores under `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        }
        (folder / "storage.conf").write_text(
            f'[storage]\ndriver = "vfs"\ngraphroot = "{folder}/root"\nrunroot = "{folder}/run"\n'
        )
        (folder / "containers.conf").write_text(
            '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n'
            f'[network]\nnetwork_config_dir = "{folder}/networks"\n'
            '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\n'
            f'tmp_dir = "{folder}/tmp"\n'
        )

    def __call__(self, *words):
        done = subprocess.run(
            ["podman", *map(str, words)], env=os.environ | self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    def add_image(self, name, files, *settings):
        """glibc and sh, and `files` by their place in the image. There is no compiler."""
        sh = shutil.which("sh")
        linked = re.findall(r"/\S+", subprocess.check_output(["ldd", sh], text=True))
        libraries = Path(next(path for path in linked if "libc.so" in path)).parent
        base = {str(path): path for path in (*linked, *(libraries / each for each in GLIBC))}
        archive = self.folder / "image.tar"
        with tarfile.open(archive, "w", dereference=True) as tar:
            for place, file in (base | {"/bin/sh": sh} | files).items():
                tar.add(file, place, recursive=False)
        self("import", *(f"--change={each}" for each in settings), archive, name)


@pytest.fixture(scope="module")
def podman(tmp_path_factory, environment):
    for program in ("podman", "runc"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed (`apt install podman runc`)")
    engine = Podman(tmp_path_factory.mktemp("pod"))
    engine.add_image(BARE, {}, "USER=1234", 'ENTRYPOINT=["/no/such/server"]')

    # As pip leaves a runtime in a PyTorch image. The reference device stands in for the driver.
    lib = environment().stack.libraries[0]
    found = [file for pattern in RUNTIME for file in lib.glob(pattern)]
    found += lib.glob("python*/site-packages/intel_sycl_rt-*")
    files = {f"/opt/app/{file.relative_to(lib.parent)}": file for file in found}
    engine.add_image(FULL, files | {DRIVER: refdev.build()}, "ENV=PATH=/opt/app/bin:/bin")
    yield engine
    engine("rm", "--all", "--force", "--time=0")
    shutil.rmtree(engine.folder)


@pytest.fixture
def run_in(podman, run_cases):
    def run(image, *arguments):
        done = run_cases(*arguments, "--on", f"podman://{image}", env=podman.env)
        assert podman("ps", "--all", "--quiet") == []
        return done

    return run


def verdicts(done):
    return {(t["id"], t["adapter"]): (t["status"], t["signature"]) for t in done.tests}


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


@servers
def test_the_verdicts_are_those_of_a_local_run(run_in, run_cases, podman):
    done = run_in(BARE, "--filter", CASES)
    assert done.returncode == 0, done.stderr
    assert verdicts(done) == verdicts(run_cases("--filter", CASES))
    assert set(done.statuses) == {"pass", "xfail"}
    assert all((done.folder / test["trace"]).stat().st_size for test in done.tests)

    facts = done.record["target"]["facts"]
    assert facts["host"]["kernel"] == host.describe()["kernel"]
    assert facts["host"].keys() >= {"driver", "gpus"}
    assert facts["images"][BARE]["driver"] is None
    assert [facts["images"][BARE]["id"]] == podman("image", "inspect", "--format={{.Id}}", BARE)


@servers
def test_a_planted_fault_is_caught_on_the_runtime_of_the_image(run_in):
    done = run_in(FULL, *ONE_CASE, "--stack", "image", "--fault", "transfer-leaks")
    assert (done.returncode, done.statuses) == (1, ["fail"]), done.stderr
    assert "leak of memory" in done.tests[0]["signature"]
    loaded = done.record["stack"]["adapters"]["v1"]["libraries"]
    runtime = [path for path in loaded if re.search("libsycl|libur_", path)]
    assert {Path(path).parent for path in runtime} == {Path("/opt/app/lib")}
    assert done.record["target"]["facts"]["images"][FULL]["driver"] == DRIVER


@servers
def test_each_image_can_run_the_whole_selection(run_in):
    done = run_in(BARE, *ONE_CASE, "--on", f"podman://{FULL}", "--each-node")
    assert done.returncode == 0, done.stderr
    shards = {shard["node"]: shard["status"] for shard in done.record["shards"]}
    assert shards == {BARE: "complete", FULL: "complete"}


@servers
def test_on_hardware_the_loader_takes_the_driver_of_the_image(podman, zelit):
    """A bundle for hardware has no reference device, so the one found can only be the image's."""
    options = ["--device=hardware", "--loader=1.33.1"]
    done = zelit("probe", f"--on=podman://{FULL}", *options, env=podman.env)
    assert done.returncode == 2
    assert f"{FULL} has driver {DRIVER}" in done.stderr
    assert "the loader found the reference device" in done.stderr


@servers
def test_the_probe_runs_there(podman, zelit):
    done = zelit("probe", f"--on=podman://{BARE}", "--device=reference", "--json", env=podman.env)
    assert done.returncode == 0, done.stderr
    probe = json.loads(done.stdout)
    assert probe["host"]["container"]
    assert {arm["status"] for arm in probe["arms"]} == {"pass"}


@servers
@pytest.mark.parametrize("victim", ["container", "zelit", "ctrl-c"])
def test_a_kill_half_way_loses_nothing_and_leaves_nothing(podman, zelit, tmp_path, victim):
    run = tmp_path / "run"
    command = [Path(sysconfig.get_path("scripts")) / "zelit", "run", f"--on=podman://{BARE}"]
    command += ["--filter=ownership/used/transfer", "--device=reference", "-j1", "-o", run, SUITES]
    with subprocess.Popen(
        command, env=os.environ | podman.env, stdout=subprocess.PIPE, text=True
    ) as process:
        first = process.stdout.readline()
        if victim == "container":
            podman("kill", *podman("ps", "--quiet"))
        else:
            process.send_signal(signal.SIGKILL if victim == "zelit" else signal.SIGINT)
        process.communicate()
    assert process.returncode == {"container": 2, "zelit": -9, "ctrl-c": 130}[victim]
    wait_for(lambda: not podman("ps", "--all", "--quiet"))
    cut = json.loads((run / "run.json").read_text())
    kept = [test for test in cut["tests"] if test["status"] != "error"]
    assert not cut["complete"]
    assert any(f"{test['id']}@{test['adapter']}" in first for test in kept)
    if victim != "container":
        return

    assert "error" in {test["status"] for test in cut["tests"]}
    done = zelit("run", "--resume", run, env=podman.env)
    assert done.returncode == 0, done.stderr
    whole = json.loads((run / "run.json").read_text())
    assert whole["complete"]
    assert len(whole["tests"]) == len(cut["tests"])
    assert all(test in whole["tests"] for test in kept)


@servers
@pytest.mark.parametrize(
    ("image", "option", "cause"),
    [
        ("localhost/absent:1", "--device=reference", "can't find the image localhost/absent:1"),
        (BARE, "--device=hardware", "holds no Level Zero driver"),
        (BARE, "--stack=image", "holds no SYCL runtime"),
        (FULL, "--stack=image:/opt/$(other) one", "no lib/libsycl.so in /opt/$(other) one"),
    ],
)
def test_what_the_image_lacks_is_named(podman, zelit, image, option, cause):
    done = zelit("run", f"--on=podman://{image}", option, env=podman.env)
    assert done.returncode == 2
    assert cause in done.stderr


@servers
def test_a_container_gets_the_render_nodes_and_their_group(podman, tmp_path, monkeypatch):
    null = Path("/dev/null").stat().st_rdev
    try:
        os.mknod(tmp_path / "renderD128", stat.S_IFCHR, null)
    except PermissionError:
        pytest.skip("only root can make a device file")
    os.chown(tmp_path / "renderD128", 0, 4321)
    (tmp_path / "renderD128").chmod(0o660)
    writes = ["--entrypoint=/bin/sh", BARE, "-c", 'echo > "$0" && echo opened']
    for name, value in podman.env.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "docker").symlink_to(shutil.which("podman"))  # as podman-docker installs it
    gpus = Engine(str(tmp_path / "docker")).gpu_options(tmp_path)
    assert gpus[-1] == "--group-add=4321"
    options = ["--rm", "--pull=never", "--network=none", *gpus]
    assert podman("run", *options, *writes, tmp_path / "renderD128") == ["opened"]


@pytest.mark.parametrize("address", ["podman://--privileged", "docker://a b", "podman://$(id)"])
def test_an_image_name_is_never_an_option_or_a_command(zelit, address):
    done = zelit("run", "--on", address)
    assert done.returncode == 2
    assert "not the name of an image" in done.stderr


def test_a_missing_engine_is_named(zelit, tmp_path):
    for needed_by_our_script in ("dirname", "realpath"):
        (tmp_path / needed_by_our_script).symlink_to(shutil.which(needed_by_our_script))
    done = zelit("probe", "--on=docker://ubuntu", env={"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert "needs the program docker" in done.stderr
