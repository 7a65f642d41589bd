"""The Slurm target: a job array, with a task for each job."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from zelit import progress
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.install import cache
from zelit.remote import store
from zelit.remote.job import Job
from zelit.remote.slurm import commands, nodes, queue
from zelit.remote.slurm.nodes import Node
from zelit.remote.target import Attempt, Part, Refused, Target
from zelit.runner.text import last_words

_PLACE = re.compile(r"(?P<partition>\w[\w.+-]*)(?P<folder>/.*)?")
_SUBMITTED = re.compile(r"^(?P<number>[0-9]+)(?:;(?P<cluster>\S*))?$", re.MULTILINE)
_SHARDS = 8  # at most, unless more are asked for

# Slurm would expand a % or a \ in the path of --output, so the script opens the log.
_SCRIPT = f"""#!/bin/sh
cd "$3/$SLURM_ARRAY_TASK_ID" || exit
exec "$1" job "$2" . >{queue.LOG} 2>&1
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
        return list(self._nodes())

    def spread(self, shards: int | None) -> list[str | None]:
        working = [node for node in self._nodes().values() if not node.unavailable]
        if not working:
            raise ZelitError(
                f"no node of the partition {self._partition} is in service: each is down, drained "
                "or reserved. To use a reservation of yours, name it in SBATCH_RESERVATION."
            )
        return [None] * (shards or min(len(working), _SHARDS))

    def start(self, parts: Sequence[Part], jobs: Sequence[Job]) -> list[Attempt]:
        known = self._nodes()
        bundle = self._bundle or cache.scratch("remote")
        store.fill(bundle, parts)
        queues = queue.Queues()
        attempts: dict[int, Attempt] = {}
        arrays: dict[str | None, list[Job]] = {}
        for job in jobs:
            if earlier := queues.still_queued(job):
                attempts[job.number] = earlier
            elif job.node and job.node not in known:
                attempts[job.number] = Refused("the node is no longer in the partition")
            elif job.node and (state := known[job.node].unavailable):
                attempts[job.number] = Refused(f"the node is {state}")
            else:
                arrays.setdefault(job.node, []).append(job)
        for node, array in arrays.items():
            try:
                submitted = self._submit(bundle, array, [known[node]] if node else known.values())
                attempts |= {job.number: queues.follow(job, *submitted) for job in array}
            except ZelitError as error:
                attempts |= {job.number: Refused(str(error)) for job in array}
        return [attempts[job.number] for job in jobs]

    def _nodes(self) -> dict[str, Node]:
        found = nodes.of_partition(self._partition)
        if not found:
            raise ZelitError(f"SBATCH_RESERVATION holds no node of the partition {self._partition}")
        return found

    def _submit(
        self, bundle: Path, array: Sequence[Job], candidates: Iterable[Node]
    ) -> tuple[str, str]:
        """The array's number, and its cluster unless that is the local one."""
        first = array[0]
        folders = first.folder.parent
        write_atomically(script := folders / "job.sh", _SCRIPT)
        gpus = nodes.gpu_options(first.gpus, candidates)
        said = commands.call(
            "sbatch",
            "--parsable",
            "--job-name=zelit",
            f"--partition={self._partition}",
            f"--array={','.join(str(job.number) for job in array)}",
            *([f"--nodelist={first.node}"] if first.node else []),
            "--nodes=1",
            *gpus,
            "--no-requeue",  # a case that takes its node down would take the next one too
            "--output=/dev/null",
            *map(str, (script, bundle / first.launcher, bundle, folders)),
            clusters=commands.chosen_clusters(),
        )
        found = _SUBMITTED.search(said)
        if not found:
            raise ZelitError(f"sbatch gave no job number: {last_words(said)}")
        number, cluster = found["number"], found["cluster"] or ""
        where = f"{first.node or self._partition}{cluster and f' on the cluster {cluster}'}"
        progress.say(", with ".join([f"submitted Slurm job {number} to {where}", *gpus]))
        return number, cluster


def target(scheme: str, places: Sequence[str]) -> Target:
    if len(places) > 1:
        raise ZelitError("--on names several partitions: one run takes one")
    return Slurm(places[0])
