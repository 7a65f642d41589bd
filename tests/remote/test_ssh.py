import hashlib
import json
import os
import signal
import time
from xml.etree import ElementTree

import psutil
import pytest

from zelit.remote import address

pytestmark = pytest.mark.servers


def test_two_hosts_share_a_run_that_reads_like_a_local_one(sshd, zelit, like_local, tmp_path):
    first = zelit("probe", *sshd.on("one"), "--device=reference", env=sshd.env)
    assert first.returncode == 0, first.stderr
    assert "Together they work" in first.stdout
    held = {part: part.stat().st_ino for part in sshd.bundle.iterdir()}

    done = like_local(*sshd.on("one", "two"), "--junit", tmp_path / "junit.xml", env=sshd.env)
    assert [test["node"] for test in done.record["tests"]] == ["one", "two"] * 3
    assert "FAIL: buffer-ownership/used/transfer-shared.py@v2 on two" in done.stdout
    failed = done.record["tests"][-1]
    assert f"trace     {done.folder / failed['trace']}" in failed["message"]
    assert (
        "zelit run buffer-ownership/used/transfer-shared.py --on 'ssh://two/" in failed["message"]
    )
    assert len(list(ElementTree.parse(tmp_path / "junit.xml").iter("testcase"))) == 6

    # Only the suite was still lacking. The folder's name reached no shell.
    assert "lacks" in done.stderr
    assert all("lacks: 1 part," in line for line in done.stderr.splitlines() if "lacks" in line)
    assert all(part.stat().st_ino == inode for part, inode in held.items())
    assert list(sshd.folder.glob("**/HOME")) == []


def test_a_probe_catches_a_planted_fault_and_brings_its_traces_back(sshd, zelit, tmp_path):
    fault = ["--device=reference", "--fault=peer-copy-corrupt"]
    report = tmp_path / "report.md"
    done = zelit("probe", *sshd.on("one", "down"), *fault, "--json", "-o", report, env=sshd.env)
    assert done.returncode == 1, done.stderr
    one, down = json.loads(done.stdout)
    assert (one["node"], one["verdict"], one["simulated"]) == ("one", "fault", True)
    assert (down["node"], down["verdict"]) == ("down", "error")
    traces = {str(path) for path in (tmp_path / "report-traces").rglob("*.log")}
    assert {finding["trace"] for finding in one["findings"]} <= traces
    assert one["findings"][0]["trace"] in report.read_text()


def test_a_dropped_link_is_an_error_and_what_had_finished_is_kept(sshd, gated, launch, zelit):
    run = launch(*gated.arguments, *sshd.on("one"), env=sshd.env)
    run.await_output("PASS: a.py@v1 on one")  # while b is still going
    case = gated.waiting()
    [link] = psutil.Process(run.process.pid).children()
    link.kill()
    assert run.process.wait() == 2
    assert run.statuses() == {"a.py": "pass", "b.py": "error", "c.py": "error"}
    assert run.record()["reason"].startswith("shard 1 on one was lost: the job was cut off")
    assert (run.folder / "traces/a.py@v1.log").stat().st_size
    assert gated.outlived(case)

    # A host that can't run anything yet must not cost the verdicts so far.
    too_soon = zelit("run", "--resume", run.folder, env=sshd.env | {"ZE_AFFINITY_MASK": "7"})
    assert too_soon.returncode == 2
    assert "was lost: a first small program" in too_soon.stderr
    assert run.statuses()["a.py"] == "pass"

    gated.open()
    resumed = zelit("run", "--resume", run.folder, env=sshd.env)
    assert resumed.returncode == 0, resumed.stderr
    assert "lacks" not in resumed.stderr
    assert run.statuses() == dict.fromkeys(["a.py", "b.py", "c.py"], "pass")
    assert run.record()["complete"]
    assert gated.started() == ["a", "b", "b", "c"]

    gated.write("d")
    refused = zelit("run", "--resume", run.folder, env=sshd.env)
    assert refused.returncode == 2
    assert "the suite has changed" in refused.stderr
    assert run.record()["complete"]


