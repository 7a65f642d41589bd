"""The driver and runtime that are installed where this runs, be it a host or a container.

A bundle's `zelit --survey [STACK]` prints them, for a zelit outside the container.
"""

import json
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from zelit.devices import host
from zelit.errors import ZelitError
from zelit.stacks import prefixes
from zelit.stacks.prefixes import Prefix

IMAGE = "image"  # --stack image, or image:PREFIX

_PREFIX_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX", "CMPLR_ROOT")
_PREFIXES = ("/opt/intel/oneapi", "/opt/venv", "/usr/local", "/usr")


def is_image(stack: str) -> bool:
    return stack.partition(":")[0] == IMAGE


def describe() -> dict[str, Any]:
    """A library's real name holds its version."""
    system = None
    with suppress(OSError):
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    libraries = {"driver": host.library(host.DRIVER), "loader": host.library("libze_loader.so.1")}
    return host.describe() | {"system": system} | libraries


def runtime(stack: str) -> Prefix:
    """The runtime that `--stack image` or `--stack image:PREFIX` means."""
    named = stack.partition(":")[2]
    places = [named] if named else list(dict.fromkeys(_likely_prefixes()))
    root = next((root for place in places for root in prefixes.roots(Path(place))), None)
    if root is None:
        raise ZelitError(
            f"the image holds no SYCL runtime: there is no lib/libsycl.so in {', '.join(places)}. "
            f"Name its prefix with --stack {IMAGE}:PREFIX."
        )
    release = prefixes.stated_release(root)
    if release is None:
        raise ZelitError(f"can't tell which release the image's runtime in {root} is")
    return Prefix(root, release)


def _likely_prefixes() -> Iterator[str]:
    """In the order in which the image's own programs would come upon them."""
    yield from map(os.path.dirname, host.search_path("LD_LIBRARY_PATH"))
    yield from filter(None, map(os.environ.get, _PREFIX_VARIABLES))
    yield from map(os.path.dirname, host.search_path("PATH"))
    yield from _PREFIXES


def main(stack: str = "") -> None:
    facts = describe()
    if is_image(stack):
        try:
            prefix = runtime(stack)
        except ZelitError as error:
            sys.exit(f"zelit: error: {error}")
        facts["runtime"] = {"prefix": str(prefix.root), "release": prefix.release}
    print(json.dumps(facts))


if __name__ == "__main__":
    main(*sys.argv[1:])
