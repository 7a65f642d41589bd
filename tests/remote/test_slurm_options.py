"""What Slurm is asked, on clusters that the local server can't be.

The programs are stubs, whose output is written from Slurm's manual pages and not captured.
"""

import os

import pytest

from zelit import bundle
from zelit.devices.host import Gpu
from zelit.remote import address
from zelit.remote.payload import Payload
from zelit.remote.request import Request


@pytest.fixture
def cluster(stub, script, monkeypatch, tmp_path):
    """cluster(*rows of sinfo, **variables): its target, and the calls of each program."""

    def make(*rows, **variables):
        for name in [each for each in os.environ if each.startswith(("SBATCH_", "SLURM_"))]:
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        listing = "\n".join(f"gpu|n{n}|{row}" for n, row in enumerate(rows, 1))
        calls = {
            "sinfo": stub("sinfo", f"case $* in *Format*) exit 1 ;; esac; echo '{listing}'"),
            "sbatch": stub("sbatch", "case $1 in --clusters=*) echo '7;west' ;; *) echo 7 ;; esac"),
            "squeue": stub("squeue", "echo 'CLUSTER: west'"),
            "scancel": stub("scancel", ""),
        }
        return address.parse([f"slurm://gpu{tmp_path}/bundle"]), calls

    make.part = script("")
    return make


@pytest.mark.parametrize(
    ("gres", "variables", "wanted", "asked"),
    [
        (["gpu:4"], {}, 2, ["--gres=gpu:2"]),
        (["gpu:1"], {}, 2, ["--gres=gpu:1"]),
        (["gpu:1", "(null)", "gpu:max1550:6(S:0-1)"], {}, 2, ["--gres=gpu:2"]),
        (["nvme:9,gpu:b580:2(S:0,2),gpu:a770:1(S:1),gpumem:8"], {}, 99, ["--gres=gpu:3"]),
        (["(null)"], {}, 2, ["--exclusive"]),
        (["gpu:4"], {"SBATCH_GRES": "gpumem:8"}, 2, ["--gres=gpumem:8,gpu:2"]),
        (["gpu:4"], {}, 0, []),
        (["gpu:4"], {"SBATCH_GRES": "nvme:1,gpu:b580:1"}, 2, []),
        (["gpu:4"], {"SBATCH_GRES": "none"}, 2, []),
        (["gpu:4"], {"SBATCH_GPUS_PER_NODE": "4"}, 2, []),
    ],
)
def test_no_two_jobs_share_a_gpu(cluster, gres, variables, wanted, asked):
    target, calls = cluster("down|gpu:8", *(f"idle|{each}" for each in gres), **variables)
    target.start([cluster.part], [cluster.part.job(1, gpus=wanted)])
    [words] = map(str.split, calls["sbatch"]())
    assert [word for word in words if word.startswith(("--gres", "--exclusive"))] == asked


def test_only_nodes_that_can_start_a_job_get_a_shard(cluster):
    usable = ["idle", "mixed", "allocated", "idle~", "completing", "planned"]
    others = ["reserved", "maint", "mixed$", "perfctrs", "drained", "down*", "idle*"]
    target, _ = cluster(*(f"{state}|gpu:2" for state in usable + others))
    assert len(target.spread(None)) == len(usable)


def test_a_job_in_a_hidden_partition_is_followed(cluster, stub):
    """The real server can't show this to root, from whom it hides nothing."""
    target, _ = cluster("idle|gpu:2")
    rows = "7_1|TIMEOUT|None|job.sh\n7_1|REVOKED|None|job.sh"
    stub("squeue", f"""case " $* " in *' --all '*) echo '{rows}' ;; esac""")
    [attempt] = target.start([cluster.part], [cluster.part.job(1)])
    assert attempt.is_over()
    assert attempt.trouble == "Slurm job 7_1: TIMEOUT"


@pytest.mark.parametrize("variable", ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"])
def test_a_job_is_followed_on_the_cluster_that_took_it(cluster, stub, monkeypatch, variable):
    target, calls = cluster("idle|gpu:2", **{variable: "east,west"})
    job = cluster.part.job(1)
    stub("squeue", f"echo 'CLUSTER: west\n7_1|RUNNING|None|{job.folder.parent}/job.sh'")
    [attempt] = target.start([cluster.part], [job])
    assert not attempt.is_over()

    def asked(program):
        return {call.split()[0].removeprefix("--clusters=") for call in calls[program]()}

    assert asked("sinfo") == asked("sbatch") == {"east,west"}

    monkeypatch.delenv(variable)  # as when the run is resumed in another shell
    [resumed] = target.start([cluster.part], [job])
    resumed.cancel()
    assert len(calls["sbatch"]()) == 1
    assert asked("squeue") == asked("scancel") == {"west"}


def test_a_gpu_that_a_job_cannot_open_leads_to_the_gres(monkeypatch):
    gpu = Gpu("0000:03:00.0", "8086:e20b", "xe", "/dev/dri/renderD128", accessible=False)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    assert "gres" not in gpu.obstacle
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert "--gres=gpu:N" in gpu.obstacle


@pytest.mark.parametrize(
    ("device", "gpus"), [("auto", 2), ("hardware", 2), ("reference", 0), ("emulated:b70", 0)]
)
def test_a_shard_needs_gpus_unless_its_device_is_simulated(monkeypatch, tmp_path, device, gpus):
    monkeypatch.setattr(bundle, "parts", lambda selections: [])
    monkeypatch.setattr(bundle, "launcher", lambda parts: "zelit")
    request = Request(["slurm://gpu"], [], {"device": device}, {}, {}, None, False, [None, None])
    payload = Payload(address.parse(request.on), request.options, tmp_path)
    assert [job.gpus for job in request.jobs(tmp_path, payload)] == [gpus, gpus]
