"""Running a case's own RUN lines, with lit's parser, substitutions and shell as a library."""

import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import lit.Test
from lit import ShUtil, TestRunner
from lit.ShellEnvironment import ShellEnvironment

from zelit.cases.source import Source
from zelit.errors import ZelitError
from zelit.runner.commands import Command, Execution
from zelit.runner.setting import Setting


def stand_alone(case: Path, setting: Setting, folder: Path) -> Any:
    """The test that lit would make of a case, in a suite with no configuration of its own."""
    config = SimpleNamespace(
        available_features=setting.features,
        limit_to_features=set(),
        substitutions=[],
        recursiveExpansionLimit=None,
        pipefail=True,
    )
    suite = SimpleNamespace(
        test_times={},
        getSourcePath=lambda path: str(case),
        getExecPath=lambda path: str(folder / case.name),
    )
    return lit.Test.Test(suite, (case.name,), config)


def run(test: Any, setting: Setting, trace: Path, timeout: float) -> Execution:
    """`test` is lit's, of a case whose requirements are met."""
    folder, temporary = TestRunner.getTempPaths(test)
    Path(folder).mkdir(parents=True, exist_ok=True)
    script = TestRunner.parseIntegratedTestScript(test)
    if isinstance(script, lit.Test.Result):
        raise ZelitError(script.output)
    text = Source.read(Path(test.getSourcePath())).text
    substitutions = setting.substitutions(text, trace)
    substitutions += TestRunner.getDefaultSubstitutions(test, folder, temporary)
    conditions = dict.fromkeys(test.config.available_features, True)
    try:
        lines = TestRunner.applySubstitutions(
            script, substitutions, conditions, test.config.recursiveExpansionLimit
        )
    except ValueError as error:
        raise ZelitError(str(error)) from error

    state = ShellEnvironment(str(Path(folder).parent), setting.variables)
    results: list[Any] = []
    status, timed_out = TestRunner.executeShCmd(
        _joined([_parsed(line, test.config.pipefail) for line in lines]), state, results, timeout
    )
    commands = [
        Command([*map(str, each.command.args)], each.exitCode, each.stdout, each.stderr)
        for each in results
    ]
    return Execution(commands, succeeded=status == 0 and not timed_out, timed_out=bool(timed_out))


def _parsed(line: str, pipefail: bool) -> Any:
    labelled = re.fullmatch(TestRunner.kPdbgRegex, line)
    where, command = labelled.groups() if labelled else ("a RUN line", line)
    try:
        return ShUtil.ShParser(command.strip() or ":", False, pipefail).parse()
    except Exception as error:  # lit's parser raises whatever it runs into
        raise ZelitError(f"lit's shell can't parse {where}: {command.strip()}") from error


def _joined(lines: list[Any]) -> Any:
    """The lines with && between them, as a balanced tree, since lit's shell recurses into it."""
    half = len(lines) // 2
    return ShUtil.Seq(_joined(lines[:half]), "&&", _joined(lines[half:])) if half else lines[0]
