"""The options that select what is tested."""

import functools
from collections.abc import Callable
from typing import Any

import click

from zelit.harness.faults import FAULTS
from zelit.runner.remote.address import FORMS
from zelit.stacks import device
from zelit.stacks.selection import ADAPTERS, Selection

_OPTIONS = {
    "stack": ("RELEASE", f"A release, or a name from `stacks add`. Default: {Selection.stack}."),
    "adapter": ("|".join(ADAPTERS), "UR's Level Zero adapter."),
    "loader": ("RELEASE", f"A loader release, or `system`. Default: {Selection.loader}."),
    "device": ("NAME", f"One of {', '.join(device.NAMES)}. Default: {Selection.device}."),
    "driver": ("PATH", "A driver library, or a folder with an unpacked driver package."),
    "fault": ("NAME", f"Plant one of {', '.join(FAULTS)}."),
}


def targeting(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `on` and `each_node`."""
    on = click.option(
        "--on", metavar="TARGET", multiple=True, help=f"Run on {FORMS}. Repeat it for more hosts."
    )
    each_node = click.option(
        "--each-node", is_flag=True, help="With --on, do all of it on each host or node."
    )
    return on(each_node(command))


def selecting(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the selecting options, as `options`: those that the user gave, by name."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: value for name in _OPTIONS if (value := arguments.pop(name))}
        command(options=given, **arguments)

    for name, (metavar, text) in reversed(_OPTIONS.items()):
        click.option(f"--{name}", metavar=metavar, help=text)(with_options)
    return with_options
