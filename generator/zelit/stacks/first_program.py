"""Running a small program of the harness before any case, and saying why it failed."""

import os
import re
import shlex
import signal
from dataclasses import dataclass
from pathlib import Path

from zelit import supervisor
from zelit.devices import host
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.install import cache
from zelit.stacks.environment import Environment
from zelit.stacks.selection import Selection
from zelit.trace import dialects
from zelit.trace.ledger import Ledger

RECORDED = ("ZE_", "ZEL_", "ZES_", "ZET_", "UR_", "SYCL_", "ONEAPI_", "UMF_", "NEO", "ZELIT_")
_DEVICE_SAYS = re.compile("zelit-(refdev|card): ")
_SECONDS = 120


@dataclass(frozen=True)
class Program:
    """A program of the harness, and what is said if it fails."""

    environment: Environment
    words: list[str]
    variables: dict[str, str]
    logs: Path | None = None  # where a failure's log is kept. Default: in the cache.
    writes_report: bool = False  # to a file that is its last argument

    def run(self, report: str | None = None) -> bytes:
        command: list[str | Path] = [self.environment.python, "-P", "-m", *self._words(report)]
        variables = self.environment.variables | {"UR_L0_DEBUG": "1"} | self.variables
        status, trace = supervisor.run(command, variables, _SECONDS)
        if status is None:
            raise self.failure(f"hung for {_SECONDS} s", trace)
        if status < 0:
            raise self.failure(f"crashed: {signal.strsignal(-status)}", trace)
        if status:
            raise self.failure(f"ended with status {status}", trace)
        return trace

    def failure(self, what: str, trace: bytes) -> ZelitError:
        options = self.environment.selection.options()
        where = ", ".join(f"{name} {value}" for name, value in options.items())
        lines = [f"a first small program {what} ({where})", *_clues(self.environment, trace)]
        name = f"first-program-{cache.digest([ascii(where), *self.words])}.log"
        log = (self.logs or cache.root() / "logs") / name
        try:
            write_atomically(log, trace)
            lines.append(f"Its log is {log}, which `zelit explain` reads.")
        except ZelitError as error:
            lines.append(f"Its log is lost: {error}.")
        command = [
            *("zelit", "exec", *(word for n, v in options.items() for word in (f"--{n}", v)), "--"),
            *("env", "UR_L0_DEBUG=1", *(f"{n}={v}" for n, v in self.variables.items())),
            *("python", "-P", "-m", *self._words(os.devnull)),
        ]
        return ZelitError("\n  ".join([*lines, f"To run it again: {shlex.join(command)}"]))

    def _words(self, report: str | None) -> list[str]:
        return [*self.words, report] if self.writes_report and report else self.words


def callers_variables(environment: Environment) -> list[str]:
    """A sentence on the exported variables that reach the stack, if there are any."""
    given = environment.variables
    names = [name for name in sorted(os.environ) if given.get(name) == os.environ[name]]
    theirs = [name for name in names if name.startswith(RECORDED) and name != "ZELIT_CACHE"]
    spelt = ", ".join(f"{name}={os.environ[name]}" for name in theirs)
    return [f"Your environment sets {spelt}. Unset what you didn't mean to test."] if spelt else []


def _clues(environment: Environment, trace: bytes) -> list[str]:
    ledger = Ledger.of(trace)
    output = [line for line in map(dialects.plain, trace.splitlines()) if line.strip()]
    if ledger.stop and ledger.stop.text:
        details = [ledger.stop.text, *(line for line in output if _DEVICE_SAYS.search(line))][:3]
    else:
        details = [line for line in output if not dialects.is_trace(line)][-5:]
    details += map(str, ledger.findings[:3])
    if environment.selection.loader != Selection.loader:
        details.append(
            "The loader may be too old for this adapter: try the default, or adapter v1."
        )
    details += callers_variables(environment)
    if not environment.device.driver:
        details += host.hints()
    return details
