"""`zelit run`."""

import sys
from pathlib import Path

import click
import lit.main

from zelit.cli.options import selecting
from zelit.resources import SUITES


@click.command("run")
@click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@click.option("-o", "output", metavar="RUN", help="The run's folder. Default: one in the cache.")
@click.option("--filter", "pattern", metavar="REGEX", help="Run only the cases that match.")
@click.option(
    "-j",
    "jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Cases at a time. Default: one for each core, but one on hardware.",
)
@click.option(
    "--timeout", type=click.IntRange(1), metavar="SECONDS", help="For each case. Default: 60."
)
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@selecting
def command(
    paths: tuple[Path, ...],
    output: str | None,
    pattern: str | None,
    jobs: int | None,
    timeout: int | None,
    junit: str | None,
    options: dict[str, str],
) -> None:
    """Run the cases under each PATH with lit, or else all of ours, and keep a run record.

    LIT_OPTS passes further options to lit.

    Example: zelit run suites/accounting --adapter v2 -o my-run
    """
    params = {**options, "run": output, "gpu-jobs": jobs}
    flags = {"filter": pattern, "workers": jobs, "timeout": timeout, "xunit-xml-output": junit}
    sys.argv = [
        "lit",
        "--succinct" if sys.stdout.isatty() else "--no-progress-bar",
        "--verbose",
        *(f"--param={name}={value}" for name, value in params.items() if value),
        *(f"--{name}={value}" for name, value in flags.items() if value),
        "--",
        *map(str, paths or [SUITES]),
    ]
    lit.main.main()
