"""What a run on a target was asked to do. Its record keeps this, as `target`, for resuming."""

from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePath
from typing import Any

from zelit import stored
from zelit.errors import ZelitError
from zelit.remote import job
from zelit.remote.job import Job
from zelit.remote.payload import Payload
from zelit.runner.recording import Run

SHARDS = "shards"  # in the run's folder, with a job's folder for each

# In a shard's folder.
JUNIT = "junit.xml"
LISTING = "selected.json"

_GPUS = 2  # no case uses more


@dataclass
class Request:
    on: list[str]
    paths: list[str]  # absolute, like the driver's among the options
    options: dict[str, str]
    flags: dict[str, str]  # further options of `zelit run`, as spelled; a switch has no value
    variables: dict[str, str]
    junit: str | None
    each_node: bool
    nodes: list[str | None] = field(default_factory=list)  # for each shard, the one that it needs
    content: str | None = None  # a digest of all that was sent
    facts: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run) -> "Request":
        try:
            return stored.convert(run.record.target, cls)
        except ZelitError as error:
            raise ZelitError(f"can't resume {run.folder}: in its `target`, {error}") from error

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def jobs(self, run: Path, payload: Payload) -> list[Job]:
        arguments: list[str | PurePath] = [
            *("run", "-o", job.RUN, f"--junit={JUNIT}"),
            *(word for flag in self.flags.items() for word in flag if word),
            *payload.options,
            *(payload.cases(Path(path)) for path in self.paths),
        ]
        gpus = _GPUS if payload.may_use_gpus else 0
        shards = run / SHARDS
        return [
            Job(n, shards / str(n), payload.launcher, arguments, self._variables(n), node, gpus)
            for n, node in enumerate(self.nodes, 1)
        ]

    def _variables(self, number: int) -> dict[str, str]:
        words = [self.variables.get("LIT_OPTS", ""), f"--param=listing={LISTING}"]
        if len(self.nodes) > 1 and not self.each_node:
            # lit's usual order goes by each node's earlier runs, so the shards would overlap.
            words += ["--order=lexical", f"--num-shards={len(self.nodes)}", f"--run-shard={number}"]
        return self.variables | {"LIT_OPTS": " ".join(words).strip()}
