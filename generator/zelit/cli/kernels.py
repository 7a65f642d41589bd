"""`zelit kernels`."""

import click

from zelit import progress
from zelit.cases.kernels import assemble_kernels, compile_kernels, differences, update
from zelit.resources import SUITES, TEMPLATES
from zelit.stacks.environment import numba_dpex_environment


@click.command("kernels")
@click.option("--check", is_flag=True, help="Write nothing; list what differs and exit with 1.")
def command(check: bool) -> None:
    """Compile the kernels to SPIR-V with numba-dpex.

    The first use installs numba-dpex, in an environment of its own.

    Example: zelit kernels --check
    """
    environment = numba_dpex_environment()
    with progress.if_slow("compiling the kernels"):
        compiled = compile_kernels(TEMPLATES / "kernels", environment.python, environment.variables)
    folder = SUITES / "kernels"
    compiled |= assemble_kernels(TEMPLATES / "kernels", folder)
    found = differences(compiled, folder) if check else update(compiled, folder)
    for name, state in found.items():
        done = "removed" if state == "stale" else "wrote"
        click.echo(f"{state if check else done}: {folder / name}")
    if check and found:
        click.echo("The SPIR-V is out of date: run `zelit kernels`.")
        raise SystemExit(1)
    click.echo(f"{len(compiled)} kernel files are current.")
