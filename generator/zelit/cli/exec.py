"""`zelit exec`."""

import os
import signal

import click

from zelit import progress
from zelit.cli.options import check_program, selecting
from zelit.errors import ZelitError
from zelit.install import usage
from zelit.stacks import catalogue, compiler, pytest_tools
from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection

_DPEX_PYTHON = "dpex-python"


@click.command("exec", context_settings={"allow_interspersed_args": False})
@click.argument(
    "arguments", metavar="-- COMMAND...", nargs=-1, required=True, callback=check_program
)
@selecting
def command(arguments: tuple[str, ...], options: dict[str, str]) -> None:
    """Run COMMAND on the selected stack and device. `python` is the stack's.

    The exit status is the command's. One that names pytest gets it, for dpctl's own tests.
    One that has the word `icpx` gets a compiler that builds for the stack. The word `dpex-python`
    stands for a Python that has numba-dpex.

    Example: zelit exec --adapter v2 -- python -m dpctl --full-list
    """
    environment = provision(Selection.from_options(options))
    if release := environment.device.driver_release:
        progress.say(f"SIMULATED: Intel's driver {release} runs this on an emulated card")
    elif environment.device.simulation:
        progress.say("SIMULATED: the reference device runs this on the CPU")
    variables = environment.variables
    if any("pytest" in word for word in arguments):
        try:
            if tools := pytest_tools.install(environment.stack):
                variables["PYTHONPATH"] += f"{os.pathsep}{tools}"
        except ZelitError as error:  # the command may not need it after all
            progress.say(f"warning: {error}")
    if "icpx" in arguments:
        variables["PATH"] = f"{compiler.icpx(environment.stack).parent}:{variables['PATH']}"
    if _DPEX_PYTHON in arguments:
        if environment.stack.name != catalogue.NUMBA_DPEX_RELEASE:
            raise ZelitError(f"numba-dpex works only with --stack {catalogue.NUMBA_DPEX_RELEASE}")
        at = arguments.index(_DPEX_PYTHON)
        arguments = (*arguments[:at], *environment.numba_dpex_command(), *arguments[at + 1 :])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    usage.hold_across_exec()
    try:
        os.execvpe(arguments[0], arguments, variables)
    except OSError as error:
        raise ZelitError(f"can't run {arguments[0]}: {error.strerror}") from error
