"""`slurm://PARTITION[/FOLDER]`: sbatch, squeue and scancel, and a file system that nodes share."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from zelit import progress
from zelit.errors import ZelitError, unknown
from zelit.files import write_atomically
from zelit.install import cache
from zelit.remote import store
from zelit.remote.job import Job
from zelit.remote.target import Attempt, Part, Refused, Target
from zelit.runner.text import last_words, one_line

_PLACE = re.compile(r"(?P<partition>\w[\w.+-]*)(?P<folder>/.*)?")
_PROGRAMS = ("sinfo", "sbatch", "squeue", "scancel")
_SHARDS = 8  # at most, unless more are asked for
_OUT_OF_SERVICE = re.compile(r"down|drain|fail|maint|future|inval|unknown|.*\*")
_ENDED = re.compile(r"COMPLETED|CANCELLED|FAILED|TIMEOUT|PREEMPTED|DEADLINE|OUT_OF_MEMORY|.*_FAIL")
_GONE = "gone from the queue"

# In seconds.
_ASKING = (1.0, 15.0)  # between two calls of squeue: at first, and at most
_SILENCE = 600  # for which the controller may fail to answer
_FILE_LAG = 60  # by which a network file system may lag behind the queue

# In a job's folder.
_ID, _LOG = "slurm-job", "slurm.log"

# Slurm would expand a % or a \ in the path of --output, so the script opens the log.
_SCRIPT = f"""#!/bin/sh
cd "$3/$SLURM_ARRAY_TASK_ID" || exit
exec "$1" job "$2" . >{_LOG} 2>&1
"""


class Slurm(Target):
    def __init__(self, place: str) -> None:
        found = _PLACE.fullmatch(place)
        if not found:
            raise ZelitError(f"--on slurm://{place}: give slurm://PARTITION[/FOLDER]")
        self._partition = found["partition"]
        folder = (found["folder"] or "").rstrip("/")
        home = re.match(r"/~(/|$)", folder)
        self._bundle = Path.home() / folder[home.end() :] if home else folder and Path(folder)

    def nodes(self) -> list[str]:
        return list(self._states())

    def spread(self, shards: int | None) -> list[str | None]:
        working = [state for state in self._states().values() if not _OUT_OF_SERVICE.match(state)]
        if not working:
            raise ZelitError(f"no node of the partition {self._partition} is in service")
        return [None] * (shards or min(len(working), _SHARDS))

    def start(self, parts: Sequence[Part], jobs: Sequence[Job]) -> list[Attempt]:
        states = self._states()
        bundle = self._bundle or cache.root() / "remote"
        store.fill(bundle, parts)
        queue = _Queue()
        attempts: dict[int, Attempt] = {}
        arrays: dict[str | None, list[Job]] = {}
        for job in jobs:
            state = states.get(job.node, "gone") if job.node else "idle"
            if earlier := _still_queued(job, queue):
                attempts[job.number] = earlier
            elif state == "gone" or _OUT_OF_SERVICE.match(state):  # it would wait for ever
                attempts[job.number] = Refused(f"the node is {state}")
            else:
                arrays.setdefault(job.node, []).append(job)
        for array in arrays.values():
            try:
                number = self._submit(bundle, array)
                attempts |= {j.number: _Task(j, f"{number}_{j.number}", queue) for j in array}
            except ZelitError as error:
                attempts |= {job.number: Refused(str(error)) for job in array}
        return [attempts[job.number] for job in jobs]

    def _states(self) -> dict[str, str]:
        for program in _PROGRAMS:
            if not shutil.which(program):
                raise ZelitError(f"slurm:// needs the program {program}, and it is not on PATH")
        rows = _table("sinfo", "--all", "--Node", "--format=%R|%N|%T")
        states = {node: state for partition, node, state in rows if partition == self._partition}
        if not states:
            raise unknown("partition", self._partition, sorted({row[0] for row in rows}))
        return states

    def _submit(self, bundle: Path, array: Sequence[Job]) -> str:
        first = array[0]
        folders = first.folder.parent
        write_atomically(script := folders / "job.sh", _SCRIPT)
        said = _ask(
            "sbatch",
            "--parsable",
            "--job-name=zelit",
            f"--partition={self._partition}",
            f"--array={','.join(str(job.number) for job in array)}",
            *([f"--nodelist={first.node}"] if first.node else []),
            "--nodes=1",
            "--no-requeue",  # a case that takes its node down would take the next one too
            "--output=/dev/null",
            *map(str, (script, bundle / first.launcher, bundle, folders)),
        )
        number = re.search(r"^[0-9]+(?=;|$)", said, re.MULTILINE)
        if not number:
            raise ZelitError(f"sbatch gave no job number: {last_words(said)}")
        progress.say(f"submitted Slurm job {number[0]} to {first.node or self._partition}")
        for job in array:
            write_atomically(job.folder / _ID, f"{number[0]}_{job.number}")
        return number[0]


def target(scheme: str, places: Sequence[str]) -> Target:
    if len(places) > 1:
        raise ZelitError("--on names several partitions: one run takes one")
    return Slurm(places[0])


class _Queue:
    """The user's jobs. One call of squeue serves all of ours, and the calls grow rarer."""

    def __init__(self) -> None:
        self._tasks: dict[str, list[str]] = {}
        self._answered = time.monotonic()
        self.hurry()

    def hurry(self) -> None:
        self._next, self._pause = 0.0, _ASKING[0]

    def look_up(self, task: str) -> list[str]:
        """Its state, the reason for that, and its script."""
        if (now := time.monotonic()) >= self._next:
            self._next, self._pause = now + self._pause, min(self._pause * 1.1, _ASKING[1])
            try:
                rows = _table("squeue", "--me", "--array", "--states=all", "--format=%i|%T|%r|%o")
                self._tasks, self._answered = {row[0]: row[1:] for row in rows}, now
            except ZelitError:
                if now - self._answered > _SILENCE:
                    raise
                return ["UNKNOWN", "", ""]
        return self._tasks.get(task, [_GONE, "", ""])

    def add(self, task: str) -> None:
        self._tasks.setdefault(task, ["PENDING", "None", ""])


