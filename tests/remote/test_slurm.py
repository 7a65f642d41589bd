import getpass
import json
import os
import signal
import time

import pytest

from zelit.remote import address

pytestmark = pytest.mark.servers


def test_an_array_merges_into_a_run_that_reads_like_a_local_one(slurm, like_local):
    done = like_local(*slurm.on("all"), "--shards=2", env=slurm.env)
    assert [shard["status"] for shard in done.record["shards"]] == ["complete"] * 2
    assert {test["node"] for test in done.record["tests"]} <= {"n1", "n2", "n3"}
    assert done.stderr.count("submitted Slurm job") == 1


def test_the_mask_is_the_schedulers_and_a_shard_may_be_empty(slurm, gated, launch):
    env = slurm.env | {"SBATCH_GRES": "gpu:1", "ZE_AFFINITY_MASK": "0,1", "UR_OWN": "a, b"}
    run = launch(*gated.arguments, *slurm.on("all"), "--filter=a.py", "--shards=2", env=env)
    assert run.process.wait() == 0
    assert run.statuses() == {"a.py": "pass"}
    variables = run.record()["stack"]["adapters"]["v1"]["variables"]
    assert variables["ZE_AFFINITY_MASK"] in ("0", "1")
    assert variables["UR_OWN"] == "a, b"
    assert len(run.record()["device"]["devices"]) == 1


def test_a_lost_shard_is_all_that_resuming_runs(slurm, gated, launch, zelit):
    run = launch(*gated.arguments, *slurm.on("all"), "--shards=2", env=slurm.env)
    case = gated.waiting()
    job = next(each for each in case.parents() if "job" in each.cmdline())
    for process in (job, *job.children(recursive=True)):  # as when its node goes down
        process.kill()
    assert run.process.wait() == 2
    assert run.statuses() == {"a.py": "pass", "b.py": "error", "c.py": "pass"}
    assert not run.record()["complete"]
    assert [shard["status"] for shard in run.record()["shards"]] == ["complete", "error"]

    # With other GPUs the shard's earlier record can't be gone on with, and it starts anew.
    gated.open()
    resumed = zelit("run", "--resume", run.folder, env=slurm.env | {"SBATCH_GRES": "gpu:2"})
    assert resumed.returncode == 0, resumed.stderr
    assert run.statuses() == dict.fromkeys(["a.py", "b.py", "c.py"], "pass")
    assert gated.started() == ["a", "b", "b", "c"]
    tasks = slurm.ask("squeue", "-hr", "--states=all", "--sort=-i", "--format=%F %K").split("\n")
    newest = max(int(task.split()[0]) for task in tasks if task)
    assert [task for task in tasks if task.startswith(f"{newest} ")] == [f"{newest} 2"]


def test_ctrl_c_cancels_running_and_waiting_jobs(slurm, gated, launch):
    run = launch(*gated.arguments, *slurm.on("ailing"), "--shards=3", env=slurm.env)
    run.await_output("PASS: a.py@v1 on n1")
    case = gated.waiting()
    os.killpg(run.process.pid, signal.SIGINT)
    assert run.process.wait() == 130
    assert slurm.ask("squeue", "-h", "--states=pending,running") == ""
    assert [case for case, status in run.statuses().items() if status == "pass"] == ["a.py"]
    assert run.record()["reason"] == "stopped by Ctrl-C"
    assert gated.outlived(case)
    assert gated.started() == ["a", "b"]


def test_the_jobs_of_a_killed_zelit_are_taken_up_again(slurm, gated, launch):
    run = launch(*gated.arguments, *slurm.on("all"), "--shards=1", env=slurm.env)
    run.await_output("PASS: a.py@v1")
    run.process.kill()
    run.process.wait()
    assert (run.statuses(), run.record()["complete"]) == ({"a.py": "pass"}, False)

    resumed = launch("--resume", run.folder, env=slurm.env)
    resumed.await_output("is still there")
    gated.open()
    assert resumed.process.wait() == 0
    assert gated.started() == ["a", "b", "c"]


