"""The nodes of a partition: which of them can start a job, and how many GPUs each has."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from zelit.errors import ZelitError, unknown
from zelit.remote.slurm import commands

# In a node's state. The suffix * means not responding, and $ reserved for maintenance.
_BROKEN = re.compile(r"down|drain|fail|future|inval|unknown|.*\*")
_RESERVED = re.compile(r"reserved|maint|perfctrs|\$")

_GPU_VARIABLES = ("SBATCH_GPUS", "SBATCH_GPUS_PER_NODE", "SBATCH_GPUS_PER_TASK")
# The user has decided, if SBATCH_GRES asks for GPUs, for shares of one, or for nothing at all.
_GPU_GRES = re.compile(r"(^|,)(gres[:/])?(gpu|shard|mps|none)(:|,|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Node:
    name: str
    gpus: int  # as GRES; 0 where Slurm doesn't manage them
    unavailable: str | None  # its state, if a job would wait for it indefinitely


def of_partition(partition: str) -> dict[str, Node]:
    """Under SBATCH_RESERVATION, only the nodes of that reservation."""
    commands.check_installed()
    rows = _sinfo("--format=%R|%N|%T|%G")
    if partition not in (partitions := {row[0] for row in rows}):
        raise unknown("partition", partition, sorted(partitions))
    ours = _in_own_reservation()
    flags = {} if ours else _state_flags()

    def unavailable(name: str, state: str) -> str | None:
        if _BROKEN.match(state):
            return state
        return "reserved" if not ours and _RESERVED.search(state + flags.get(name, "")) else None

    return {
        name: Node(name, _count_gpus(gres), unavailable(name, state))
        for its_partition, name, state, gres in rows
        if its_partition == partition and (not ours or name in ours)
    }


def gpu_options(wanted: int, candidates: Iterable[Node]) -> list[str]:
    """What sbatch needs so that no two jobs share a GPU. A node may have fewer than `wanted`."""
    gres = os.environ.get("SBATCH_GRES", "")
    if not wanted or _GPU_GRES.search(gres) or any(map(os.environ.get, _GPU_VARIABLES)):
        return []
    most = max((node.gpus for node in candidates if not node.unavailable), default=0)
    if not most:
        return ["--exclusive"]
    return [f"--gres={gres}{',' if gres else ''}gpu:{min(wanted, most)}"]


def _count_gpus(gres: str) -> int:
    """sinfo prints the likes of `gpu:pvc:4(S:0-1),nvme:1`."""
    counts = re.findall(r"(?:^|,)gpu:(?:[^,(]*:)?([0-9]+)(?=[,(]|$)", gres)
    return sum(map(int, counts))


def _state_flags() -> dict[str, str]:
    """%T calls a node that is both busy and reserved just `allocated`."""
    with suppress(ZelitError):  # StateComplete came with Slurm 21.08
        return {row[0]: row[1] for row in _sinfo("--Format=NodeList:0|,StateComplete:0")}
    return {}


def _in_own_reservation() -> set[str]:
    """Empty if the user names none, or only one that holds no nodes."""
    names = os.environ.get("SBATCH_RESERVATION")
    if not names:
        return set()
    listing = commands.call("sinfo", "--reservation", clusters=commands.chosen_clusters())
    rows = (line.split() for line in listing.splitlines())
    # Name, state, start, end, duration and nodes.
    ranges = [row[5] for row in rows if len(row) == 6 and row[0] in names.split(",")]
    nodes = ",".join(each for each in ranges if each != "(null)")
    return {row[0] for row in _sinfo(f"--nodes={nodes}", "--format=%N|%T")} if nodes else set()


def _sinfo(*options: str) -> list[list[str]]:
    return commands.table("sinfo", "--all", "--Node", *options, clusters=commands.chosen_clusters())
