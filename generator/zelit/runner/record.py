"""A run: a folder with run.json and each case's raw trace."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from zelit import progress
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.runner.status import Status
from zelit.stacks import cache, host
from zelit.stacks.environment import Environment
from zelit.stacks.observation import Observation

SCHEMA = 1
NAME = "run.json"

_KEPT_IN_CACHE = 5


@dataclass(frozen=True)
class Outcome:
    """One element of `tests`."""

    id: str
    adapter: str
    params: dict[str, str]
    rules: list[str]
    status: Status
    seconds: float
    signature: str | None = None  # its parts, joined by SEPARATOR
    summary: str | None = None  # why it failed, or was unsupported
    unexcused: list[str] = field(default_factory=list)  # the parts that no baseline expects
    unmet: list[str] = field(default_factory=list)  # the parts expected, that didn't happen
    trace: str | None = None  # relative to the run's folder


SEPARATOR = "; "


class Run:
    def __init__(self, folder: Path | None) -> None:
        """Start a run in `folder`, or else in the cache."""
        self.folder = _vacate(folder) if folder else _new_in_cache()
        self._record: dict[str, Any] = {
            "schema": SCHEMA,
            "zelit": version("zelit"),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "complete": False,
            "reason": None,
            "simulated": None,
            "selection": None,
            "stack": None,
            "host": host.describe(),
            "device": None,
            "tests": [],
        }
        # Fails closed: this is what a run that is killed leaves.
        self.finish([], "the run is still going, or was killed")

    def describe(self, observed: Sequence[tuple[Environment, Observation]]) -> None:
        environment, first = observed[0]
        self._record["simulated"] = first.simulated
        self._record["selection"] = environment.selection.options()
        if len(observed) > 1:
            del self._record["selection"]["adapter"]
        self._record["device"] = {"name": environment.device.name, "devices": first.devices}
        self._record["stack"] = {
            "name": environment.stack.name,
            "release": environment.stack.release,
            "dpctl": first.dpctl,
            "loader": first.loader,
            "adapters": {
                each.adapter: {
                    "platform": each.platform,
                    "features": sorted(each.features),
                    "libraries": each.libraries,
                    "variables": each.variables,
                }
                for _, each in observed
            },
        }
        self._write()

    def finish(self, outcomes: Sequence[Outcome], reason: str | None) -> None:
        """`reason` says why the run is not complete."""
        tests = sorted(map(asdict, outcomes), key=lambda test: (test["id"], test["adapter"]))
        self._record.update(complete=reason is None, reason=reason, tests=tests)
        self._write()

    def _write(self) -> None:
        write_atomically(self.folder / NAME, json.dumps(self._record, indent=1) + "\n")


def read(run: Path) -> dict[str, Any]:
    """The record of a run, given its folder or its run.json. `tests` holds Outcomes."""
    path = run / NAME if run.is_dir() else run
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        if record["schema"] != SCHEMA:
            raise ZelitError(f"{path}: schema {record['schema']!r}, but this zelit reads {SCHEMA}")
        tests = [test | {"status": Status(test["status"])} for test in record["tests"]]
        return record | {"tests": [Outcome(**test) for test in tests]}
    except OSError as error:
        raise ZelitError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ZelitError(f"{path} is not a run record: {error}") from error


def _vacate(folder: Path) -> Path:
    """Make room for a run, and lose nothing by it."""
    folder = folder.resolve()
    if (folder / NAME).is_file() and not Path.cwd().is_relative_to(folder):
        aside = next(path for n in count(1) if not (path := Path(f"{folder}.{n}")).exists())
        try:
            folder.rename(aside)
        except OSError as error:
            raise ZelitError(f"can't move the earlier run in {folder}: {error.strerror}") from error
        progress.say(f"the earlier run in {folder} is now {aside}")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ZelitError(f"{folder} is in use: a run needs a new or empty folder")
    return folder


def _new_in_cache() -> Path:
    runs = cache.root() / "runs"
    for old in sorted(runs.glob("*Z-[0-9]*"))[: 1 - _KEPT_IN_CACHE]:
        process = old.name.rpartition("-")[2]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            shutil.rmtree(old, ignore_errors=True)
    return runs / f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{os.getpid()}"
