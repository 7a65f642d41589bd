"""What a case imports. It runs in the stack's interpreter, on dpctl and numpy.

`case` and `kernels` are public, with the methods that docs/cases.md lists. The modules are private.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from zelit.harness import kernels
from zelit.trace.dialects import LOADER_LOG

if TYPE_CHECKING:
    from zelit.harness.application import Application

__all__ = ["case", "kernels"]


@contextmanager
def case() -> Iterator["Application"]:
    """Run a case, and release whatever it leaves."""
    if os.environ.get("UR_L0_DEBUG"):
        os.environ.update(LOADER_LOG)
    # Only now: the loader must find those variables, and zelit's own Python has no dpctl.
    from zelit.harness.application import running

    with running() as application:
        yield application
