"""The application that a case plays: the `t` of `with case() as t`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import dpctl
import dpctl.program

from zelit.harness import bridge, native
from zelit.harness.bridge import SyclError
from zelit.harness.buffer import Buffer
from zelit.harness.context import Context
from zelit.harness.idleness import wait_until_settled
from zelit.harness.memory import Allocation
from zelit.harness.running import marked
from zelit.ze.bindings import ZeError

_REFUSALS = (
    SyclError,
    ZeError,
    dpctl.SyclContextCreationError,
    dpctl.SyclQueueCreationError,
    dpctl.program.SyclProgramCompilationError,
)


def devices() -> list[Any]:
    """The Level Zero GPUs of the first platform that has one."""
    found = dpctl.get_devices(backend="level_zero", device_type="gpu")
    return [device for device in found if device.sycl_platform == found[0].sycl_platform]


class Application:
    def __init__(self) -> None:
        self._devices = devices()
        self._contexts: list[Context] = []
        self._cleanup = ExitStack()  # of what is in no one context

    def context(
        self, name: str, device: int = 0, *, ownership: str = "keep", queue: str = "sycl"
    ) -> Context:
        if not 0 <= device < len(self._devices):
            raise IndexError(f"no device {device}: Level Zero has {len(self._devices)}")
        context = Context(name, self._devices[device], f"device{device}", ownership, queue)
        self._contexts.append(context)
        return context

    def print(self, source: Buffer | Allocation) -> None:
        """Put data and guards in the ledger: a buffer's through SYCL, an allocation's directly."""
        whole, layout = source._read(), source._layout
        if whole is None:
            native.say(f"data gone of={source.name}")
        else:
            guards = layout.spell_guards(whole) if layout.guard_rows else ""
            native.say(f"data {layout.spell_payload(whole)} {guards} of={source.name}")

    def print_kept(self, memory: Allocation) -> None:
        """Record a kept allocation's guards, and whether its buffer wrote to it: both conform."""
        whole = memory._read()
        if whole is None:
            native.say(f"kept {memory.name} gone")
        else:
            contents = "as-wrapped" if whole.tobytes() == memory._contents else "written"
            native.say(f"kept {memory.name} {memory._layout.spell_guards(whole)} {contents}")

    def _release(self) -> None:
        # A buffer holds on to every context that it was used in.
        for context in self._contexts:
            context._release_buffers()
        # So do the runtime's own commands for cross-context waits, after their work is done.
        # Nothing in SYCL waits for them to go: see late-context-use in docs/findings.md.
        wait_until_settled()
        bridge.call("flush_scheduler")
        self._cleanup.close()
        for context in reversed(self._contexts):
            context._release()


@contextmanager
def running() -> Iterator[Application]:
    with marked(_REFUSALS):
        application = Application()
        yield application
        application._release()
