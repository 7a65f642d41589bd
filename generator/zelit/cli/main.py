"""The `zelit` command. A subcommand's module is imported only when it is asked for."""

import importlib
import os
from typing import Any

import click

from zelit.cli import ending

# Each is the attribute `command` of the module of its name, and is listed in this order.
_COMMANDS = {
    "run": "Run cases with lit, and keep a run record.",
    "generate": "Render the suites from the templates.",
    "selftest": "Plant each fault, and list the cases that caught it.",
    "sweep": "Run a case with each of its allocations failing in turn.",
    "explore": "Run random programs, and shrink each failure to a case.",
    "accept": "Put a run's failures into the baseline.",
    "explain": "Say what a log that someone sent shows.",
    "trace": "Run any program, and say what its trace shows.",
    "probe": "List this host's stack, and test each GPU alone and together.",
    "diff": "List the regressions between two runs.",
    "bisect": "Find the release, loader or driver that changed a case.",
    "reproduce": "Write a C++ test and a bug report for a case or a finding.",
    "report": "Write one HTML page about runs.",
    "exec": "Run any command on the selected stack and device.",
    "stacks": "List, install, add and remove stacks.",
    "bundle": "Pack all that a host with no network needs.",
    "kernels": "Compile the numba-dpex kernels to SPIR-V again.",
}
_UNLISTED = ("job",)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*_COMMANDS, *_UNLISTED):
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            raise click.NoSuchCommand(cmd_name, possibilities=_COMMANDS, ctx=ctx)
        command: click.Command = importlib.import_module(f"zelit.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        named = [
            CompletionItem(name, help=text)
            for name, text in _COMMANDS.items()
            if name.startswith(incomplete)
        ]
        return named or super().shell_complete(ctx, incomplete)

    def invoke(self, ctx: click.Context) -> None:
        with ending.tidily():  # before click can give Ctrl-C or a closed pipe the status 1
            super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="zelit")
def _zelit() -> None:
    """Conformance tests for SYCL / Level Zero interop.

    Exit status: 0 all well, 1 a finding, 2 wrong usage or a broken set-up.

    \b
    To have Tab complete commands, options and cases (or with zsh_source):
      eval "$(_ZELIT_COMPLETE=bash_source zelit)"

    Example: zelit run suites/accounting -o my-run
    """


def main() -> None:
    ending.prepare()
    if "_ZELIT_COMPLETE" in os.environ:
        importlib.import_module("zelit.cli.completion")  # mends click's support for bash
    with ending.tidily():
        _zelit(prog_name="zelit")