def test_a_failed_fetch_is_an_error(sshd, gated, launch):
    run = launch(*gated.arguments, *sshd.on("one"), env=sshd.env)
    run.await_output("PASS: a.py@v1")
    (run.folder / "shards/1/run/traces/c.py@v1.log").mkdir()
    gated.open()
    assert run.process.wait() == 2
    assert (run.statuses()["a.py"], run.statuses()["c.py"]) == ("pass", "error")
    assert "the fetch failed" in run.record()["reason"]


def test_ctrl_c_stops_the_case_on_the_host(sshd, gated, launch):
    run = launch(*gated.arguments, *sshd.on("one"), env=sshd.env)
    run.await_output("PASS: a.py@v1")
    case = gated.waiting()
    os.killpg(run.process.pid, signal.SIGINT)
    assert run.process.wait() == 130
    assert run.statuses() == {"a.py": "pass"}
    assert run.record()["not_run"] == ["b.py@v1", "c.py@v1"]
    assert gated.outlived(case)


def test_a_host_that_is_down_costs_its_shard_alone(sshd, gated, launch, environment, tmp_path):
    driver = tmp_path / "my driver.so"
    driver.write_bytes(environment().device.driver.read_bytes())
    options = [gated.folder, "--adapter=v1", "--driver", driver, "--junit", tmp_path / "junit.xml"]
    run = launch(*options, *sshd.on("one", "down"), env=sshd.env)
    assert run.process.wait() == 2
    assert run.statuses() == {"a.py": "pass", "c.py": "pass"}
    record = run.record()
    assert [shard["status"] for shard in record["shards"]] == ["complete", "error"]
    assert "Connection refused" in record["reason"]
    assert record["selection"]["driver"] == str(driver)
    assert driver.name in record["stack"]["digests"]
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//error") is not None


def test_the_smoke_selection_is_made_on_the_host(sshd, run_cases):
    arguments = ["buffer-ownership/used", "--smoke", "--adapter=v1"]
    remote, local = run_cases(*arguments, *sshd.on("one"), env=sshd.env), run_cases(*arguments)
    assert remote.returncode == 0, remote.stderr
    assert [test["id"] for test in remote.tests] == [test["id"] for test in local.tests]
    assert 0 < len(local.tests) < 12


def test_settings_for_interactive_logins_are_overridden(sshd, script, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", sshd.env["PATH"])
    part = script(f"echo ran >{tmp_path}/mark")
    target = address.parse([f"ssh://two{tmp_path}/bundle"])
    [attempt] = target.start([part], [part.job(1, node="two")])
    while not attempt.is_over():
        time.sleep(0.1)
    assert attempt.trouble is None
    assert (tmp_path / "mark").read_text() == "ran\n"


def test_a_library_is_sent_along_and_recorded_by_its_path_here(
    sshd, environment, run_cases, tmp_path
):
    name = "libur_adapter_level_zero.so.0"
    (build := tmp_path / name).write_bytes(
        (environment().stack.libraries[0] / name).read_bytes() + b"!"
    )
    case = "buffer-ownership/used/keep-shared.py"
    done = run_cases(case, *sshd.on("one"), "--adapter=v1", "--library", build, env=sshd.env)
    assert done.statuses == ["pass"], done.stderr
    assert done.record["selection"]["library"] == str(build)
    assert (
        hashlib.sha256(build.read_bytes()).hexdigest()[:12]
        in done.record["stack"]["digests"].values()
    )


@pytest.mark.emulated
def test_the_emulated_card_goes_along(sshd, zelit, tmp_path):
    options = ["--device=emulated", "--adapter=v2", "-o", tmp_path / "run", *sshd.on("one")]
    done = zelit("run", "buffer-ownership/used/transfer-shared.py", *options, env=sshd.env)
    assert done.returncode == 0, done.stderr
    assert "PASS: buffer-ownership/used/transfer-shared.py@v2 on one" in done.stdout
    record = json.loads((tmp_path / "run/run.json").read_text())
    assert f"SIMULATED: Intel's driver {record['device']['driver_release']} ran" in done.stderr
