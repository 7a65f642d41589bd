"""The lit format: one test for each case and adapter, judged against the baseline."""

import copy
import errno
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import lit.formats
import lit.Test
import lit.TestRunner

from zelit import stored
from zelit.cases.source import SMOKE, Source
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.install import cache
from zelit.runner import commands, journal, record, repeats, signals, verdict
from zelit.runner.case import TIMEOUT, run_case
from zelit.runner.record import SEPARATOR, Outcome, Selected
from zelit.runner.recording import Run
from zelit.runner.result import Result
from zelit.runner.setting import Setting
from zelit.runner.status import Status
from zelit.runner.text import printable

DEVICE_LOST = "device-lost"  # a file in the run's folder, by which one worker stops the others
UNSAVED = "unsaved"  # the metric of a result that says why the run's folder can't be written

_OUTPUT_LIMIT = 10240  # characters of each stream of a command, as in lit
_CODES = {
    Status.PASS: lit.Test.PASS,
    Status.FLAKY: lit.Test.FLAKYPASS,
    Status.XFAIL: lit.Test.XFAIL,
    Status.UNSUPPORTED: lit.Test.UNSUPPORTED,
    Status.XPASS: lit.Test.XPASS,
    Status.FAIL: lit.Test.FAIL,
    Status.CRASH: lit.Test.ResultCode("CRASH", "Crashed", True),
    Status.TIMEOUT: lit.Test.TIMEOUT,
    Status.ERROR: lit.Test.ResultCode("ERROR", "Errored", True),
}


class Case(lit.Test.Test):  # type: ignore[misc]
    """Named ID@ADAPTER, so that each adapter's result stands apart in every report."""

    def __init__(
        self, suite: Any, path: tuple[str, ...], config: Any, case_id: str, setting: Setting
    ) -> None:
        config = copy.copy(config)
        config.environment = setting.variables
        config.available_features = {*config.available_features, *setting.features}
        super().__init__(suite, (*path[:-1], f"{path[-1]}@{setting.adapter}"), config)
        self.id = case_id
        self.path = Path(suite.getSourcePath(path))
        self.name = f"{case_id}@{setting.adapter}"
        self.setting = setting
        self.earlier: Outcome | None = None  # from before the run was resumed

    @property
    def is_excluded(self) -> bool:
        return self.result is not None and self.result.code is lit.Test.EXCLUDED

    def read(self) -> str:
        return Source.read(self.path).text

    def would_repeat(self, earlier: Outcome) -> bool:
        """Whether that is a verdict on this very file, and the baseline still sees it alike."""
        expected = self.setting.baseline.expectation(self.id)
        return (
            earlier.status.is_verdict
            and earlier.digest == cache.digest([self.read()])
            and earlier.unexcused
            == [part for part in earlier.parts if not expected.excuses(part, earlier.crash)]
            and earlier.unmet == expected.unmet(earlier.parts)
        )

    def setResult(self, result: Any) -> None:
        """lit collects results in order, and on Ctrl-C calls all that it hasn't come to skipped."""
        if result.code is lit.Test.SKIPPED and not result.output:
            outcome = self.earlier or self.config.test_format.journalled.get(self.name)
            result = _as_recorded(outcome) if outcome else result
        super().setResult(result)

    def getFullName(self) -> str:
        return f"zelit :: {'/'.join(self.path_in_suite)}"  # alike on any device, for --filter

    def getSourcePath(self) -> str:
        return str(self.path)

    def isExpectedToFail(self) -> bool:
        return False  # XFAIL would excuse a crash too; only the baseline excuses


class _Unsaved(Exception):
    """A case's trace or outcome couldn't be written, so it is no use to run more."""


