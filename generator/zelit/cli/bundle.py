"""`zelit bundle`."""

from itertools import product
from pathlib import Path

import click

from zelit import bundle, progress
from zelit.bundle import archive
from zelit.cli.options import COMPLETERS, query_release
from zelit.devices import device
from zelit.stacks.selection import Selection


@click.command("bundle")
@click.option(
    "-o",
    "output",
    metavar="FILE",
    required=True,
    type=click.Path(path_type=Path),
    help="NAME.tar.gz, or NAME.tar for no compression. It unpacks to the folder NAME.",
)
@click.option(
    "--stack",
    "stacks",
    metavar="RELEASE",
    multiple=True,
    default=[Selection.stack],
    shell_complete=COMPLETERS["stack"],
    help="A release, or a name from `stacks add`. Repeat it for more; the first is the bundle's "
    f"default. Default: {Selection.stack}.",
)
@click.option(
    "--loader",
    "loaders",
    metavar="RELEASE",
    multiple=True,
    default=[Selection.loader],
    shell_complete=COMPLETERS["loader"],
    help=f"A loader release, or `system`; repeated likewise. Default: {Selection.loader}.",
)
@click.option(
    "--device",
    "device_name",
    metavar="NAME",
    default=device.AUTO,
    shell_complete=COMPLETERS["device"],
    help="`hardware` leaves the reference device out, and `emulated` adds the emulated card and "
    "Intel's driver. Default: auto, which the host resolves.",
)
def command(
    output: Path, stacks: tuple[str, ...], loaders: tuple[str, ...], device_name: str
) -> None:
    """Pack zelit, its Python, the suites, the native parts and stacks into one archive.

    Unpacked anywhere, it runs with no network, compiler, root or writable home.

    Example: zelit bundle -o kit.tar.gz --stack 2026.2.1 --stack 2025.3.3
    """
    top = archive.top_folder(output)
    for kind, names in (("stack", stacks), ("loader", loaders)):
        for name in names:
            query_release(kind, name)
    parts = bundle.parts(
        [
            Selection(stack=stack, loader=loader, device=device_name)
            for stack, loader in product(stacks, loaders)
        ]
    )
    with progress.step(f"writing {output}"):
        archive.write(parts, output)
    click.echo(
        f"{output}: {output.stat().st_size / 1e6:.0f} MB, for x86-64 Linux with glibc "
        f"{bundle.manifest(parts).glibc} or newer. Unpack it with tar, and run {top}/zelit."
    )
