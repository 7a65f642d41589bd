"""A run: a folder with run.json and each case's raw trace. docs/formats.md has every field."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from zelit.devices import host
from zelit.devices.device import REFERENCE
from zelit.errors import ZelitError, unknown
from zelit.files import write_atomically
from zelit.runner import folders, hardware_pass, journal, shape
from zelit.runner.status import Status
from zelit.stacks.environment import Environment
from zelit.stacks.observation import Observation

SCHEMA = 1
NAME = "run.json"
SEPARATOR = "; "

# Fails closed: this stands in the record from the start, so it is what SIGKILL leaves.
UNFINISHED = "the run is still going, or was killed"
CHANGED = "its set-up has changed"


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
    message: str | None = None  # of a failure, less lit's own report
    digest: str | None = None  # of the case's file
    node: str | None = None  # where it ran, under --on
    lacks: list[str] = field(default_factory=list)  # the requirements that the set-up didn't meet
    broken: dict[str, str] = field(default_factory=dict)  # the rule that each part breaks
    known: dict[str, str] = field(default_factory=dict)  # the known fault that a part is

    @property
    def name(self) -> str:
        return f"{self.id}@{self.adapter}"

    @property
    def parts(self) -> list[str]:
        return self.signature.split(SEPARATOR) if self.signature else []


class Run:
    """A run that this process is writing."""

    def __init__(self, folder: Path, record: dict[str, Any]) -> None:
        self.folder = folder
        self.record = record
        self.outcomes: dict[str, Outcome] = {each.name: each for each in record["tests"]}

    @classmethod
    def start(cls, folder: Path | None) -> "Run":
        """A new run in `folder`, or else in the cache."""
        folder = folders.vacate(folder, NAME) if folder else folders.new_in_cache("runs")
        folders.hold(folder)
        record = {
            "schema": SCHEMA,
            "zelit": version("zelit"),
            "started": _now(),
            "resumed": [],
            "complete": False,
            "reason": UNFINISHED,
            "hardware_pass": False,
            "no_hardware_pass": None,
            "simulated": None,
            "lit": {
                "folder": str(Path.cwd()),
                "arguments": sys.argv[1:],
                "variables": {k: v for k, v in os.environ.items() if k.startswith("LIT_")},
            },
            "selection": None,
            "stack": None,
            "host": host.describe(),
            "device": None,
            "not_run": [],
            "tests": [],
        }
        run = cls(folder, record)
        run._write()
        return run

    @classmethod
    def reopen(cls, run: Path) -> "Run":
        """An earlier run. Nothing in it changes until `describe` has accepted the set-up."""
        folder = locate(run).parent.resolve()
        if folder.is_dir():
            folders.hold(folder)
        return cls(folder, read(run))

    def describe(self, observed: Sequence[tuple[Environment, Observation]], resumed: bool) -> None:
        """Record the set-up. Outcomes from two set-ups never share a run."""
        set_up = _set_up(observed)
        if self.outcomes and (changed := list(_changes(_tested(self.record), _tested(set_up)))):
            raise ZelitError(
                f"can't resume {self.folder}, for {CHANGED}: {', '.join(changed)}. Start a new run."
            )
        if resumed:
            self.note_resumed()
        self.record.update(set_up)
        self.finish(UNFINISHED)

    def note_resumed(self) -> None:
        self.record["resumed"] = [*self.record.get("resumed", []), _now()]

    def collect(self) -> None:
        """Take in what lit's workers have put in the journal."""
        self.outcomes |= _journalled(self.folder)

    def finish(self, reason: str | None, not_run: Iterable[str] = ()) -> None:
        """`reason` says why the run is not complete."""
        self.record.update(complete=reason is None, reason=reason, not_run=sorted(not_run))
        self._write()
        journal.clear(self.folder)

    def _write(self) -> None:
        self.record = _with_tests(self.record, self.outcomes.values())
        # Durable, for the journal is cleared next, and a case may take the machine down.
        write_atomically(self.folder / NAME, as_json(self.record) + "\n", durable=True)


def as_json(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=1, default=asdict)


def locate(run: Path) -> Path:
    """The run.json of a run that is named by its folder or by that file."""
    return run / NAME if run.is_dir() else run


def read(run: Path) -> dict[str, Any]:
    """The record of a run. `tests` holds Outcomes, the journal's too if the run was cut short."""
    path = locate(run)
    try:
        record = json.loads(path.read_bytes())
        shape.check(record, {"schema": float})
        if record["schema"] != SCHEMA:
            raise ZelitError(f"it has schema {record['schema']}, but this zelit reads {SCHEMA}")
        shape.check(record, shape.RECORD)
        outcomes = _by_name(map(_outcome, record["tests"]))
        if not record["complete"]:
            outcomes |= _journalled(path.parent)
    except OSError as error:
        raise ZelitError(f"{error.filename}: {error.strerror}") from error
    except (ValueError, RecursionError, ZelitError) as error:
        raise ZelitError(f"{path} is not a run record: {error}") from error
    return _with_tests(record, outcomes.values())