def test_diff_and_report_show_the_node_that_differs(slurm, gated, launch, zelit, tmp_path):
    plant = "os.environ['ZELIT_FAULT'] = 'transfer-leaks'"
    gated.write("b", f"if os.environ['SLURMD_NODENAME'] == 'n2': {plant}")
    run = launch(
        *gated.arguments, *slurm.on("all"), "--each-node", "--filter=[ab].py", env=slurm.env
    )
    assert run.process.wait() == 1
    assert gated.started() == ["a"] * 3 + ["b"] * 3
    failed = run.record()["tests"][1]
    assert (failed["status"], failed["node"]) == ("fail", "n2")

    headline = "node n2 differs from n1, n3 in 1 case"
    alone = zelit("diff", run.folder)
    assert alone.returncode == 1
    assert headline in alone.stdout
    assert "b.py@v1  pass -> fail (leak of" in alone.stdout
    assert zelit("diff", run.folder, "--filter=a.py").returncode == 0
    assert json.loads(zelit("diff", run.folder, "--json").stdout)["nodes"] == ["n1", "n2", "n3"]
    against = zelit("diff", run.folder / "nodes/n1", run.folder)
    assert "pass -> fail on n2" in against.stdout
    assert f"in the new run, {headline}" in against.stdout
    assert zelit("report", run.folder, "-o", tmp_path / "page.html").returncode == 0
    page = (tmp_path / "page.html").read_text()
    assert headline in page
    assert all(f"n{n}</small>" in page for n in (1, 2, 3))


def test_a_probe_of_each_node_names_the_one_that_is_down(slurm, zelit):
    options = ["--each-node", "--device=reference", "--json"]
    done = zelit("probe", *slurm.on("ailing"), *options, env=slurm.env)
    assert done.returncode == 2
    verdicts = {each["node"]: each["verdict"] for each in json.loads(done.stdout)}
    assert verdicts == {"n1": "clean", "n4": "error"}
    assert "no probe of n4: the node is down" in done.stderr


def test_what_slurm_refuses_is_named(slurm, gated, launch, zelit):
    done = zelit("run", *slurm.on("al"), env=slurm.env)
    assert done.returncode == 2
    assert "unknown partition 'al'. Did you mean all?" in done.stderr

    run = launch(*gated.arguments, *slurm.on("all"), env=slurm.env | {"SBATCH_GRES": "gpu:9"})
    assert run.process.wait() == 2
    assert "sbatch: error" in run.record()["reason"]


@pytest.fixture
def target(slurm, monkeypatch, tmp_path):
    monkeypatch.setenv("SLURM_CONF", slurm.env["SLURM_CONF"])
    return address.parse([f"slurm://all{tmp_path}/bundle"])


REPORTING = """env >variables; echo '{"status": 0}' >ended.json"""


def await_state(slurm, node, state):
    for _ in range(600):
        if slurm.ask("sinfo", "-hNn", node, "-o%T").strip() == state:
            return
        time.sleep(0.2)
    pytest.fail(f"{node} never became {state}")


def variables_of(target, part, job):
    [attempt] = target.start([part], [job])
    while not attempt.is_over():
        time.sleep(0.1)
    assert attempt.trouble is None
    return dict(line.partition("=")[::2] for line in job.output("variables").splitlines())


@pytest.mark.parametrize(("gpus", "mask"), [(0, None), (1, "0"), (2, "0,1"), (8, "0,1")])
def test_a_job_gets_its_gpus_and_none_of_our_variables(target, script, monkeypatch, gpus, mask):
    ours = {"ZE_AFFINITY_MASK": "5", "ZE_ENABLE_ALT_DRIVERS": "/my/driver.so", "UR_OWN": "1"}
    for name, value in (ours | {"SITE_MODULE": "loaded"}).items():
        monkeypatch.setenv(name, value)
    part = script(REPORTING)
    seen = variables_of(target, part, part.job(1, gpus=gpus))
    assert [seen.get(name) for name in ours] == [mask, None, None]
    assert seen["SITE_MODULE"] == "loaded"


def test_a_reserved_node_serves_only_those_who_name_its_reservation(
    slurm, target, script, monkeypatch
):
    part = script(REPORTING)
    busy = slurm.ask("sbatch", "--parsable", "-pall", "-wn3", "-o/dev/null", "--wrap=sleep 300")
    await_state(slurm, "n3", "allocated")
    terms = ("starttime=now", "duration=10", f"users={getpass.getuser()}", "flags=ignore_jobs")
    slurm.ask("scontrol", "create", "reservation", "reservation=mine", "nodes=n[2-3]", *terms)
    try:
        await_state(slurm, "n2", "reserved")  # the controller marks them every few seconds
        assert target.spread(None) == [None]
        refused = target.start([part], [part.job(2, node="n2"), part.job(3, node="n3")])
        assert [each.trouble for each in refused] == ["the node is reserved"] * 2

        monkeypatch.setenv("SBATCH_RESERVATION", "mine")
        assert target.nodes() == ["n2", "n3"]
        assert variables_of(target, part, part.job(2, node="n2"))["SLURMD_NODENAME"] == "n2"
    finally:
        slurm.ask("scancel", busy.strip())
        slurm.ask("scontrol", "delete", "reservation=mine")