class _Task(Attempt):
    def __init__(self, job: Job, name: str, queue: _Queue) -> None:
        self._job, self._name, self._queue = job, name, queue
        self._reasons = {"None"}
        self._ended: float | None = None
        queue.add(name)

    def is_over(self) -> bool:
        try:
            state, reason, _ = self._queue.look_up(self._name)
        except ZelitError as error:
            self.trouble = f"Slurm job {self._name} may still be running: {error}"
            return True
        if state == "PENDING" and reason not in self._reasons:
            self._reasons.add(reason)
            progress.say(f"Slurm job {self._name} is waiting: {one_line(reason)}")
        if state != _GONE and not _ENDED.match(state):
            return False
        if state in ("COMPLETED", _GONE) and self._job.status is None:
            self._ended = self._ended or time.monotonic()
            if time.monotonic() - self._ended < _FILE_LAG:
                return False
        if state != "COMPLETED" or self._job.status is None:
            self.trouble = f"Slurm job {self._name}: {state}{self._why(state)}"
        return True

    def cancel(self) -> None:
        try:
            _ask("scancel", "--quiet", self._name)
        except ZelitError as error:
            progress.say(f"can't cancel Slurm job {self._name}: {error}")
        self._queue.hurry()

    def _why(self, state: str) -> str:
        if state == "FAILED" and not (self._job.folder / _LOG).exists():
            return f". Can the nodes write to {self._job.folder.parent}?"
        said = last_words(self._job.output(_LOG))
        return f": {said}" if said else ""


def _still_queued(job: Job, queue: _Queue) -> _Task | None:
    """The job of a zelit that was killed goes on, and must not get a rival in its folder."""
    if not (name := job.output(_ID)):
        return None
    state, _, script = queue.look_up(name)
    if state == "UNKNOWN":
        raise ZelitError(f"squeue doesn't say whether Slurm job {name} is still running")
    # A job's number may be another's by now.
    if state == _GONE or _ENDED.match(state) or not script.startswith(str(job.folder.parent)):
        return None
    progress.say(f"Slurm job {name} is still there; waiting for it")
    return _Task(job, name, queue)


def _table(program: str, *options: str) -> list[list[str]]:
    bars = options[-1].count("|")
    rows = (line.split("|", bars) for line in _ask(program, "--noheader", *options).splitlines())
    return [row for row in rows if len(row) > bars]


def _ask(*command: str) -> str:
    # The user's defaults for sbatch apply. Those for the others would hide jobs, or ask questions.
    hiding = ("SINFO_", "SQUEUE_", "SCANCEL_", "SBATCH_WAIT")
    done = subprocess.run(
        command,
        env={name: value for name, value in os.environ.items() if not name.startswith(hiding)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        start_new_session=True,  # Ctrl-C must not cost us the number of a job to cancel
    )
    if done.returncode:
        raise ZelitError(last_words(done.stderr) or f"{command[0]} ended with {done.returncode}")
    return done.stdout
