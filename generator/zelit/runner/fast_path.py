"""Running the two pipelines that generated cases have, without starting an interpreter.

    env NAME=VALUE... %python "%s" 2>&1 | %ledger | filecheck "%s"
    %raw | filecheck --check-prefix=PREFIX "%s"

lit still parses, substitutes, times and reports, and its shell runs every other pipeline.
"""

import ast
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import lit.TestRunner
from lit.ShCommands import Pipeline
from lit.ShellEnvironment import ShellCommandResult

from zelit.errors import ZelitError
from zelit.runner import filters, parents
from zelit.runner.filters import Ending
from zelit.runner.setting import TRACE_FILTER, Setting

_WITH_SYCL, _WITHOUT_SYCL = "zelit.harness.application", "zelit.harness.raw.application"
_BOTH_STREAMS = [((">&", 2), "1")]  # 2>&1, as lit parses it
_ASSIGNMENT = re.compile(r"\w+=.*")
_PREFIX_OPTION = re.compile(r"--check-prefix(es)?=.+")
_KILLED = Ending(-signal.SIGKILL)


@contextmanager
def taken(setting: Setting, folder: str) -> Iterator[None]:
    """Within this, lit's shell offers us each pipeline first. It starts a case in `folder`."""
    shell = lit.TestRunner._executeShCmd

    def execute(command: Any, state: Any, results: list[Any], timer: Any) -> Any:
        try:
            is_plain = _is_plain(state, folder, setting)
            endings = _run(command, state, timer, setting) if is_plain else []
        except BaseException:
            timer.cancel()  # lit doesn't, and the worker would wait for it
            raise
        if not endings:
            return shell(command, state, results, timer)
        for each, (status, stdout, stderr) in zip(command.commands, endings, strict=True):
            results.append(ShellCommandResult(each, stdout, stderr, status, timer.timeoutReached()))
        statuses = [ending.status for ending in reversed(endings)]
        return next(filter(None, statuses), 0) if command.pipe_err else statuses[0]

    lit.TestRunner._executeShCmd = execute
    try:
        yield
    finally:
        lit.TestRunner._executeShCmd = shell


def _is_plain(state: Any, folder: str, setting: Setting) -> bool:
    """Whether no earlier RUN line has changed the shell, and filecheck has no settings."""
    return (
        (state.cwd, state.umask, state.ulimit) == (folder, -1, {})
        and setting.variables.items() <= state.env.items()
        and "FILECHECK_FEATURE_ENABLE" not in state.env
    )


def _run(pipeline: Any, state: Any, timer: Any, setting: Setting) -> list[Ending]:
    """How each command ended, or nothing if the pipeline is not one of the two."""
    if not isinstance(pipeline, Pipeline) or pipeline.negate or timer.timeoutReached():
        return []
    commands = [each.args for each in pipeline.commands]
    redirects = [each.redirects for each in pipeline.commands]
    # Globs and %{readfile} are expanded by lit's shell.
    if not all(isinstance(word, str) and "%{" not in word for each in commands for word in each):
        return []
    if not _is_filecheck(commands[-1]):
        return []
    if redirects == [[], []] and _is_filter(commands[0], "--plain"):
        endings = [filters.trace(commands[0][-2:])]
    elif redirects == [_BOTH_STREAMS, [], []] and _is_filter(commands[1], "--save"):
        endings = _run_case(commands[0], commands[1][-2:], state, timer, setting)
    else:
        return []
    if not endings:
        return []
    *earlier, ledger = endings
    checked = _KILLED if ledger is _KILLED else filters.check(commands[-1][1:], ledger.stdout)
    return [*earlier, ledger._replace(stdout=""), checked]


def _run_case(
    words: list[str], saving: list[str], state: Any, timer: Any, setting: Setting
) -> list[Ending]:
    """How the case and its ledger ended, or nothing if the case can't be forked."""
    python, case, env = str(setting.environment.python), words[-1], words[:-3]
    if words[-3:-1] != [python, "-P"] or env[:1] not in ([], ["env"]):
        return []
    if not all(map(_ASSIGNMENT.fullmatch, env[1:])) or not (module := _harness_of(case)):
        return []
    variables = state.env | dict(word.split("=", 1) for word in env[1:])
    parent = parents.find(python, module, variables)
    if parent.process.poll() is None:
        timer.addProcess(parent.process)  # at the timeout, lit kills it and all below it
    if not parent.can_fork:
        return [_KILLED, _KILLED] if timer.timeoutReached() else []
    with parent.fork(case, state.cwd, variables) as output:
        ledger = filters.trace(saving, parent.read(output))
    status = parent.wait()
    if timer.timeoutReached():
        parent.close()
        return [_KILLED, _KILLED]
    if status is None:
        raise ZelitError("the process that the case was forked from has been killed")
    return [Ending(status), ledger]


def _harness_of(case: str) -> str | None:
    """The module that may be imported before this case starts, or None if it must start afresh."""
    try:
        text = Path(case).read_bytes() if Path(case).is_absolute() else b""
        nodes = list(ast.walk(ast.parse(text)))
    except (OSError, SyntaxError, ValueError):
        return None
    calls = [n for n in nodes if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "case"]
    # What the case sets for itself would come too late for a library that is loaded already.
    if not calls or re.search(rb"\benviron\b|putenv|unsetenv", text):
        return None
    return _WITHOUT_SYCL if any(call.args or call.keywords for call in calls) else _WITH_SYCL


def _is_filter(words: list[str], option: str) -> bool:
    return words[:-1] == [*TRACE_FILTER, option] and Path(words[-1]).is_absolute()


def _is_filecheck(words: list[str]) -> bool:
    return (
        words[0] == "filecheck"
        and all(map(_PREFIX_OPTION.fullmatch, words[1:-1]))
        and Path(words[-1]).is_absolute()
    )
