"""The options that select what is tested."""

import functools
import os
import re
import shlex
from collections.abc import Callable
from typing import Any

import click

from zelit import progress
from zelit.cli import completion
from zelit.devices import device
from zelit.errors import ZelitError, did_you_mean
from zelit.harness.faults import FAULTS
from zelit.install import cache
from zelit.remote.address import FORMS
from zelit.stacks import catalogue, libraries, loader, prefixes
from zelit.stacks.selection import ADAPTERS, Selection

_OPTIONS = {
    "stack": ("RELEASE", f"A release, or a name from `stacks add`. Default: {Selection.stack}."),
    "adapter": ("|".join(ADAPTERS), "UR's Level Zero adapter."),
    "loader": ("RELEASE", f"A loader release, or `system`. Default: {Selection.loader}."),
    "device": ("NAME", f"One of {', '.join(device.NAMES)}. Default: {Selection.device}."),
    "driver": ("PATH", "A driver library, a .deb file, or a folder of packages, packed or not."),
    "library": (
        "FILE",
        "Your own build of an adapter, libsycl or UMF, in place of the stack's. Repeatable.",
    ),
    "fault": ("NAME", f"Plant one of {', '.join(FAULTS)}."),
}

COMPLETERS = {
    "stack": completion.among(lambda: [*catalogue.RELEASES, *prefixes.names()]),
    "adapter": completion.among(lambda: ADAPTERS),
    "loader": completion.among(lambda: [*catalogue.LOADERS, loader.SYSTEM]),
    "device": completion.among(lambda: device.NAMES),
    "driver": completion.file,
    "library": completion.file,
    "fault": completion.among(lambda: FAULTS),
}

in_parallel = click.option(
    "-j",
    "jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Cases at a time. Default: one for each core, but one on hardware.",
)


def regex(pattern: str | None) -> re.Pattern[str] | None:
    """The value of --filter, as lit takes it."""
    try:
        return re.compile(pattern, re.IGNORECASE) if pattern else None
    except (re.error, OverflowError) as error:
        raise ZelitError(f"--filter {pattern}: {error}") from error


def query_release(kind: str, release: str) -> None:
    """Any release works by its number, so one that we don't know may be new, or a slip."""
    known = {"stack": catalogue.RELEASES, "loader": catalogue.LOADERS}.get(kind)
    if not known or release in known or not catalogue.is_number(release):
        return
    if kind == "stack":
        catalogue.series(release)  # which refuses one that is too old
    if not cache.entries(f"{kind}s/{release}"):
        hint = did_you_mean(release, known)
        progress.say(f"{kind} {release} is not in the catalogue. {hint}Trying it as it is.")


def check_program(
    ctx: click.Context, param: click.Parameter, words: tuple[str, ...]
) -> tuple[str, ...]:
    """As a callback. An unset variable in a script leaves an empty word."""
    if words and not words[0]:
        raise click.BadParameter("the program's name is empty")
    return words


def _check_variables() -> None:
    for name in ("LIT_OPTS", "CXX", "CXXFLAGS"):
        try:
            shlex.split(os.environ.get(name, ""))
        except ValueError as error:
            raise ZelitError(f"{name} can't be split into words: {error}") from error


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
        builds = [file for value in arguments["library"] for file in libraries.split(value)]
        if "" in arguments["library"]:  # from an unset variable: the stack's own would be tested
            raise ZelitError("--library was given an empty name")
        arguments["library"] = libraries.join(builds)
        given = {name: value for name in _OPTIONS if (value := arguments.pop(name))}
        _check_variables()
        for name, value in given.items():
            query_release(name, value)
        command(options=given, **arguments)

    for name, (metavar, text) in reversed(_OPTIONS.items()):
        option = click.option(
            f"--{name}",
            metavar=metavar,
            help=text,
            shell_complete=COMPLETERS[name],
            multiple=name == "library",
        )
        option(with_options)
    return with_options
