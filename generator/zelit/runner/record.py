"""A run's record, run.json, and reading it. docs/formats.md has every field."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zelit import stored
from zelit.errors import ZelitError
from zelit.runner import hardware_pass, journal
from zelit.runner.crash import Crash
from zelit.runner.status import Status

SCHEMA = 1
NAME = "run.json"
SEPARATOR = "; "

# Fails closed: this stands in the record from the start, so it is what SIGKILL leaves.
UNFINISHED = "the run is still going, or was killed"
CHANGED = "its set-up has changed"

_ABSENT_IF_NULL = ("lit", "target", "shards")


@dataclass(frozen=True)
class Selected:
    """A case on one adapter."""

    id: str
    adapter: str
    params: dict[str, str]
    rules: list[str]

    @property
    def name(self) -> str:
        return f"{self.id}@{self.adapter}"


@dataclass(frozen=True)
class Outcome(Selected):
    """One element of `tests`."""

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
    crash: Crash | None = None
    repeats: dict[str, int] = field(default_factory=dict)  # under --repeat, the runs by status

    @property
    def parts(self) -> list[str]:
        return self.signature.split(SEPARATOR) if self.signature else []


@dataclass(frozen=True)
class Adapter:
    platform: str
    features: list[str]
    libraries: list[str]
    variables: dict[str, str]


@dataclass(frozen=True)
class Stack:
    name: str
    release: str
    dpctl: str
    loader: str
    adapters: dict[str, Adapter]
    digests: dict[str, str] = field(default_factory=dict)  # by the library's file name
    replaced: dict[str, str] = field(default_factory=dict)  # by --library: each file, by library


@dataclass(frozen=True)
class Device:
    """As Level Zero lists it."""

    name: str
    pci_id: str
    driver_version: str
    features: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Devices:
    name: str  # as --device would choose them
    devices: list[Device]
    driver_release: str | None = None  # of Intel's driver, on the emulated card


@dataclass(frozen=True)
class Gpu:
    """As the PCI bus lists it."""

    pci_id: str
    address: str = ""
    kernel_driver: str | None = None
    render_node: str | None = None
    accessible: bool = False


@dataclass(frozen=True)
class Host:
    kernel: str
    gpus: list[Gpu]
    machine: str = "unknown"
    libc: str | None = "unknown"
    dxg: bool = False  # WSL2's way to a GPU is there


@dataclass(frozen=True)
class Invocation:
    """How lit was started, so that --resume can start it again."""

    folder: str
    arguments: list[str]
    variables: dict[str, str]


@dataclass(frozen=True)
class Shard:
    number: int
    node: str | None
    status: str
    reason: str | None
    run: str | None  # its own run's folder, under --each-node
    stack: Stack | None
    host: Host | None
    device: Devices | None


@dataclass(kw_only=True)
class Record:
    schema: int = SCHEMA
    zelit: str
    started: str
    resumed: list[str] = field(default_factory=list)
    complete: bool
    reason: str | None  # why it is not complete
    hardware_pass: bool = False
    no_hardware_pass: str | None = None
    # This, `selection`, `stack` and `device` are None until the set-up has come to a device.
    simulated: bool | None
    lit: Invocation | None = None
    selection: dict[str, str] | None
    stack: Stack | None
    host: Host
    device: Devices | None
    not_run: list[str] = field(default_factory=list)
    tests: list[Outcome]
    target: dict[str, Any] | None = None  # under --on; remote/ knows its fields
    shards: list[Shard] | None = None

    @property
    def fault(self) -> str | None:
        """The one that was planted."""
        return (self.selection or {}).get("fault")

    @property
    def driver_release(self) -> str | None:
        return self.device.driver_release if self.device else None

    def with_tests(self, outcomes: Iterable[Outcome]) -> "Record":
        """The hardware pass is worked out anew each time, and never taken on a file's word."""
        tests = sorted(outcomes, key=lambda outcome: (outcome.id, outcome.adapter))
        not_run = sorted({*self.not_run} - {outcome.name for outcome in tests})
        record = replace(self, not_run=not_run, tests=tests)
        obstacle = hardware_pass.obstacle(record)
        return replace(record, hardware_pass=not obstacle, no_hardware_pass=obstacle)

    def as_json(self, **leading: str) -> str:
        fields = leading | stored.fields_of(self)
        kept = {k: v for k, v in fields.items() if v is not None or k not in _ABSENT_IF_NULL}
        return stored.to_json(kept, indent=1)


@dataclass(frozen=True)
class _Versioned:
    schema: int


def locate(run: Path) -> Path:
    """The run.json of a run that is named by its folder or by that file."""
    return run / NAME if run.is_dir() else run


def read(run: Path) -> Record:
    """The record of a run. If the run was cut short, `tests` has the journal's outcomes too."""
    path = locate(run)
    try:
        fields = stored.from_json(path.read_bytes(), dict[str, Any])
        if (schema := stored.convert(fields, _Versioned).schema) != SCHEMA:
            raise ZelitError(f"it has schema {schema}, but this zelit reads {SCHEMA}")
        record = stored.convert(fields, Record)
        outcomes = _by_name(record.tests) | ({} if record.complete else journalled(path.parent))
    except OSError as error:
        raise ZelitError(f"{error.filename}: {error.strerror}") from error
    except ZelitError as error:
        raise ZelitError(f"{path} is not a run record: {error}") from error
    return record.with_tests(outcomes.values())


def journalled(folder: Path) -> dict[str, Outcome]:
    return _by_name(stored.convert(entry, Outcome) for entry in journal.entries(folder))


def _by_name(outcomes: Iterable[Outcome]) -> dict[str, Outcome]:
    """Of a case that was named twice, the worse outcome counts."""
    return {each.name: each for each in sorted(outcomes, key=lambda each: each.status.rank)}
