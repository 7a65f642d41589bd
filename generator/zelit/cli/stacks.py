"""`zelit stacks`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from zelit import progress
from zelit.cli import completion
from zelit.cli.options import COMPLETERS, query_release, selecting
from zelit.errors import ZelitError
from zelit.install import cache
from zelit.stacks import contents, inventory, prefixes, pruning, stack
from zelit.stacks.environment import provision
from zelit.stacks.selection import Selection


@click.group("stacks")
def command() -> None:
    """List, install, add and remove stacks, and prune the cache.

    Example: zelit stacks install 2025.3.3
    """


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with sizes in bytes.")
def list_(as_json: bool) -> None:
    """Show every stack and loader, and all else that the cache holds, with their sizes.

    Example: zelit stacks list
    """
    with progress.if_slow("measuring the cache"):
        items = inventory.items()
    if as_json:
        click.echo(json.dumps([asdict(item) for item in items], indent=1))
        return
    width = max(len(item.name) for item in items)
    for item in items:
        size = _megabytes(item.size) if item.size else "-"
        click.echo(f"{item.name:<{width}}  {size:>8}  {item.note}".rstrip())
    click.echo(f"{'total':<{width}}  {_megabytes(sum(item.size for item in items)):>8}")


@command.command()
@click.argument("names", metavar="[STACK]...", nargs=-1, shell_complete=COMPLETERS["stack"])
@click.option("--numba-dpex", is_flag=True, help="Also what the numba-dpex cases need, 2.7 GB.")
@selecting
def install(names: tuple[str, ...], numba_dpex: bool, options: dict[str, str]) -> None:
    """Install each STACK with all that a run needs, so that it then needs no network.

    Example: zelit stacks install 2025.3.3 2026.2.1 --device hardware
    """
    selections = [Selection.from_options(options | {"stack": name}) for name in names]
    for name in names:
        query_release("stack", name)
    for selection in selections or [Selection.from_options(options)]:
        click.echo(f"{provision(selection).stack.name} is installed.")
    if numba_dpex:
        click.echo(f"numba-dpex is installed, for {stack.install_with_numba_dpex().name}.")


@command.command()
@click.argument("name")
@click.option(
    "--prefix",
    required=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A oneAPI install, a conda environment or a DPC++ build.",
)
@click.option(
    "--release",
    shell_complete=COMPLETERS["stack"],
    help="The nearest release, if the install doesn't say which it is.",
)
def add(name: str, prefix: Path, release: str | None) -> None:
    """Give a SYCL runtime that is already installed a NAME for --stack. Nothing in it changes.

    Example: zelit stacks add system --prefix /opt/intel/oneapi
    """
    added = prefixes.add(name, prefix, release)
    click.echo(f"{name} is release {added.release} in {added.root}. Use it with --stack {name}.")


@command.command()
@click.argument(
    "names", metavar="NAME...", nargs=-1, shell_complete=completion.among(inventory.installed)
)
def remove(names: tuple[str, ...]) -> None:
    """Free what `stacks list` shows under each NAME. An added stack's prefix is left alone.

    What a running job uses is kept, and so are `other-files`. A warning says so.

    Example: zelit stacks remove 2025.3.3 loader-1.29.0
    """
    if not names:
        raise ZelitError("name what to remove, as `zelit stacks list` shows it")
    for name in names:
        inventory.check_removable(name)
    for name in dict.fromkeys(names):
        if name == contents.OTHER and name not in prefixes.names():
            progress.say(f"warning: {name} were not removed, since zelit may not have made them")
            continue
        with progress.if_slow(f"removing {name}"):
            size, kept = inventory.remove(name)
        if size or not kept:
            click.echo(f"Removed {'part of ' if kept else ''}{name}, {_megabytes(size)}.")
        for folder in kept:
            progress.say(f"warning: a running process uses {folder}, so that was not removed")


@command.command()
@click.option(
    "--unused-for",
    "days",
    metavar="DAYS",
    type=click.IntRange(min=0),
    default=pruning.DAYS,
    help=f"Also remove what hasn't been used for this many days. Default: {pruning.DAYS}.",
)
@click.option("--dry-run", is_flag=True, help="Only list what would be removed.")
def prune(days: int, dry_run: bool) -> None:
    """Remove what the cache no longer needs. This is safe while other jobs are running.

    It removes builds and environments that newer ones have replaced, those of checkouts that are
    gone, and whatever has long been unused. Saved results and the names of added stacks stay.

    Example: zelit stacks prune --unused-for 7 --dry-run
    """
    verb = "Would remove" if dry_run else "Removed"
    counted: set[tuple[int, int]] = set()
    total = 0
    for folder, reason in pruning.unneeded(days):
        name = folder.relative_to(cache.root())
        with progress.if_slow(f"looking at {name}"):
            size = cache.size(folder, counted)
            stays = contents.is_in_use(folder) if dry_run else not contents.remove(folder)
        if stays:
            click.echo(f"Kept {name}: it is in use.")
        else:
            total += size
            click.echo(f"{verb} {name}, {_megabytes(size)}: {reason}.")
    click.echo(f"{verb} {_megabytes(total)} in all.")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.0f} MB"
