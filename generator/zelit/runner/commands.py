"""What running a case's RUN lines gave: each command, and how it ended."""

import io
import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import NamedTuple

import zelit.trace.__main__
from zelit.trace.ledger import Ledger

TRACE_FILTER = (sys.executable, "-S", "-P", "-m", "zelit.trace")


class Command(NamedTuple):
    words: Sequence[str]
    status: int  # negative for a signal
    stdout: str = ""  # unless the next command of a pipeline read it
    stderr: str = ""

    @property
    def is_trace_filter(self) -> bool:
        return TRACE_FILTER[-1] in self.words


@dataclass(frozen=True)
class Execution:
    commands: Sequence[Command]
    succeeded: bool
    timed_out: bool = False
    ledger: Ledger | None = None  # that has read the trace, if this process ran it

    @property
    def case_status(self) -> int | None:
        """How the case itself ended, or None if it timed out. It feeds the ledger, or is first."""
        if self.timed_out:
            return None
        saving = [index for index, each in enumerate(self.commands) if "--save" in each.words]
        failures = [each.status for each in self.commands[: min(saving, default=1)] if each.status]
        return failures[0] if failures and not self.succeeded else 0


def filter_trace(
    arguments: Sequence[str], chunks: Iterable[bytes] = (), ledger: Ledger | None = None
) -> Command:
    """`python -m zelit.trace ARGUMENTS`, reading `chunks`, but in this process."""
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        status = zelit.trace.__main__.main(list(arguments), chunks, ledger or Ledger())
    return Command([*TRACE_FILTER, *arguments], status, stdout.getvalue(), stderr.getvalue())


def report(commands: Sequence[Command], limit: int) -> str:
    """Each command, with the first `limit` characters of each stream that it printed to."""
    lines = []
    for command in commands:
        lines.append(f"# executed command: {shlex.join(command.words)}")
        for name, text in (("stdout", command.stdout), ("stderr", command.stderr)):
            if text.strip():
                lines.append(f"# .---command {name}")
                lines += [f"# | {line}" for line in text[:limit].splitlines()]
                if len(text) > limit:
                    lines.append("# | (cut short: raise --param output_limit to see the rest)")
        if command.status:
            lines.append(f"# error: command failed with exit status: {command.status}")
    return "".join(f"{line}\n" for line in lines)
