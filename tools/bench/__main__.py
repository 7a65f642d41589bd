"""zelit's benchmark, on simulated devices. It prints the table of docs/performance.md."""

import os
import tempfile
from pathlib import Path

import cases
import click
import commands
import diff
import explain
import explore
import tracing

from zelit import progress

_SECTIONS = {
    "case": cases.against_cpp,
    "emulated": cases.on_the_card,
    "suite": cases.suite,
    "first-run": cases.first_run,
    "diff": diff.rows,
    "explain": explain.rows,
    "explore": explore.rows,
    "generate": commands.generate,
    "help": commands.usage,
    "tracing": tracing.cost,
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(_SECTIONS)))
def main(sections: tuple[str, ...]) -> None:
    """Measure the SECTIONS, or all of them, on two cores. Exit with 1 if a target is missed.

    Example: tools/run python tools/bench case explain
    """
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    load = os.getloadavg()[0]
    rows = []
    for name in sections or _SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            progress.say(f"measuring {name} ...")
            for row in _SECTIONS[name](Path(scratch)):
                progress.say(str(row))
                rows.append(row)
    cores = len(os.sched_getaffinity(0))
    print(f"SIMULATED, on {cores} cores of {_processor()}; load {load:.1f} at the start.\n")
    print("| what | measured | target |", "|---|---|---|", *rows, sep="\n")
    raise click.exceptions.Exit(not all(row.is_met for row in rows))


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(line.partition(": ")[2] for line in lines if line.startswith("model name"))


main(prog_name="tools/bench")
