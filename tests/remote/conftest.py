"""Real servers on loopback, with their configuration, keys and state in a temporary folder."""

import getpass
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import psutil
import pytest

from zelit.remote.job import Job
from zelit.resources import SUITES

PATIENCE = 300


def program(name, package):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return found or pytest.skip(f"needs {name}, from Debian's {package}")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return found


def end(process):
    """The process, and all that it started."""
    with suppress(psutil.NoSuchProcess):
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


@contextmanager
def servers(folder):
    """serve(name, *command, env=None). At the end they stop, and their bundle is removed."""
    started = []

    def serve(name, *command, env=None):
        with (folder / f"{name}.log").open("w") as log:
            started.append(
                subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            )
        return started[-1]

    try:
        yield serve
    finally:
        for process in reversed(started):
            end(process)
        for large in ("bundle", "home"):
            shutil.rmtree(folder / large, ignore_errors=True)


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    """The hosts `one` and `two`, which are one server, and `down`, where none listens.

    `two` is configured for interactive logins, with settings that zelit must override.
    """
    daemon, ssh = program("sshd", "openssh-server"), program("ssh", "openssh-client")
    folder = tmp_path_factory.mktemp("sshd")
    port, closed = free_ports(2)
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known").write_text(f"test {(folder / 'host.pub').read_text()}")
    (folder / "home").mkdir()
    (folder / "home/.bashrc").write_text("echo a login script that talks\n")
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPermitUserRC no\n"
        "PasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        f"SetEnv HOME={folder}/home TMPDIR={folder}\nAcceptEnv ZE_AFFINITY_MASK\n"
    )
    (folder / "ssh_config").write_text(
        "Host two\nRemoteCommand tmux attach\nRequestTTY force\nStdinNull yes\nSessionType none\n"
        "PermitLocalCommand yes\nLocalCommand echo welcome\nExitOnForwardFailure yes\n"
        f"LocalForward 127.0.0.1:{port} 127.0.0.1:{closed}\n"
        f"Host down\nPort {closed}\nHost *\nHostName 127.0.0.1\nPort {port}\nBatchMode yes\n"
        f"IdentityFile {folder}/user\nIdentityAgent none\nHostKeyAlias test\n"
        f"UserKnownHostsFile {folder}/known\nUpdateHostKeys no\nSendEnv ZE_AFFINITY_MASK\n"
    )
    # ssh finds ~/.ssh without HOME, so this is how the tests' user has a configuration.
    (folder / "bin").mkdir()
    wrapper = folder / "bin/ssh"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([ssh, "-F", f"{folder}/ssh_config"])} "$@"\n')
    wrapper.chmod(0o755)
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # as root it wants this empty folder, by name

    with servers(folder) as serve:
        serve("sshd", daemon, "-D", "-e", "-f", folder / "sshd_config")
        wait_for(lambda: "Server listening" in (folder / "sshd.log").read_text())
        bundle = folder / "bundle/it's $(touch HOME) `here` -x"
        yield SimpleNamespace(
            env={"PATH": f"{folder}/bin:{os.environ['PATH']}"},
            bundle=bundle,
            on=lambda *hosts: [f"--on=ssh://{host}{bundle}" for host in hosts],
            folder=folder,
        )


@pytest.fixture(scope="session")
def slurm(tmp_path_factory):
    """The partitions `all`, of n1 to n3 with two GPUs each, and `ailing`, of n1 and a dead n4.

    `ailing` is hidden.
    """
    munged, controller = program("munged", "munge"), program("slurmctld", "slurmctld")
    slurmd, _ = program("slurmd", "slurmd"), program("sbatch", "slurm-client")
    folder = tmp_path_factory.mktemp("slurm")
    port, *ports = free_ports(5)
    user, host = getpass.getuser(), socket.gethostname().partition(".")[0]
    (folder / "key").write_bytes(os.urandom(128))
    (folder / "key").chmod(0o600)
    nodes = "".join(
        f"NodeName=n{n} NodeHostname={host} NodeAddr=127.0.0.1 Port={its} CPUs=1 Gres=gpu:2 "
        f"State={'DOWN' if n == 4 else 'UNKNOWN'}\n"
        for n, its in enumerate(ports, 1)
    )
    # Slurm takes any device file for a GPU, and counts them into ZE_AFFINITY_MASK.
    (folder / "gres.conf").write_text("Name=gpu File=/dev/zero,/dev/full Flags=oneapi_env\n")
    (folder / "slurm.conf").write_text(
        f"ClusterName=test\nSlurmctldHost={host}(127.0.0.1)\nSlurmctldPort={port}\n"
        f"CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\nAuthInfo=socket={folder}/munge\n"
        f"SlurmUser={user}\nSlurmdUser={user}\nStateSaveLocation={folder}/state\n"
        f"SlurmdSpoolDir={folder}/spool-%n\nSlurmctldPidFile={folder}/controller.pid\n"
        f"SlurmdPidFile={folder}/%n.pid\nProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\n"
        "SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nGresTypes=gpu\nMpiDefault=none\n"
        "SlurmdParameters=config_overrides\nSchedulerParameters=batch_sched_delay=0\n"
        f"MessageTimeout=60\nMailProg=/bin/true\n{nodes}"
        "PartitionName=all Nodes=n[1-3]\nPartitionName=ailing Nodes=n1,n4 Hidden=YES\n"
    )
    env = {"SLURM_CONF": str(folder / "slurm.conf")}

    def ask(*command):
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True).stdout

    with servers(folder) as serve:
        files = (f"--{each}-file={folder}/munge.{each}" for each in ("pid", "log", "seed"))
        key, plug = f"--key-file={folder}/key", f"--socket={folder}/munge"
        serve("munged", munged, "--foreground", "--force", key, plug, *files)
        wait_for((folder / "munge").exists)
        serve("controller", controller, "-D", env=os.environ | env)
        for node in ("n1", "n2", "n3"):
            serve(node, slurmd, "-D", "-N", node, env=os.environ | env)
        wait_for(lambda: ask("sinfo", "-hNp", "all", "-o", "%T").split() == ["idle"] * 3)
        yield SimpleNamespace(
            env=env, ask=ask, on=lambda partition: [f"--on=slurm://{partition}{folder}/bundle"]
        )
        ask("scancel", "--me")
        wait_for(lambda: not ask("squeue", "-h"))