def _with_tests(record: dict[str, Any], outcomes: Iterable[Outcome]) -> dict[str, Any]:
    """The hardware pass is worked out anew each time, and never taken on a file's word."""
    tests = sorted(outcomes, key=lambda outcome: (outcome.id, outcome.adapter))
    not_run = sorted({*record.get("not_run", [])} - {outcome.name for outcome in tests})
    record = record | {"not_run": not_run, "tests": tests}
    obstacle = hardware_pass.obstacle(record, (outcome.status for outcome in tests))
    return record | {"hardware_pass": not obstacle, "no_hardware_pass": obstacle}


def _outcome(test: Any) -> Outcome:
    shape.check(test, shape.OUTCOME)
    if test["status"] not in list(Status):
        raise unknown("status", test["status"], Status)
    known = {each.name: test[each.name] for each in fields(Outcome) if each.name in test}
    known["status"] = Status(test["status"])
    return Outcome(**known)


def _journalled(folder: Path) -> dict[str, Outcome]:
    return _by_name(map(_outcome, journal.entries(folder)))


def _by_name(outcomes: Iterable[Outcome]) -> dict[str, Outcome]:
    """Of a case that was named twice, the worse outcome counts."""
    return {each.name: each for each in sorted(outcomes, key=lambda each: each.status.rank)}


def _set_up(observed: Sequence[tuple[Environment, Observation]]) -> dict[str, Any]:
    environment, first = observed[0]
    selection = environment.selection.options()
    if len(observed) > 1:
        del selection["adapter"]
    libraries = sorted({Path(path) for _, each in observed for path in each.libraries})
    return {
        "zelit": version("zelit"),
        "simulated": first.simulated or not environment.device.backend.is_physical,
        "selection": selection,
        "host": host.describe(),
        "device": {"name": environment.device.name, "devices": first.devices}
        | ({"driver_release": first.driver_release} if first.driver_release else {}),
        "stack": {
            "name": environment.stack.name,
            "release": environment.stack.release,
            "dpctl": first.dpctl,
            "loader": first.loader,
            # A build keeps its path and version when it is rebuilt. The OpenCL runtime is pinned.
            "digests": {p.name: _digest(p) for p in libraries if "intelocl" not in p.name},
            "replaced": {name: str(file) for name, file in environment.stack.replaced.items()},
            "adapters": {
                each.adapter: {
                    "platform": each.platform,
                    "features": sorted(each.features),
                    "libraries": each.libraries,
                    "variables": each.variables,
                }
                for _, each in observed
            },
        },
    }


def _tested(set_up: dict[str, Any]) -> dict[str, Any]:
    """Without zelit's own version and builds, so that an upgrade of zelit is no change."""
    own = ["libzelit_bridge", "libzelit_card"]
    if set_up["device"] and set_up["device"]["name"].startswith(REFERENCE.name):
        own.append("libzelit_refdev")

    def is_own(item: object) -> bool:
        return isinstance(item, str) and Path(item).name.startswith(tuple(own))

    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {k: without(v) for k, v in value.items() if not (is_own(k) or is_own(v))}
        return [each for each in value if not is_own(each)] if isinstance(value, list) else value

    stack = set_up["stack"] and {"replaced": {}} | set_up["stack"]  # which older records lack
    return set_up | {"zelit": None, "stack": without(stack)}


def _changes(old: dict[str, Any], new: dict[str, Any], where: str = "") -> Iterable[str]:
    """The fields of `new` that differ. At the top, `old` has other fields besides."""
    for key in {**new, **(old if where else {})}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changes(before, after, f"{where}{key}.")
        elif not _is_as_before(key, before, after):
            yield f"{where}{key}"


def _is_as_before(key: str, before: Any, after: Any) -> bool:
    if not (isinstance(before, list) and isinstance(after, list)):
        return bool(before == after)
    if key == "features":  # a later zelit asks the same device about more of them
        return all(feature in after for feature in before)
    if key == "devices" and len(before) == len(after):
        return not any(any(_changes(*pair, key)) for pair in zip(before, after, strict=True))
    return before == after


def _digest(library: Path) -> str:
    try:
        with library.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]
    except OSError as error:
        raise ZelitError(f"can't read {library}: {error.strerror}") from error


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
