"""`zelit trace`: running any program, and explaining its trace."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from zelit import progress
from zelit.errors import ZelitError
from zelit.explain.explanation import BlindSpot, Explanation
from zelit.explain.reading import explain
from zelit.tracing import child, interpreter
from zelit.tracing.relay import Relay
from zelit.tracing.subject import Subject

# Each sends the loader's log or UR's somewhere else.
_DIVERTING = ("UR_L0_DEBUG", "ZE_DEBUG", "SYCL_UR_TRACE", "ZEL_LOADER_LOG_FILE")


def trace(
    arguments: Sequence[str], on: Subject, log: Path, with_ur: bool = True
) -> tuple[int, Explanation]:
    """Run the program with its trace going to `log`. The status is negative for a signal."""
    variables = {name: value for name, value in on.variables.items() if name not in _DIVERTING}
    # UR's setting for its log can't spell a path with these in it.
    parent = "/tmp" if re.search("[:;,]", tempfile.gettempdir()) else None
    try:
        with (
            tempfile.TemporaryDirectory(prefix="zelit-", dir=parent) as folder,
            log.open("wb", buffering=0) as file,
        ):
            relay = Relay(Path(folder), file, with_ur, needs_stderr=on.has_card)
            status = child.run(
                arguments, relay.variables(variables), relay.redirections, relay.start
            )
            relay.finish(status)
        with log.open("rb") as written, progress.if_slow("reading the trace"):
            explanation = _explained(written, str(log))
    except OSError as error:
        raise ZelitError(f"{error.filename or log}: {error.strerror}") from error
    explanation.simulated |= bool(on.simulation)
    explanation.notes += interpreter.notes(arguments[0], variables)
    if relay.error:
        explanation.notes.append(f"The trace is incomplete: {relay.error.strerror}.")
    if unset := [name for name in _DIVERTING if name in on.variables]:
        explanation.notes.append(
            f"These would divert the trace, and were unset for this run: {', '.join(unset)}."
        )
    if not any(version.part == "loader" for version in explanation.versions):
        explanation.notes.append(
            "No Level Zero loader logged anything. Either the program never started one, or the "
            "loader is too old to log: see `zelit probe`."
        )
    return status, explanation


def _explained(log: BinaryIO, name: str) -> Explanation:
    """The program has run by now, so a limit must not cost it its exit status."""
    try:
        return explain(log, name)
    except ZelitError as refusal:
        what = f"Anything: the trace could not be read ({refusal})."
        return Explanation(blind_spots=[BlindSpot(what, "Keep it with --log, and explain a part.")])
