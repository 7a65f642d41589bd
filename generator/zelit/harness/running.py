"""Marking where a case begins, and how it ends."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from zelit.harness import planting
from zelit.trace import markers


@contextmanager
def marked(refusals: tuple[type[Exception], ...]) -> Iterator[None]:
    """`refusals` are what the stack can raise. Any other is a mistake in the case, or in zelit."""
    markers.write(markers.BEGIN)
    planting.plant_crash_at_exit()
    try:
        yield
    except Exception as error:
        kind = markers.REFUSED if isinstance(error, refusals) else markers.BROKEN
        stop(kind, f"{type(error).__name__}: {error}", traceback.format_exc())
    markers.write(markers.END)


def stop(kind: str, cause: str, details: str = "") -> NoReturn:
    markers.write(kind, cause)
    print(details, end="", file=sys.stderr, flush=True)
    # Tearing down a half-used stack can hang on a shut gate or crash, and hide the cause.
    os._exit(1)
