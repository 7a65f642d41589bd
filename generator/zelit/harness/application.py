"""The application that a case plays: the `t` of `with case() as t`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import dpctl
import dpctl.program

from zelit.harness import bridge, native
from zelit.harness.bridge import SyclError
from zelit.harness.buffer import Buffer
from zelit.harness.context import Context
from zelit.harness.device import Device, devices
from zelit.harness.idleness import wait_until_settled
from zelit.harness.image import NativeImage
from zelit.harness.memory import Allocation
from zelit.harness.running import marked, stop
from zelit.trace import markers
from zelit.ze.bindings import ZeError

_REFUSALS = (
    SyclError,
    ZeError,
    dpctl.SyclContextCreationError,
    dpctl.SyclQueueCreationError,
    dpctl.program.SyclProgramCompilationError,
)


class Application:
    def __init__(self) -> None:
        bridge.library()  # before the runtime starts, as an application's own code is loaded
        self._devices = devices()
        self._contexts: list[Context] = []
        self._is_abandoned = False

    def device(self, index: int) -> Device:
        if not 0 <= index < len(self._devices):
            raise IndexError(f"no device {index}: Level Zero has {len(self._devices)}")
        return Device(f"device{index}", self._devices[index])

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
        self._contexts.append(Context(name, members, ownership, queue, made_by))
        return self._contexts[-1]

    def watch(self, topic: str) -> None:
        """Have the ledger show the calls of a topic, which it otherwise leaves out."""
        native.watch(topic)

    @contextmanager
    def refusal(self) -> Iterator[None]:
        """Around a call that SYCL should refuse. The ledger says what it threw."""
        try:
            yield
        except SyclError as error:
            native.say(f"threw {error.call} {f'errc={error.code}' if error.code else 'no errc'}")
        else:
            stop(markers.ACCEPTED, "SYCL threw nothing")

    def leave_alive(self, *, in_globals: bool = False) -> None:
        """Release nothing at the end. Objects `in_globals` are released by C++ as it exits."""
        markers.write(markers.ABANDON)
        self._is_abandoned = True
        for context in self._contexts if in_globals else ():
            own = {"queue": context._queue_pointer, "context": context._pointer}
            held = [(handle._KIND, handle._live) for handle in reversed(context._handles)]
            held += [(kind, bridge.make(f"copy_{kind}", pointer)) for kind, pointer in own.items()]
            for kind, pointer in held:
                bridge.call("release_at_exit", bridge.entry(f"release_{kind}"), pointer)

    def print(self, source: Buffer | Allocation | NativeImage) -> None:
        """Put data and guards in the ledger: a buffer's through SYCL, the others' directly."""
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
        if self._is_abandoned:
            return
        # A buffer holds on to every context that it was used in.
        for context in self._contexts:
            context._release_handles()
        # So do the runtime's own commands for cross-context waits, after their work is done.
        # Nothing in SYCL waits for them to go: see late-context-use in docs/findings.md.
        wait_until_settled()
        bridge.call("flush_scheduler")
        for context in reversed(self._contexts):
            context._release()


@contextmanager
def running() -> Iterator[Application]:
    with marked(_REFUSALS):
        application = Application()
        yield application
        application._release()