class Script(NamedTuple):
    """A bundle's only part, whose launcher is a shell script."""

    name: str
    folder: Path

    def job(self, number, **fields):
        job = Job(
            number, self.folder.parent / f"shards/{number}", f"{self.name}/zelit", [], **fields
        )
        job.write()
        return job


@pytest.fixture
def script(tmp_path):
    """script(text): for tests of a target that need no stack."""

    def write(text):
        (tmp_path / "part").mkdir()
        (tmp_path / "part/zelit").write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / "part/zelit").chmod(0o755)
        return Script("part", tmp_path / "part")

    return write


@pytest.fixture
def stub(tmp_path, monkeypatch):
    """stub(name, text): a shell script in a program's place. It gives the calls that it got."""
    folder = tmp_path / "stubs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def write(name, text):
        (folder / name).write_text(f'#!/bin/sh\necho "$*" >>"$0.calls"\n{text}\n')
        (folder / name).chmod(0o755)
        (folder / f"{name}.calls").touch()
        return lambda: (folder / f"{name}.calls").read_text().splitlines()

    return write


@pytest.fixture
def gated(own_suite, tmp_path):
    """A suite of a.py, b.py and c.py, all one real case. `b` waits until the gate is opened."""
    text = (SUITES / "buffer-ownership/used/transfer-shared.py").read_text()
    gate, waiter, log = tmp_path / "gate", tmp_path / "waiter", tmp_path / "started"

    def write(name, first=""):
        note = f"import os, time\nprint({name!r}, file=open({str(log)!r}, 'a'), flush=True)\n"
        (own_suite / f"{name}.py").write_text(
            text.replace("from zelit.harness", f"{note}{first}\nfrom zelit.harness", 1)
        )

    write("a")
    write("c")
    write(
        "b",
        f"os.path.exists({str(gate)!r}) or os.symlink(str(os.getpid()), {str(waiter)!r})\n"
        f"while not os.path.exists({str(gate)!r}): time.sleep(0.1)",
    )

    def waiting():
        wait_for(waiter.is_symlink)
        return psutil.Process(int(waiter.readlink().name))

    def outlived(process):
        def is_gone():
            with suppress(psutil.NoSuchProcess):
                return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
            return True

        return wait_for(is_gone)

    yield SimpleNamespace(
        arguments=[own_suite, "--device=reference", "--adapter=v1", "-j1", "--timeout=600"],
        folder=own_suite,
        write=write,
        open=gate.touch,
        waiting=waiting,
        outlived=outlived,
        started=lambda: sorted(log.read_text().split()),
    )
    gate.touch()


@pytest.fixture
def launch(tmp_path):
    """launch(*arguments, env): `zelit run`, left going in a process group as a shell would."""
    started = []

    def start(*arguments, env):
        folder, log = tmp_path / "run, 100%j 'mine'", tmp_path / "output"
        output = [] if "--resume" in arguments else ["-o", folder]
        with log.open("w") as file:
            process = subprocess.Popen(
                [Path(sys.executable).with_name("zelit"), "run", *arguments, *output],
                env=os.environ | {"LIT_OPTS": "--order=lexical"} | env,  # else the slowest is first
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                process_group=0,
            )
        started.append(process)

        def await_output(text):
            wait_for(lambda: text in log.read_text() or process.poll() is not None)
            assert text in log.read_text()

        def record():
            return json.loads((folder / "run.json").read_text())

        return SimpleNamespace(
            process=process,
            folder=folder,
            await_output=await_output,
            record=record,
            statuses=lambda: {test["id"]: test["status"] for test in record()["tests"]},
        )

    yield start
    for process in started:
        if process.poll() is None:
            end(process)


@pytest.fixture(scope="session")
def like_local(zelit, tmp_path_factory):
    """like_local(*options, env): a run with a planted fault, held against a local one."""
    cases = [
        "buffer-ownership/used/keep-shared.py",
        "buffer-ownership/used/transfer-shared.py",
        "buffer-ownership/used/transfer-host.py",
        "--device=reference",
        "--fault=transfer-leaks",
    ]

    def run(*options, env=None):
        folder = tmp_path_factory.mktemp("run")
        done = zelit("run", *cases, *options, "-o", folder, env=env, cwd=SUITES)
        assert done.returncode == 1, done.stderr
        done.folder, done.record = folder, json.loads((folder / "run.json").read_text())
        return done

    def verdicts(done):
        own = ("seconds", "message", "node")
        return [{k: v for k, v in test.items() if k not in own} for test in done.record["tests"]]

    local = run()

    def compare(*options, env):
        done = run(*options, env=env)
        assert verdicts(done) == verdicts(local)
        assert {test["status"] for test in done.record["tests"]} == {"pass", "xfail", "fail"}
        assert done.record.keys() - local.record.keys() == {"target", "shards"}
        for field in ("complete", "reason", "simulated", "selection", "host", "device", "not_run"):
            assert done.record[field] == local.record[field]
        assert "SIMULATED" in done.stderr
        compared = zelit("diff", local.folder, done.folder)  # it reads each trace
        assert compared.returncode == 0, compared.stdout
        assert "warning" not in compared.stdout
        return done

    return compare
