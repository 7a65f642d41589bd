"""A native context as one of its devices works in it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from functools import partial
from typing import Any

from zelit.harness import kernels, ledger
from zelit.harness.host_array import HostArray, Preparer
from zelit.harness.launch import Launch, common_layout
from zelit.harness.layout import to_array
from zelit.harness.level_zero import calls, imports
from zelit.harness.level_zero.memory import Memory, locate, request
from zelit.harness.level_zero.module import Kernel, build_kernel
from zelit.harness.level_zero.objects import Context
from zelit.harness.raw import large
from zelit.harness.raw.memory import Data, Heap, address, free_at_cleanup
from zelit.harness.raw.recording import ClosedList, Executable, Graph
from zelit.harness.raw.stream import RawEvent, Stream

_ELEMENT = "int32"


class RawContext:
    def __init__(self, native: Context, gpu: Callable[[int], int], number: int) -> None:
        """`gpu` gives the handle of the device with a number."""
        self.name, self.native, self.device = native.name, native, gpu(number)
        self._gpu, self._number = gpu, number
        self._stream = Stream(native, f"{self.name}.list{number}", self.device)
        self._kernels: dict[tuple[kernels.Kernel, str], Kernel] = {}

    def on(self, device: int) -> "RawContext":
        """The same native context, on another of its devices."""
        return RawContext(self.native, self._gpu, device)

    def alloc_host(self, name: str, values: Any) -> Data:
        return Data(self._stream, name, "host", to_array(values, _ELEMENT))

    def alloc_shared(self, name: str, values: Any) -> Data:
        return Data(self._stream, name, "shared", to_array(values, _ELEMENT))

    def alloc_device(self, name: str, values: Any) -> Data:
        return Data(self._stream, name, "device", to_array(values, _ELEMENT))

    def ballast(self, name: str, *, mib: int) -> Memory:
        """Device memory that nothing has touched."""
        memory = Memory(self.native, name, "device", mib << 20, self.device)
        free_at_cleanup(memory)
        return memory

    def try_alloc(self, name: str, kind: str, *, size: int, alignment: int) -> None:
        """Ask for memory that may be refused. Of what is granted, say if it is aligned."""
        call_name, arguments = request(self.native, kind, size, alignment, self.device)
        ledger.expect(call_name, name)
        if pointer := calls.attempt(call_name, *arguments):
            placed = "misaligned" if pointer % (alignment or 1) else "aligned"
            ledger.say(f"granted {name} {placed}")
            calls.destroy(Memory.DESTROY, name, self.native.handle, pointer)

    def alloc_large(self, name: str, kind: str) -> large.RawLarge:
        return large.RawLarge(self._stream, name, kind)

    def try_size(self, name: str, kind: str, size: str, *, relaxed: bool = False) -> None:
        """`size` is a word of `large.size_named`. The ledger has the answer."""
        answer = large.try_size(self._stream, name, kind, size, relaxed=relaxed)
        ledger.say(f"answer {answer} of={name}")

    def make_resident(self, memory: Memory) -> None:
        memory.make_resident(self.native, self.device)

    def print_type(self, memory: Memory | Heap, *, at: int = 0) -> None:
        """Put in the ledger what zeMemGetAllocProperties makes of the byte `at`."""
        kind, device = locate(self.native, address(memory, at))
        if kind in ("device", "shared"):
            kind += f" on=device{self._number}" if device == self.device else " elsewhere"
        ledger.say(f"type {memory.name} at={at} in={self.name} is {kind}")

    def print_range(self, memory: Memory | Heap, *, at: int = 0) -> None:
        """Likewise for zeMemGetAddressRange. A driver may round the size up."""
        if answer := calls.attempt("zeMemGetAddressRange", self.native.handle, address(memory, at)):
            base, size = (each or 0 for each in answer)
            extent = "whole" if size >= memory.size else f"of {size} bytes only"
            ledger.say(f"range {memory.name} at={at} base={base - memory.handle:+} {extent}")

    def gate(self, name: str = "gate") -> RawEvent:
        return self._stream.event(name).as_gate()

    def submit(
        self, kernel: kernels.Kernel, *arguments: Any, after: RawEvent | None = None
    ) -> RawEvent:
        """Launch `kernel` over the payload, and give the event `done`. Arrays come first."""
        return self._stream.append(*self._launch(kernel, arguments), after=after)

    def run(self, kernel: kernels.Kernel, *arguments: Any) -> None:
        self.submit(kernel, *arguments).wait()

    def copy(
        self, source: Data | HostArray, target: Data | HostArray, *, after: RawEvent | None = None
    ) -> RawEvent:
        """Have this device copy the payload, so that the target's guards show an overrun."""
        size = common_layout(source, target).payload_bytes
        payloads = (target.payload_address, source.payload_address)
        return self._stream.append("zeCommandListAppendMemoryCopy", *payloads, size, after=after)

    def copy_bytes(self, target: int, source: int, size: int) -> None:
        self._stream.append("zeCommandListAppendMemoryCopy", target, source, size).wait()

    def touch(self, memory: Memory) -> None:
        """Have this device fill all of it: a driver may commit only the pages that are used."""
        zeros = (memory.handle, bytes(1), 1, memory.size)
        self._stream.append("zeCommandListAppendMemoryFill", *zeros).wait()

    def host_array(self, name: str, values: Any) -> HostArray:
        calls_of = (imports.IMPORT, imports.RELEASE)
        preparer = Preparer(*(partial(imports.call, each, self.native.driver) for each in calls_of))
        return HostArray(self.native, name, values, preparer)

    def record_list(self, name: str) -> AbstractContextManager[ClosedList]:
        return closing(ClosedList(self._stream, name, self._launch))

    def record_graph(self, name: str) -> AbstractContextManager[Graph]:
        return closing(Graph(self._stream, name, self._launch))

    def replay(self, executable: Executable, *, after: RawEvent | None = None) -> RawEvent:
        ledger.say(f"replay {executable.name}")
        graph = (executable.handle, None)
        done = self._stream.append("zeCommandListAppendGraphExt", *graph, after=after)
        ledger.say(f"submitted {executable.name}")
        return done

    def _launch(self, kernel: kernels.Kernel, arguments: Sequence[Any]) -> tuple[str, int, Any]:
        """Set the kernel's arguments, and give the call that launches it with its own."""
        launch = Launch.of(kernel, arguments)
        key = (kernel, self.native.build_flags)
        if key not in self._kernels:
            self._kernels[key] = build_kernel(self.native, self.device, kernel)
        built = self._kernels[key]
        groups = built.prepare(launch.arguments, launch.layout.shape[0])
        return "zeCommandListAppendLaunchKernel", built.handle, groups
