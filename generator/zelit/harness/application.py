"""The application that a case plays: the `t` of `with case() as t`."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import dpctl
import dpctl.program

from zelit.harness import ledger, shortage
from zelit.harness.context import Context
from zelit.harness.host_array import HostArray
from zelit.harness.idleness import wait_until_settled
from zelit.harness.level_zero.devices import NoDeviceError
from zelit.harness.mapped import Mapped
from zelit.harness.running import marked, stop
from zelit.harness.sycl import bridge
from zelit.harness.sycl.buffer import Buffer, Rows
from zelit.harness.sycl.context import SyclContext
from zelit.harness.sycl.device import Device, dpctl_devices
from zelit.harness.sycl.image import NativeImage
from zelit.harness.sycl.memory import Allocation
from zelit.harness.sycl.usm import UsmMemory
from zelit.trace import markers
from zelit.ze.bindings import ZeError

_REFUSALS = (
    bridge.SyclError,
    ZeError,
    dpctl.SyclContextCreationError,
    dpctl.SyclQueueCreationError,
    dpctl.program.SyclProgramCompilationError,
)


class Application:
    def __init__(self) -> None:
        bridge.library()  # before the runtime starts, as an application's own code is loaded
        self._contexts: list[SyclContext] = []
        self._is_abandoned = False

    @functools.cached_property
    def dpctl_devices(self) -> list[Any]:
        return dpctl_devices()

    def device(self, index: int) -> Device:
        if not 0 <= index < len(self.dpctl_devices):
            raise NoDeviceError(f"no device {index}: Level Zero has {len(self.dpctl_devices)}")
        return Device(f"device{index}", self.dpctl_devices[index])

    def context(
        self,
        name: str,
        device: int | Device = 0,
        *,
        ownership: str | None = None,
        queue: str = "sycl",
        also: Sequence[int] = (),
        made_by: str = "app",
    ) -> Context:
        """On `device`, and `also` on those. The application keeps it unless `ownership` says."""
        members = [d if isinstance(d, Device) else self.device(d) for d in (device, *also)]
        if made_by == "app":
            return self.adopt(SyclContext.wrap_new(name, members, ownership), queue)
        if made_by == "runtime":
            made = dpctl.SyclContext([member.dpctl for member in members])
            return self.adopt(SyclContext.of_runtime(name, members, made), queue)
        raise ValueError(f"a context is made by the app or the runtime, not by {made_by!r}")

    def watch(self, topic: str) -> None:
        """Have the ledger show the calls of a topic, which it otherwise leaves out."""
        ledger.watch(topic)

    @contextmanager
    def refusal(self) -> Iterator[None]:
        """Around a call that SYCL should refuse. The ledger says what it threw."""
        try:
            yield
        except bridge.SyclError as error:
            ledger.say(f"threw {error.call} {f'errc={error.code}' if error.code else 'no errc'}")
        else:
            stop(markers.ACCEPTED, "SYCL threw nothing")

    def fail_allocation(self, number: int) -> None:
        """Of the driver's, counted from here. An exception then ends the case well."""
        shortage.fail_allocation(number)

    def leave_alive(self, *, in_globals: bool = False) -> None:
        """Release nothing at the end. Objects `in_globals` are released by C++ as it exits."""
        markers.write(markers.ABANDON)
        self._is_abandoned = True
        for context in self._contexts if in_globals else ():
            context.release_at_exit()

    def print(
        self, source: Buffer | Rows | Allocation | NativeImage | UsmMemory | Mapped | HostArray
    ) -> None:
        """Put data and guards in the ledger. Native objects are read with no help from SYCL."""
        is_gone = isinstance(source, Allocation) and not source.exists()
        shown = "gone" if is_gone else source.layout.spell(source.read())
        ledger.say(f"data {shown} of={source.name}")

    def print_kept(self, memory: Allocation) -> None:
        """Record a kept allocation's guards, and whether its buffer wrote to it: both conform."""
        if memory.exists():
            whole = memory.read()
            contents = "as-wrapped" if whole.tobytes() == memory.contents else "written"
            ledger.say(f"kept {memory.name} {memory.layout.spell_guards(whole)} {contents}")
        else:
            ledger.say(f"kept {memory.name} gone")

    def adopt(self, context: SyclContext, queue: str = "sycl") -> Context:
        """Give a new context its queue, and release it when the case ends."""
        context.open_queue(queue)
        self._contexts.append(context)
        return Context(context)

    def release_handles(self) -> None:
        for context in self._contexts:
            context.release_handles()

    def close(self) -> None:
        if self._is_abandoned:
            return
        self.release_handles()  # a buffer holds on to every context that it was used in
        # A queue remembers its last work, and so the contexts whose work that waited for.
        for context in self._contexts:
            context.drop_queue()
        # So do the runtime's own commands for cross-context waits, after their work is done.
        # Nothing in SYCL waits for them to go: see late-context-use in docs/findings.md.
        wait_until_settled()
        bridge.call("flush_scheduler")
        for context in reversed(self._contexts):
            context.close()


@contextmanager
def running() -> Iterator[Application]:
    with marked(_REFUSALS):
        application = Application()
        # After an exception no native object is destroyed, since nothing says when that is safe.
        with shortage.outlasted(_REFUSALS, application.release_handles):
            yield application
            application.close()
