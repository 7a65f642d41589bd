"""Whether sysman can serve its cases, as a process with no SYCL in it sees."""

import json
import signal
import tempfile
from pathlib import Path
from typing import Any

from zelit import supervisor
from zelit.stacks.features import FREE_MEMORY, MEMORY_MODULES

FEATURES = (MEMORY_MODULES, FREE_MEMORY)

_SECONDS = 20
_NEEDED_MIB = 2048  # a case holds 1600 at once
_CAP_SYS_ADMIN, _CAP_PERFMON = 21, 38


class _BrokenError(Exception):
    """The process crashed, hung or met an error."""


def lacks(
    python: Path, variables: dict[str, str], *, privileged: bool, shares_memory: bool
) -> dict[str, str]:
    """The reason for each of FEATURES that is missing.

    A constant reading is a lack only without the privilege. With it, the cases are to fail.
    """
    try:
        report = _ask(python, variables, weigh=not privileged and not shares_memory)
    except _BrokenError as error:
        # That is a fault and no lack, so the cases that only read are left to show it.
        return {FREE_MEMORY: f"a first reading of free memory {error}: see sysman/walk"}
    if "lack" in report:
        return dict.fromkeys(FEATURES, report["lack"])
    if shares_memory:
        reason = "an integrated GPU's free memory is the system's, which every process moves"
    elif not report.get("moves", True):
        reason = "free memory reads constant without the privilege: run as root or with CAP_PERFMON"
    elif (free := report["free"] >> 20) < _NEEDED_MIB:
        reason = f"the case needs {_NEEDED_MIB} MiB of free device memory, and there are {free}"
    else:
        return {}
    return {FREE_MEMORY: reason}


def may_read_free_memory(root: Path = Path("/")) -> bool:
    """Without the capability, in the host's own user namespace, all memory may read as free."""
    try:
        users, status = (
            (root / "proc/self" / name).read_text(errors="replace")
            for name in ("uid_map", "status")
        )
    except OSError:
        return False
    if users.split()[:3] != ["0", "0", "4294967295"]:
        return False
    effective = int((status.partition("CapEff:")[2].split() or ["0"])[0], 16)
    return bool(effective & (1 << _CAP_PERFMON | 1 << _CAP_SYS_ADMIN))


def _ask(python: Path, variables: dict[str, str], *, weigh: bool) -> Any:
    with tempfile.NamedTemporaryFile() as answer:
        command = [str(python), "-P", "-m", "zelit.harness.raw.observe", answer.name]
        status, output = supervisor.run([*command, *["weigh"] * weigh], variables, _SECONDS)
        if status is None:
            raise _BrokenError(f"hung for {_SECONDS} s")
        if report := answer.read():  # how it then exits is for the cases to judge
            return json.loads(report)
        if status < 0:
            raise _BrokenError(f"crashed ({signal.strsignal(-status)})")
        last = output.decode(errors="replace").strip().rpartition("\n")[2]
        raise _BrokenError(f"failed ({last or f'status {status}'})")
