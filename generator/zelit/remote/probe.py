"""`zelit probe --on`: a probe on each node, with its report and traces brought back."""

import json
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zelit import progress
from zelit.errors import ZelitError
from zelit.remote import job, payload, waiting
from zelit.remote.job import Job
from zelit.remote.payload import Payload
from zelit.remote.target import Target
from zelit.runner import closing, folders
from zelit.runner.text import counted, last_words, one_line

_REPORT, _TRACES = "zelit-probe.md", "zelit-probe-traces"  # in a job's folder


@dataclass(frozen=True)
class Answer:
    job: Job
    trouble: str | None

    @property
    def node(self) -> str:
        return self.job.node or self.job.ran_on or "the target"

    @property
    def error(self) -> str | None:
        """Python too exits with 1, when it fails. A verdict comes with its report."""
        if self.job.status in (0, 1) and self.job.output(_REPORT):
            return None
        said = last_words(self.job.output(job.STDERR))
        return one_line(self.trouble or said or "the job was cut off")

    def text(self, traces: Path | str) -> str:
        return self.job.output(job.STDOUT).replace(_TRACES, str(traces))

    def as_json(self, traces: Path) -> dict[str, Any]:
        try:
            return dict(json.loads(self.text(json.dumps(str(traces))[1:-1])))
        except (ValueError, TypeError) as error:
            raise ZelitError(f"the probe of {self.node} printed no JSON: {error}") from error

    def report(self, traces: Path) -> str:
        return self.job.output(_REPORT).replace(_TRACES, str(traces))

    def fetch_traces(self, traces: Path) -> None:
        try:
            if (self.job.folder / _TRACES).is_dir():
                shutil.copytree(self.job.folder / _TRACES, traces, dirs_exist_ok=True)
        except OSError as error:
            raise ZelitError(f"can't write {traces}: {error!s:.300}") from error


def ask(
    target: Target, each_node: bool, options: Mapping[str, str], words: Sequence[str]
) -> list[Answer]:
    """`words` are the probe's own options."""
    target.selection(options)
    nodes: Sequence[str | None] = target.nodes() if each_node else target.spread(None)
    nodes = list(dict.fromkeys(nodes))  # where the target chooses, once is enough
    folder = folders.new_in_cache("remote-probes")  # the cache is what a cluster's nodes share
    answers = []
    with tempfile.TemporaryDirectory(prefix="zelit-") as scratch:
        packed = Payload(target, options, Path(scratch))
        arguments = ["probe", f"--output={_REPORT}", *words, *packed.options]
        gpus = sys.maxsize if packed.may_use_gpus else 0  # it tests them all together
        jobs = [
            Job(n, folder / str(n), packed.launcher, arguments, payload.variables(), node, gpus)
            for n, node in enumerate(nodes, 1)
        ]
        with progress.if_slow(f"waiting for {counted(len(jobs), 'probe')}"):
            received = waiting.run_jobs(
                target, packed.parts, jobs, lambda *ending: answers.append(Answer(*ending))
            )
    if received:
        sys.exit(closing.SIGNALLED + received)
    return sorted(answers, key=lambda answer: answer.job.number)
