"""How each kind of container engine is given the GPUs.

The engine is a stub, whose `info` is written from the engines' documentation and not captured.
"""

import json
import os

import pytest

from zelit.errors import ZelitError
from zelit.remote import address
from zelit.remote.engine import Engine


def podman(rootless, runtime="crun", remote=False):
    security, oci = {"rootless": rootless}, {"name": runtime}
    return {"host": {"security": security, "ociRuntime": oci, "serviceIsRemote": remote}}


def docker(*options):
    return {"SecurityOptions": ["name=seccomp,profile=builtin", *options]}


@pytest.mark.parametrize(
    ("info", "group", "advice"),
    [
        (docker(), os.getegid(), "SELinux"),
        ({"SecurityOptions": None}, os.getegid(), "SELinux"),
        (podman(rootless=False), os.getegid(), "SELinux"),
        (podman(rootless=True), "keep-groups", "Join the group"),
        (podman(rootless=True, runtime="runc"), None, "Use crun"),
        (podman(rootless=True, remote=True), None, "remote client"),
        (docker("name=rootless"), None, "setfacl -m u:$USER:rw /dev/dri/renderD128"),
        (docker("name=userns"), None, "userns-remap"),
    ],
)
def test_the_group_goes_by_what_the_engine_is_and_not_by_its_name(
    stub, tmp_path, info, group, advice
):
    calls = stub("docker", f"echo '{json.dumps(info)}'")
    engine = Engine("docker")
    assert (engine.gpu_options(tmp_path), calls()) == ([], [])

    (tmp_path / "renderD128").touch()
    added = [] if group is None else [f"--group-add={group}"]
    assert engine.gpu_options(tmp_path) == ["--device", str(tmp_path), *added]
    assert advice in engine.gpu_advice("/dev/dri/renderD128")


def test_a_container_that_cannot_open_the_gpu_stops_the_run_with_the_remedy(stub, monkeypatch):
    stub("docker", f"echo '{json.dumps(docker('name=rootless'))}'")
    gpu = {"render_node": "/dev/dri/renderD128", "accessible": False}
    survey = {"driver": "/usr/lib/libze_intel_gpu.so.1", "gpus": [gpu]}

    def select(device):
        target = address.parse(["docker://mine"])
        monkeypatch.setattr(target, "_survey", lambda image, stack: survey)
        return target.selection({"device": device}).device

    with pytest.raises(ZelitError, match=r"can't open /dev/dri/renderD128\. Rootless Docker"):
        select("hardware")
    assert select("reference") == "reference"
    gpu["accessible"] = True
    assert select("hardware") == "hardware"
