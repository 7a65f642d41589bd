"""Large memory, and sizes at the device's limit, with Level Zero alone."""

import ctypes
from typing import Any

from numpy.typing import NDArray

from zelit.harness import large, ledger
from zelit.harness.kernels import Access
from zelit.harness.level_zero import calls, devices
from zelit.harness.level_zero.memory import ALIGNMENT, Memory, request
from zelit.harness.raw.memory import free_at_cleanup
from zelit.harness.raw.stream import Stream
from zelit.trace import markers
from zelit.ze.bindings import ZeError

_REFUSALS = {
    "ZE_RESULT_ERROR_UNSUPPORTED_SIZE": "too-large",
    "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY": "no-room",
    "ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY": "no-room",
}


class RawLarge(Memory, large.Large):
    def __init__(self, stream: Stream, name: str, kind: str) -> None:
        super().__init__(stream.context, name, kind, large.SIZE, stream.device, relaxed=True)
        self._stream = stream
        stream.context.build_flags = large.BUILD_FLAGS
        free_at_cleanup(self)

    def _copy_in(self, first: int, values: NDArray[Any]) -> None:
        self._run("zeCommandListAppendMemoryCopy", self._address(first), values.ctypes.data)

    def _copy_out(self, first: int, values: NDArray[Any]) -> None:
        self._run("zeCommandListAppendMemoryCopy", values.ctypes.data, self._address(first))

    def _fill(self, first: int, value: int) -> None:
        pattern = bytes(large.WINDOW.scalar(value))
        self._run("zeCommandListAppendMemoryFill", self._address(first), pattern, len(pattern))

    def _start(self, access: Access) -> object:
        return ctypes.c_void_p(self._address(0))

    def _address(self, element: int) -> int:
        self.require_ours()
        return self.handle + element * large.ITEM

    def _run(self, call_name: str, *arguments: Any) -> None:
        self._stream.append(call_name, *arguments, large.WINDOW.size).wait()


def try_size(stream: Stream, name: str, kind: str, word: str, *, relaxed: bool) -> str:
    """Give the driver's answer in a word, and free what it granted."""
    context, device = stream.context, stream.device
    size = large.size_named(word, devices.properties(device).maxMemAllocSize)
    call_name, arguments = request(context, kind, size, ALIGNMENT, device, relaxed=relaxed)
    ledger.expect(call_name, name)
    markers.write(markers.TRY, call_name)
    try:
        pointer = calls.call(call_name, *arguments)
    except ZeError as error:
        answer = _REFUSALS.get(error.result, error.result)
        # Intel's driver calls a size unsupported if it is more than all of the device's memory.
        is_beyond = relaxed and kind != "host" and size > devices.memory_size(device)
        return "no-room" if answer == "too-large" and is_beyond else answer
    _, granted = calls.call("zeMemGetAddressRange", context.handle, pointer)
    calls.destroy(Memory.DESTROY, name, context.handle, pointer)
    return "granted" if (granted or 0) >= size else "cut-short"
