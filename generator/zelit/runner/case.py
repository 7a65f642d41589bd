"""Running one case, and judging it. lit's format calls this, and so can anything else.

    setting = Setting.of(environment, observe(environment), suites)
    result = run_case(path, setting, trace)

Call it from one thread of a process at a time. Each process keeps the parents that its cases are
forked from, so it pays to use one worker for many cases. A Setting and a Result can be pickled.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lit.BooleanExpression import BooleanExpression

from zelit.cases import unread
from zelit.cases.source import Source
from zelit.errors import ZelitError
from zelit.runner import shell, verdict
from zelit.runner.commands import Execution
from zelit.runner.pipelines import Pipelines
from zelit.runner.result import Result
from zelit.runner.setting import Setting
from zelit.runner.status import Status

TIMEOUT = 60  # seconds


def run_case(
    path: Path,
    setting: Setting,
    trace: Path,
    *,
    case_id: str | None = None,
    timeout: float = TIMEOUT,
    retries: int = 0,
    lit_test: Any = None,
    use_shell: bool = False,
) -> Result:
    """Run the case at `path`, and save its raw trace as `trace`.

    `case_id` is what baselines know it by, and by default its file's name. A case that fails is
    run up to `retries` more times. `lit_test` is given by lit, which has then checked the case's
    requirements, and whose configuration holds for the case's own RUN lines. With `use_shell` even
    the usual RUN lines go through lit's shell, and nothing is forked.
    """
    start = time.monotonic()
    path, trace = path.absolute(), trace.absolute()
    try:
        trace.parent.mkdir(parents=True, exist_ok=True)
        trace.unlink(missing_ok=True)  # an interrupted attempt's is no evidence for this one
    except OSError as error:
        return replace(verdict.error(f"can't write {trace}: {error.strerror}"), is_unsaved=True)
    try:
        source = Source.read(path)
        setting = setting.for_case(source.text)
        substitutions = lit_test.config.substitutions if lit_test else []
        for line, mistake in unread.checks(source, " ; ".join(f"{b}" for _, b in substitutions)):
            raise ZelitError(f"{path.name}:{line}: {mistake}")
        if lit_test is None and (lacks := _unmet_requirements(source, setting)):
            return verdict.unsupported(lacks, setting)
        execute = _executor(path, source, setting, trace, timeout, lit_test, use_shell)
        attempts, execution = 1, execute()
        while attempts <= retries and not (execution.succeeded or execution.timed_out):
            attempts, execution = attempts + 1, execute()
    except ZelitError as error:
        return verdict.error(str(error))
    result = verdict.Judge(case_id or path.name, path, source, setting, trace).result(execution)
    return replace(
        result,
        status=Status.FLAKY if result.status == Status.PASS and attempts > 1 else result.status,
        commands=execution.commands,
        attempts=attempts,
        seconds=time.monotonic() - start,
        trace=trace if trace.exists() else None,
    )


def _unmet_requirements(source: Source, setting: Setting) -> list[str]:
    """The terms of REQUIRES that are false, and with a ! those of UNSUPPORTED that are true."""

    def terms(keyword: str, value: bool) -> list[str]:
        listed = (term.strip() for line in source.values(keyword) for term in line.split(","))
        try:
            return [
                term
                for term in listed
                if term and BooleanExpression.evaluate(term, setting.features) == value
            ]
        except ValueError as error:
            raise ZelitError(f"{keyword}: {' '.join(str(error).split())}") from error

    return terms("REQUIRES", False) or [f"!{term}" for term in terms("UNSUPPORTED", True)]


def _executor(
    path: Path,
    source: Source,
    setting: Setting,
    trace: Path,
    timeout: float,
    lit_test: Any,
    use_shell: bool,
) -> Callable[[], Execution]:
    folder = Path(lit_test.getExecPath()).parent if lit_test else trace.parent
    folder.mkdir(parents=True, exist_ok=True)
    use_shell |= "FILECHECK_FEATURE_ENABLE" in setting.variables
    if not use_shell and (pipelines := Pipelines.of(source)):
        return partial(pipelines.run, path, setting, trace, folder, timeout)
    test = lit_test or shell.stand_alone(path, setting, folder)
    return partial(shell.run, test, setting, trace, timeout)
