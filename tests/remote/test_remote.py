"""What needs no server: the spelling of targets, the stream, and judging a shard's folder."""

import io
import json
import tarfile

import pytest
from click.testing import CliRunner

from zelit.cli import probe, run
from zelit.errors import ZelitError
from zelit.remote import address, merging, mirror
from zelit.remote.job import Job
from zelit.remote.request import Request
from zelit.remote.shard import Shard
from zelit.runner import record
from zelit.runner.recording import Run


@pytest.mark.parametrize(
    ("addresses", "cause"),
    [
        (["gpu1"], "a target is ssh://HOST"),
        (["ssh://"], "a target is ssh://HOST"),
        (["ssh://a/b\nc"], "a target is ssh://HOST"),
        (["shh://a"], "Did you mean ssh?"),
        (["ssh://-v"], "give ssh://"),
        (["ssh://-l@a"], "give ssh://"),
        (["ssh://a b"], "give ssh://"),
        (["ssh://a;b"], "give ssh://"),
        (["ssh://a:99999"], "give ssh://"),
        (["ssh://a", "ssh://a/there"], "one host twice"),
        (["slurm://--wait"], "give slurm://"),
        (["slurm://a", "slurm://b"], "several partitions"),
        (["ssh://a", "slurm://b"], "one kind of target"),
    ],
)
def test_a_misspelt_target_is_refused(addresses, cause):
    with pytest.raises(ZelitError, match=cause):
        address.parse(addresses)


def test_a_host_is_named_without_its_folder():
    hosts = address.parse(["ssh://me@gpu-1.lab:2222/~/a b", "ssh://[::1]"])
    assert hosts.nodes() == ["me@gpu-1.lab:2222", "[::1]"]


@pytest.mark.parametrize(
    ("command", "arguments", "cause"),
    [
        (run, ["--each-node"], "go with --on"),
        (run, ["--on=ssh://a", "--shards=2"], "goes with slurm://"),
        (run, ["--on=slurm://a", "--shards=2", "--each-node"], "leave out --shards"),
        (run, ["--on=slurm://a"], "needs the program sinfo"),
        (run, ["--on=ssh://a", "--adapter=v3"], "unknown adapter"),
        (run, ["--on=ssh://a", "--on=ssh://b"], "leave yours out"),
        (probe, ["--each-node"], "goes with --on"),
    ],
)
def test_wrong_usage_starts_nothing(command, arguments, cause, tmp_path):
    env = {"PATH": str(tmp_path), "LIT_NUM_SHARDS": "2"}
    result = CliRunner().invoke(command.command, [*arguments, "-o", f"{tmp_path}/out"], env=env)
    assert isinstance(result.exception, ZelitError)
    assert cause in str(result.exception)
    assert list(tmp_path.iterdir()) == []


def test_wherever_the_stream_is_cut_no_file_is_torn_or_vouched_for_too_soon(tmp_path):
    files = {"run/traces/a.log": b"x" * 700, "run/journal.jsonl": b"a\n", "ended.json": b"{}"}
    (tmp_path / "there/run/traces").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / "there" / name).write_bytes(content)
    stream = io.BytesIO()
    stream.write(b"Welcome")
    mirror.Sender(tmp_path / "there", stream).send_changes()

    seen = set()
    for length in [*range(0, stream.tell(), 100), stream.tell()]:
        here = tmp_path / str(length)
        mirror.receive(io.BytesIO(stream.getvalue()[:length]), here)
        arrived = {name: (here / name).read_bytes() for name in files if (here / name).exists()}
        assert arrived == dict(list(files.items())[: len(arrived)])
        seen.add(len(arrived))
    assert seen == {0, 1, 2, 3}


def test_a_stream_stays_in_its_folder(tmp_path):
    stream = io.BytesIO()
    mirror.Sender(tmp_path, stream)
    stream.write(tarfile.TarInfo("../outside").tobuf())
    with pytest.raises(ZelitError, match="not a file in the job's folder"):
        mirror.receive(io.BytesIO(stream.getvalue()), tmp_path / "here")
    assert not (tmp_path / "outside").exists()


@pytest.fixture
def merged(tmp_path):
    """merged(*nodes): the record of shards that each passed a case, on a made-up device."""

    def shard(number, pci_id="8086:e20b", on_bus=True, has_trace=True, has_ended=True):
        job = Job(number, tmp_path / f"shards/{number}", "zelit", [], node=f"n{number}")
        test = {"id": f"{number}.py", "adapter": "v2", "params": {}, "rules": [], "seconds": 1}
        (job.folder / "run/traces").mkdir(parents=True)
        trace = f"traces/{number}.log"
        (job.folder / "run" / (trace if has_trace else "other")).touch()
        (job.folder / "selected.json").write_text(json.dumps([test]))
        (job.folder / "ended.json").write_text('{"status": 0}' if has_ended else "")
        adapter = {"platform": "", "features": [], "libraries": [], "variables": {}}
        stack = dict.fromkeys(["name", "release", "dpctl", "loader"], "1")
        own = {
            "schema": 1,
            "zelit": "1",
            "started": "",
            "complete": True,
            "reason": None,
            "simulated": False,
            "selection": {},
            "stack": stack | {"adapters": {"v2": adapter}},
            "host": {"kernel": "6", "gpus": [{"pci_id": pci_id}] * on_bus},
            "device": {
                "name": "",
                "devices": [{"name": "", "pci_id": pci_id, "driver_version": ""}],
            },
            "tests": [test | {"status": "pass", "signature": None, "trace": trace}],
        }
        (job.folder / "run/run.json").write_text(json.dumps(own))
        made = Shard(job)
        made.end(None)
        return made

    def merge(*nodes):
        shards = [shard(number, **node) for number, node in enumerate(nodes, 1)]
        whole = Run.start(tmp_path / "run")
        merging.merge(whole, Request(["slurm://a"], [], {}, {}, {}, None, False), shards, None)
        return record.read(whole.folder)

    return merge


def test_whole_shards_on_like_nodes_add_up(merged):
    whole = merged({}, {})
    assert [(each.status, each.node) for each in whole.tests] == [("pass", "n1"), ("pass", "n2")]
    assert whole.hardware_pass


@pytest.mark.parametrize(
    ("second", "status", "cause"),
    [
        ({"has_trace": False}, "error", "the fetch failed: the trace of 2.py@v2 is missing"),
        ({"has_ended": False}, "pass", "shard 2 on n2 was lost: the job was cut off"),
        ({"pci_id": "8086:56a0"}, "pass", "unlike nodes can't share a run"),
        ({"on_bus": False}, "pass", "is not on the host's PCI bus"),
    ],
)
def test_one_doubtful_shard_withholds_the_pass(merged, second, status, cause):
    whole = merged({}, second)
    assert [each.status for each in whole.tests] == ["pass", status]
    assert not whole.hardware_pass
    assert cause in (whole.reason or whole.no_hardware_pass)
