"""`zelit probe`."""

import json
import sys
from pathlib import Path

import click

from zelit import files
from zelit.cli.options import selecting
from zelit.errors import ZelitError
from zelit.triage.probe import report, subject
from zelit.triage.probe.examination import examine, traces_folder


@click.command("probe")
@click.option(
    "--python",
    metavar="PATH",
    help="The Python whose dpctl and runtime to examine. Default: the first on PATH with dpctl.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    default=10,
    help="How long a step may take before it is a hang. Default: 10.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a Markdown report for a bug tracker, with any traces in a folder beside it.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the summary.")
@selecting
def command(
    python: str | None, timeout: float, output: Path | None, as_json: bool, options: dict[str, str]
) -> None:
    """List this host's stack, and test each GPU alone, then all together.

    Raw Level Zero and SYCL on each adapter go from a context to a kernel, a peer copy and a reading
    of free memory. What fails is traced again, to name the first failing call and its layer, and
    the known workarounds are tried.

    On hardware it examines your own runtime and loader, and needs no compiler. There --stack and
    --loader swap in zelit's, as a control.

    Exit status: 0 all well, 1 a finding, 2 wrong usage or a broken set-up.

    Example: zelit probe -o report.md
    """
    if not 0 < timeout <= 3600:
        raise ZelitError(f"--timeout {timeout:g}: give more than 0 seconds, and at most 3600")
    if output and not (output.name and output.parent.is_dir()):
        raise ZelitError(f"-o {output}: give a file in a folder that exists")
    probe = examine(subject.choose(options, python), timeout, traces_folder(output))
    click.echo(json.dumps(probe.to_json(), indent=2) if as_json else report.text(probe))
    if output:
        given = {**options, "python": python}
        words = [word for name, value in given.items() if value for word in (f"--{name}", value)]
        files.write_atomically(output, report.markdown(probe, ["zelit", "probe", *words]))
    sys.exit(1 if probe.findings else 0)
