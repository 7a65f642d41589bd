"""Running the RUN lines that generated cases have, with no shell and no new interpreter.

    env NAME=VALUE... %python "%s" 2>&1 | %ledger | filecheck "%s"
    %raw | filecheck --check-prefix=PREFIX "%s"

The case is forked from a parent where that is safe. The ledger and filecheck run in this process.
"""

import re
import shlex
import signal
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from inspect import GEN_CLOSED, getgeneratorstate
from pathlib import Path
from typing import TypeVar

from zelit.cases.source import Source
from zelit.runner import checks, parents
from zelit.runner.commands import Command, Execution, filter_trace
from zelit.runner.setting import Setting
from zelit.supervisor import CAPTURED, Process
from zelit.trace.ledger import Ledger

_T = TypeVar("_T")

_WITH_SYCL, _WITHOUT_SYCL = "zelit.harness.application", "zelit.harness.raw.application"

_ASSIGNMENT = r'\w+=(?:[\w.,:/=+-]*|"[^"%$`\\]*")'  # with nothing that lit would expand
_FILECHECK = r'filecheck(?: --check-prefix=(?P<prefix>%profile|[\w-]+))? "%s"'
_FIRST = re.compile(
    rf'(?:env(?P<variables>(?: +{_ASSIGNMENT})*) +)?%python "%s" 2>&1 \| %ledger \| {_FILECHECK}'
)
_FURTHER = re.compile(rf"%raw \| {_FILECHECK}")


@dataclass(frozen=True)
class Pipelines:
    source: Source
    variables: dict[str, str]  # that `env` gives the case
    prefixes: list[str]  # the first is checked against the ledger, the rest against the raw trace

    @classmethod
    def of(cls, source: Source) -> "Pipelines | None":
        """None if the case has RUN lines of its own."""
        lines = source.values("RUN")
        # lit also finds these keywords in the middle of a line.
        if not lines or len(re.findall(r"RUN:|DEFINE:|END\.", source.text)) != len(lines):
            return None
        first, further = _FIRST.fullmatch(lines[0]), [*map(_FURTHER.fullmatch, lines[1:])]
        if not first or not all(further):
            return None
        assignments = (word.partition("=") for word in shlex.split(first["variables"] or ""))
        prefixes = [each["prefix"] or "CHECK" for each in (first, *further) if each]
        return cls(source, {name: value for name, _, value in assignments}, prefixes)

    def run(
        self, case: Path, setting: Setting, trace: Path, folder: Path, timeout: float
    ) -> Execution:
        """Start the case in `folder`. As in a shell, a line that fails is the last."""
        ledger = Ledger()

        def ledger_of(_: Process, output: Iterator[bytes]) -> Command:
            return filter_trace(["--save", str(trace)], output, ledger=ledger)

        status, lines = self.watch(case, setting, folder, timeout, ledger_of)
        assignments = [f"{name}={value}" for name, value in self.variables.items()]
        words = ["env", *assignments, str(setting.environment.python), "-P", str(case)]
        if status is None:
            return Execution([Command(words, -signal.SIGKILL)], succeeded=False, timed_out=True)
        commands = [Command(words, status)]
        for index, name in enumerate(self.prefixes):
            prefix = name.replace("%profile", setting.profile_prefix)
            text = filter_trace(["--plain", str(trace)]) if index else lines
            checked = checks.run(case, self.source.text, prefix, text.stdout)
            commands += [text._replace(stdout=""), checked]
            if any(command.status for command in commands):
                return Execution(commands, succeeded=False, ledger=ledger)
        return Execution(commands, succeeded=True, ledger=ledger)

    def watch(
        self,
        case: Path,
        setting: Setting,
        folder: Path,
        timeout: float,
        read: Callable[[Process, Iterator[bytes]], _T],
    ) -> tuple[int | None, _T]:
        """The case's exit status, or None if it timed out, and what `read` made of its output.

        `read` also gets the process whose deadline holds.
        """
        deadline = time.monotonic() + timeout
        python, variables = setting.environment.python, setting.variables | self.variables
        module = _harness_of(self.source)
        loads = [module, *_opencl_runtime(setting.environment.device.variables)] if module else []
        if loads and (parent := parents.find(python, loads, variables, deadline)):
            status = None
            try:
                made = read(parent.process, parent.fork(case, folder, variables))
                status = parent.wait()
            finally:
                if status is None:
                    parent.close()
            return status, made
        with Process([python, "-P", case], variables, cwd=folder, **CAPTURED) as process:
            process.deadline = deadline
            output = (data for _, data in process.read(process.output))
            made = read(process, output)
            if getgeneratorstate(output) != GEN_CLOSED:  # nobody reads on, so it would block
                return -signal.SIGPIPE, made
            return process.wait(), made


def _harness_of(source: Source) -> str | None:
    """The module that may be imported before this case starts, or None if it must start afresh."""
    calls = source.case_calls
    # What the case sets for itself would come too late for a library that is loaded already.
    if not calls or re.search(r"\benviron\b|putenv|unsetenv", source.text):
        return None
    return _WITHOUT_SYCL if any(call.args or call.keywords for call in calls) else _WITH_SYCL


def _opencl_runtime(device_variables: Mapping[str, str]) -> list[str]:
    """What a simulated device runs kernels with. It is not under test, and slow to load."""
    named = [Path(value) for value in device_variables.values()]
    runtimes = [path for path in named if path.name == "libintelocl.so"]
    # Its own TBB comes first, as in the device: an older stack's lacks functions that it needs.
    return [str(each) for path in runtimes for each in (path.with_name("libtbb.so.12"), path)]
