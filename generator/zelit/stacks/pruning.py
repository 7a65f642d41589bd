"""Finding the folders of the cache that are no longer needed."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from zelit.install import cache, usage
from zelit.stacks import contents

DAYS = 30
# These are made again without a download, so only the newest of each name is worth keeping.
_BUILDS = (
    "bridges/*",
    "reference/device-*",
    "emulated/card-*",
    "drivers/relaunch-*",
    "backtrace/handler-*",
    "parts/*",
)


def unneeded(days: float) -> Iterator[tuple[Path, str]]:
    """Each such folder, with the reason. It may still be in use. Saved results are never listed."""
    yield from ((path, "its set-up was cut short") for path in _find(contents.INTERRUPTED))
    names = contents.KINDS.keys() - {contents.SAVED, contents.INTERRUPTED}
    folders = [*contents.STACKS_AND_LOADERS.find(), *(path for n in names for path in _find(n))]
    used = {path: usage.last_use(path) for path in folders if path.is_relative_to(cache.root())}
    seen: set[Path] = set()
    for folder in sorted(used, key=used.__getitem__, reverse=True):
        checkout = _checkout(folder)
        purpose = checkout or _build(folder)
        idle = (time.time() - used[folder]) / 86400
        if checkout and not checkout.exists():
            yield folder, f"{checkout} is gone"
        elif purpose in seen:
            yield folder, "a newer one has replaced it"
        elif idle >= days:
            yield folder, f"last used on {time.strftime('%Y-%m-%d', time.localtime(used[folder]))}"
        if purpose:
            seen.add(purpose)


def _find(name: str) -> list[Path]:
    return contents.KINDS[name].find()


def _build(folder: Path) -> Path | None:
    """Its path without the key, which all builds of the same thing share."""
    is_build = any(map(folder.match, _BUILDS))
    return folder.with_name(folder.name.rpartition("-")[0]) if is_build else None


def _checkout(folder: Path) -> Path | None:
    """The sources that a project environment, or a folder for importing zelit, leads to."""
    if folder.parent.name == "imports" and (folder / "zelit").is_symlink():
        return (folder / "zelit").readlink()
    records = folder.glob("lib/python*/site-packages/zelit-*.dist-info/direct_url.json")
    try:
        url = json.loads(next(records).read_bytes())["url"]
    except (StopIteration, OSError, ValueError, KeyError):
        return None
    return Path(os.fsdecode(unquote_to_bytes(urlsplit(url).path)))
