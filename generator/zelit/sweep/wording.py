"""A sweep's result, as text and as sweep.json."""

import signal
from collections import Counter
from collections.abc import Iterator
from importlib import metadata
from itertools import groupby
from pathlib import Path
from typing import Any

from zelit.runner import message
from zelit.runner.text import counted
from zelit.stacks.environment import Environment
from zelit.sweep.sweeping import Finding, Sweep
from zelit.sweep.trial import Verdict

SCHEMA = 1
NAME = "sweep.json"

_FRAMES, _WIDTH = 6, 120  # sweep.json has the whole backtrace
_LAST_WORDS = 2  # lines, which is what an assertion or an uncaught exception prints
_TALLIES = {
    Verdict.EXCEPTION: "gave an exception",
    Verdict.RECOVERY: "recovered",
    Verdict.FINDING: "went wrong",
    Verdict.NOT_REACHED: "never made that allocation",
    Verdict.ERROR: "had no verdict",
}


def lines(sweep: Sweep, rerun: str, folder: Path) -> Iterator[str]:
    """`rerun` is the command of this sweep, without an adapter."""
    for finding in sweep.findings:
        yield from _finding(finding, rerun, folder)
    for trial in sweep.in_order:
        if trial.verdict == Verdict.ERROR:
            yield f"no verdict for allocation {trial.name}: {trial.error}"
    for control in sweep.controls:
        if control.refusal:
            yield f"{control.adapter}: not swept: {control.refusal}"
            continue
        tally = Counter(t.verdict for t in sweep.trials if t.adapter == control.adapter)
        ends = "".join(f", {tally[v]} {words}" for v, words in _TALLIES.items() if tally[v])
        made = counted(control.allocations, "allocation")
        yield f"{control.adapter}: {made}, {counted(tally.total(), 'run')}{ends}"
        if control.usual:
            yield f"  left out, since the case has it anyway: {'; '.join(control.usual)}"


def as_json(sweep: Sweep, case_id: str, environment: Environment, folder: Path) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "zelit": metadata.version("zelit"),
        "case": case_id,
        "simulated": True,
        "selection": environment.selection.options(),
        "folder": str(folder),
        "complete": sweep.is_complete,
        "controls": sweep.controls,
        "findings": [
            {"symptom": each.symptom, "place": each.place, "runs": [t.name for t in each.trials]}
            for each in sweep.findings
        ],
        "runs": sweep.in_order,
    }


def _finding(finding: Finding, rerun: str, folder: Path) -> Iterator[str]:
    first = finding.trials[0]
    yield f"{finding.symptom} {finding.place}"[: 2 * _WIDTH]
    frames = first.crash.frames if first.crash else []
    library = (first.crash and first.crash.library) or ""
    start = next((depth for depth, frame in enumerate(frames) if frame.startswith(library)), 0)
    is_abort = finding.symptom.endswith(str(signal.strsignal(signal.SIGABRT)))
    fields = {
        "runs": list(_runs(finding)),
        "example": [f"allocation {first.name}, of {first.bytes} bytes, {first.moment}"],
        "exception": [first.exception] if first.exception else [],
        "ended in": [first.last_call] if first.last_call else [],
        "also": first.symptoms[1:],
        "output": first.crash.output[-_LAST_WORDS:] if first.crash and is_abort else [],
        "backtrace": [frame[:_WIDTH] for frame in frames[start : start + _FRAMES]],
        "rerun": [f"{rerun} --adapter {first.adapter} --only {first.allocation}"],
        "trace": [str(folder / first.trace)],
    }
    for name, values in fields.items():
        yield from message.field(name, values)
    yield ""


def _runs(finding: Finding) -> Iterator[str]:
    """For each adapter a line such as `v2: 14, 17-19`."""
    for adapter, trials in groupby(finding.trials, lambda trial: trial.adapter):
        spans = []
        for _, span in groupby(enumerate(trials), lambda pair: pair[1].allocation - pair[0]):
            first, *rest = (trial.allocation for _, trial in span)
            spans.append(f"{first}-{rest[-1]}" if rest else str(first))
        yield f"{adapter}: {', '.join(spans)}"
