"""What a case imports. It runs in the stack's interpreter, on dpctl and numpy.

What docs/harness.md lists is public. The rest is private.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, Literal, overload

from zelit.harness import kernels
from zelit.trace.dialects import LOADER_LOG

if TYPE_CHECKING:
    from zelit.harness.application import Application
    from zelit.harness.raw.application import RawApplication

__all__ = ["case", "kernels"]


@overload
def case(
    *, sycl: Literal[True] = True, start: bool = True
) -> AbstractContextManager["Application"]: ...
@overload
def case(*, sycl: Literal[False]) -> AbstractContextManager["RawApplication"]: ...
def case(*, sycl: bool = True, start: bool = True) -> AbstractContextManager[Any]:
    """Run a case, and release whatever it leaves. With `sycl=False` it has Level Zero alone.

    With `start=False` the runtime starts only when a device is first needed, as Level Zero does.
    """
    return _case(sycl, start)


@contextmanager
def _case(sycl: bool, start: bool) -> Iterator[Any]:
    if os.environ.get("UR_L0_DEBUG"):
        os.environ.update(LOADER_LOG)
    # Only now: the loader must find those variables, and zelit's own Python has no dpctl.
    from zelit.harness import processes

    if sycl:
        from zelit.harness.application import running
    else:
        from zelit.harness.raw.application import running  # type: ignore[assignment]

    with running() as application, processes.joined():
        if sycl and start:
            application.dpctl_devices  # noqa: B018 (this starts the runtime)
        yield application
    processes.exit_if_child()
