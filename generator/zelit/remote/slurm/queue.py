"""Following submitted jobs through squeue until they end, and cancelling them."""

import re
import time

from zelit import progress
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.remote.job import Job
from zelit.remote.slurm import commands
from zelit.remote.target import Attempt
from zelit.runner.text import last_words, one_line

# In a job's folder.
LOG = "slurm.log"
_ID = "slurm-job"  # JOB_TASK, followed by ;CLUSTER if that is not the local one

_ENDED = re.compile(r"COMPLETED|CANCELLED|FAILED|TIMEOUT|PREEMPTED|DEADLINE|OUT_OF_MEMORY|.*_FAIL")
_GONE = "gone from the queue"

# In seconds.
_POLLING = (1.0, 15.0)  # between two calls of squeue: at first, and at most
_SILENCE = 600  # for which the controller may fail to answer
_FILE_LAG = 60  # by which a network file system may lag behind the queue


class Queues:
    """One for each cluster, since a job's number means something only there."""

    def __init__(self) -> None:
        self._by_cluster: dict[str, _Queue] = {}

    def follow(self, job: Job, number: str, cluster: str) -> Attempt:
        """A job that has just been submitted, as a task of the array `number`."""
        name = f"{number}_{job.number}"
        write_atomically(job.folder / _ID, f"{name};{cluster}".removesuffix(";"))
        return _Task(job, name, self._of(cluster))

    def still_queued(self, job: Job) -> Attempt | None:
        """The job of a zelit that was killed goes on, and no second one may use its folder."""
        name, _, cluster = job.output(_ID).partition(";")
        if not name:
            return None
        state, _, script = self._of(cluster).look_up(name)
        if state == "UNKNOWN":
            raise ZelitError(f"squeue doesn't say whether Slurm job {name} is still running")
        # Another job may have that number by now.
        if state == _GONE or _ENDED.match(state) or not script.startswith(str(job.folder.parent)):
            return None
        progress.say(f"Slurm job {name} is still there; waiting for it")
        return _Task(job, name, self._of(cluster))

    def _of(self, cluster: str) -> "_Queue":
        return self._by_cluster.setdefault(cluster, _Queue(cluster))


class _Queue:
    """The user's jobs. One call of squeue serves all of ours, and the calls grow rarer."""

    def __init__(self, cluster: str) -> None:
        self.cluster = cluster
        self._tasks: dict[str, list[str]] = {}
        self._answered = time.monotonic()
        self.hurry()

    def hurry(self) -> None:
        self._next, self._pause = 0.0, _POLLING[0]

    def look_up(self, task: str) -> list[str]:
        """Its state, the reason for that, and its script."""
        if (now := time.monotonic()) >= self._next:
            self._next, self._pause = now + self._pause, min(self._pause * 1.1, _POLLING[1])
            try:
                self._tasks, self._answered = self._read(), now
            except ZelitError:
                if now - self._answered > _SILENCE:
                    raise
                return ["UNKNOWN", "", ""]
        return self._tasks.get(task, [_GONE, "", ""])

    def add(self, task: str) -> None:
        self._tasks.setdefault(task, ["PENDING", "None", ""])

    def _read(self) -> dict[str, list[str]]:
        # --all shows hidden partitions, but also a federation's revoked copies of a job.
        options = ("--me", "--all", "--array", "--states=all", "--format=%i|%T|%r|%o")
        rows = commands.table("squeue", *options, clusters=self.cluster)
        return {row[0]: row[1:] for row in rows if row[1] != "REVOKED"}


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
            commands.call("scancel", "--quiet", self._name, clusters=self._queue.cluster)
        except ZelitError as error:
            progress.say(f"can't cancel Slurm job {self._name}: {error}")
        self._queue.hurry()

    def _why(self, state: str) -> str:
        if state == "FAILED" and not (self._job.folder / LOG).exists():
            return f". Can the nodes write to {self._job.folder.parent}?"
        said = last_words(self._job.output(LOG))
        return f": {said}" if said else ""