class CaseFormat(lit.formats.FileBasedTest):  # type: ignore[misc]
    _cannot_write: ClassVar = False  # each worker finds out for itself: no file could tell it

    def __init__(
        self,
        settings: Sequence[Setting],
        suites: Path,
        run: Run,
        discovered: list[Case],
        listing: Path | None,
        *,
        only_smoke: bool = False,
        is_fast: bool = True,
        repeat: int = 1,
    ) -> None:
        super().__init__()
        self._suites = suites.resolve()
        self._settings = settings
        self._run = run.folder
        self._outcomes = run.outcomes
        self._discovered = discovered
        self._listing = listing
        self._only_smoke = only_smoke
        self._is_fast = is_fast
        self._repeat = repeat

    @cached_property
    def journalled(self) -> dict[str, Outcome]:
        """What the workers have finished. Ask only once they have stopped."""
        return record.journalled(self._run)

    def __getstate__(self) -> dict[str, Any]:
        # lit sends the format to a worker with every test. It gives no earlier sign of its choice.
        if self._listing:
            _list_selected(self._discovered, self._listing)
            self._listing = None
        return self.__dict__ | {"_settings": [], "_discovered": [], "_outcomes": {}}

    def __deepcopy__(self, memo: object) -> "CaseFormat":
        return self  # a lit.local.cfg copies the configuration

    def getTestsForPath(
        self, suite: Any, path: tuple[str, ...], lit_config: Any, config: Any
    ) -> Iterator[Case]:
        file = Path(suite.source_root).resolve().joinpath(*path)
        is_case = file.suffix == ".py" and not file.name.startswith((".", "lit."))
        # A checkout's configuration is at its top, where there is other Python too.
        if is_case and file.is_relative_to(self._suites):
            case_id = file.relative_to(self._suites).as_posix()
            cases = [Case(suite, path, config, case_id, setting) for setting in self._settings]
            if self._only_smoke and SMOKE not in Source(cases[0].read()).tags:
                return
            for case in cases:
                earlier = self._outcomes.get(case.name)
                if earlier and case.would_repeat(earlier):
                    case.earlier = earlier
                else:
                    self._outcomes.pop(case.name, None)
            self._discovered += cases
            yield from cases

    def execute(self, test: Case, lit_config: Any) -> Any:
        signals.tether()
        if test.earlier:
            return _as_recorded(test.earlier, "(from before the run was resumed)\n")
        if (self._run / DEVICE_LOST).exists():
            return lit.Test.Result(lit.Test.SKIPPED, "not run: the device was lost")
        if CaseFormat._cannot_write:
            return lit.Test.Result(lit.Test.SKIPPED, "not run: the run's folder can't be written")
        try:
            return self._execute(test, lit_config)
        except _Unsaved as error:
            CaseFormat._cannot_write = True
            result = lit.Test.Result(_CODES[Status.ERROR], printable(str(error)))
            result.addMetric(UNSAVED, lit.Test.toMetricValue(str(error)))
            return result

    def _execute(self, test: Case, lit_config: Any) -> Any:
        source = Source(test.read())
        test.config.available_features -= test.setting.lacks(source.text)
        result, counts = self._refusal(test), dict[str, int]()
        if lit_config.noExecute and result is None:
            return lit.Test.Result(lit.Test.PASS)
        trace = self._run / "traces" / f"{test.name}.log"
        run_once = partial(self._run_case, test, trace)
        if result is None and self._repeat > 1:
            result, counts = repeats.worst_of(run_once, self._repeat, trace)
        result = result or run_once()
        if result.is_unsaved:
            raise _Unsaved(result.message.removeprefix("no verdict: "))
        if result.device_lost and test.setting.careful:
            (self._run / DEVICE_LOST).write_text(test.id)
        outcome = replace(self._outcome(test, source, result), repeats=counts)
        try:
            journal.append(self._run, outcome, durable=test.setting.careful)
        except ZelitError as error:
            raise _Unsaved(error) from error
        limit = int(lit_config.params.get("output_limit", _OUTPUT_LIMIT))
        # lit's JUnit drops control bytes after it has looked for `]]>`, which can make a new one.
        output = printable(f"{result.message}\n{commands.report(result.commands, limit)}".strip())
        return lit.Test.Result(
            _CODES[result.status],
            output,
            attempts=result.attempts,
            max_allowed_attempts=test.allowed_retries + 1,
        )

    def _refusal(self, test: Case) -> Result | None:
        """Why lit wouldn't run the case: its directives, its suite's configuration or an option."""
        if test.config.unsupported:
            reason = "the suite's configuration marks it as unsupported"
            return Result(Status.UNSUPPORTED, reason, reason)
        try:
            parsed = lit.TestRunner.parseIntegratedTestScript(test)
        except ValueError as error:
            return verdict.error(" ".join(str(error).split()))
        if not isinstance(parsed, lit.Test.Result):
            return None
        if parsed.code is not lit.Test.UNSUPPORTED:
            return verdict.error(parsed.output)
        lacks = test.getMissingRequiredFeatures()
        if lacks := lacks or [f"!{term}" for term in test.getUnsupportedFeatures()]:
            return verdict.unsupported(lacks, test.setting)
        return Result(Status.UNSUPPORTED, parsed.output, parsed.output)

    def _run_case(self, test: Case, trace: Path) -> Result:
        config = test.config
        variables = config.environment | {"LIT_CURRENT_TESTCASE": test.getFullName()}
        try:
            return run_case(
                test.path,
                replace(test.setting, variables=variables, features=config.available_features),
                trace,
                case_id=test.id,
                timeout=config.maxIndividualTestTime or TIMEOUT,
                retries=test.allowed_retries,
                lit_test=test,
                # A suite's own substitutions can give the usual RUN lines another meaning.
                use_shell=not self._is_fast or bool(config.substitutions) or not config.pipefail,
            )
        except MemoryError:
            return verdict.error("zelit ran out of memory while it read the case's trace")
        except OSError as error:  # as when no process can be started, or the cache's disk is full
            failed = verdict.error(f"{error.filename or test.path}: {error.strerror}")
            return replace(failed, is_unsaved=error.errno in (errno.ENOSPC, errno.EDQUOT))

    def _outcome(self, test: Case, source: Source, result: Result) -> Outcome:
        return Outcome(
            id=test.id,
            adapter=test.setting.adapter,
            params=source.params,
            rules=source.rules,
            status=result.status,
            seconds=round(result.seconds, 3),
            signature=SEPARATOR.join(result.signature) or None,
            summary=result.summary,
            unexcused=result.unexcused,
            unmet=result.unmet,
            trace=str(result.trace.relative_to(self._run)) if result.trace else None,
            message=printable(result.message.strip()) if result.problems or result.unmet else None,
            digest=cache.digest([source.text]),
            lacks=result.lacks,
            broken={str(problem.signature): problem.rule for problem in result.problems},
            known=result.known,
            crash=result.crash,
        )


def _as_recorded(outcome: Outcome, remark: str = "") -> Any:
    text = printable(remark + (outcome.message or outcome.summary or ""))
    result = lit.Test.Result(_CODES[outcome.status], text, outcome.seconds)
    result.start, result.pid = time.time() - outcome.seconds, os.getpid()  # for its time trace
    return result


def _list_selected(discovered: Sequence[Case], file: Path) -> None:
    """For whoever waits on another machine, and must know what is missing if this one dies."""
    selected = [(case, Source(case.read())) for case in discovered if not case.is_excluded]
    entries = [Selected(c.id, c.setting.adapter, its.params, its.rules) for c, its in selected]
    write_atomically(file, stored.to_json(entries))
