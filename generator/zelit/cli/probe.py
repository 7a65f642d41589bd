"""`zelit probe`."""

import json
import sys
from pathlib import Path

import click

from zelit import files, progress
from zelit.cli import completion
from zelit.cli.options import selecting, targeting
from zelit.errors import ZelitError
from zelit.probe import report, subject
from zelit.probe.examination import examine, traces_folder
from zelit.remote import address
from zelit.remote import probe as remote
from zelit.runner.text import one_line, printable


@click.command("probe")
@click.option(
    "--python",
    metavar="PATH",
    shell_complete=completion.file,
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
@targeting
@selecting
def command(
    python: str | None,
    timeout: float,
    output: Path | None,
    as_json: bool,
    on: tuple[str, ...],
    each_node: bool,
    options: dict[str, str],
) -> None:
    """List this host's stack, and test each GPU alone, then all together.

    Raw Level Zero and SYCL on each adapter go from a context to a kernel, a peer copy and a reading
    of free memory. What fails is traced again, to name the first failing call and its layer, and
    the known workarounds are tried.

    On hardware it examines your own runtime and loader, and needs no compiler. There --stack and
    --loader swap in zelit's, as a control.

    Exit status: 0 all well, 1 a finding, 2 wrong usage or a broken set-up.

    Example: zelit probe -o report.md

    Example: zelit probe --on slurm://gpu --each-node
    """
    if not 0 < timeout <= 3600:
        raise ZelitError(f"--timeout {timeout:g}: give more than 0 seconds, and at most 3600")
    if output and not (output.name and output.parent.is_dir()):
        raise ZelitError(f"-o {output}: give a file in a folder that exists")
    if output:
        files.check_writable("-o", output)
    if each_node and not on:
        raise ZelitError("--each-node goes with --on")
    if on:
        own = [
            f"--timeout={timeout}",
            *[f"--python={python}"] * bool(python),
            *["--json"] * as_json,
        ]
        answers = remote.ask(address.parse(on), each_node, options, own)
        sys.exit(_relay(answers, output, as_json, as_list=each_node or len(on) > 1))
    probe = examine(subject.choose(options, python), timeout, traces_folder(output))
    click.echo(json.dumps(probe.to_json(), indent=2) if as_json else report.text(probe))
    if output:
        given = {**options, "python": python}
        words = [word for name, value in given.items() if value for word in (f"--{name}", value)]
        files.write_atomically(output, report.markdown(probe, ["zelit", "probe", *words]))
    sys.exit(1 if probe.findings else 0)


def _relay(answers: list[remote.Answer], output: Path | None, as_json: bool, as_list: bool) -> int:
    """Say and write what each node's probe did, and return the exit status."""
    objects, reports = [], []
    folder = traces_folder(output)
    for answer in answers:
        node = one_line(answer.node)
        if answer.error:
            progress.say(f"error: no probe of {node}: {answer.error}")
            objects.append({"node": node, "verdict": "error", "reason": answer.error})
            reports.append(f"No probe of `{node}`: `{answer.error.replace('`', '')}`\n")
            continue
        traces = folder / (str(answer.job.number) if as_list else "")
        answer.fetch_traces(traces)
        reports.append(f"On `{node}`:\n\n" * as_list + answer.report(traces))
        if as_json:
            objects.append({"node": node, **answer.as_json(traces)})
        else:
            click.echo(f"On {node}:\n\n{printable(answer.text(traces))}")
    if as_json:
        click.echo(json.dumps(objects if as_list else objects[0], indent=2))
    statuses = {2 if answer.error else answer.job.status for answer in answers}
    if output and statuses != {2}:
        files.write_atomically(output, "\n".join(reports))
    return 1 if 1 in statuses else 2 if 2 in statuses else 0
