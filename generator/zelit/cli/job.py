"""`zelit job`, which `--on` starts on a node. It is not for people, and --help leaves it out."""

from pathlib import Path

import click

from zelit.install import cache, usage
from zelit.remote import node

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("job")
@click.argument("bundle", type=_FOLDER)
@click.argument("folder", type=_FOLDER, required=False)
def command(bundle: Path, folder: Path | None) -> None:
    """Run the command in FOLDER's job.json from BUNDLE.

    With no FOLDER, that comes as a tar stream on stdin, and goes back as one on stdout.

    Example: zelit job ~/.cache/zelit/remote my-run/shards/1
    """
    if bundle.resolve() == (own := cache.root() / "remote").resolve():
        usage.hold(own)
    if folder:
        node.in_folder(bundle, folder)
    else:
        node.over_link(bundle)
