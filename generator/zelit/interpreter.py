"""Keeping the caller's settings for Python from changing how zelit and its cases end."""

import os
import sys


def drop_inspect_mode() -> None:
    """Under PYTHONINSPECT, every exit is a traceback and status 1. Only a new start undoes that."""
    if os.environ.pop("PYTHONINSPECT", "") and sys.flags.inspect:
        sys.stdout.flush()
        os.execv(sys.executable, sys.orig_argv)
