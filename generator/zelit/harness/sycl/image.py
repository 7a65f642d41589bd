"""Images: native ones that hold a case's values, and SYCL's handles to them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zelit.harness.kernels import Access
from zelit.harness.layout import CHANNELS, Layout, to_array
from zelit.harness.level_zero.commands import synchronous_list
from zelit.harness.level_zero.event import Event
from zelit.harness.level_zero.image import Image
from zelit.harness.sycl import bridge
from zelit.harness.sycl.context import SyclContext
from zelit.harness.sycl.event import KeptEvent
from zelit.harness.sycl.handle import Handle, Made
from zelit.harness.sycl.memory import stage

_UPLOAD = "zeCommandListAppendImageCopyFromMemory"


class NativeImage(Image):
    def __init__(
        self, context: SyclContext, name: str, values: Any, shape: tuple[int, ...]
    ) -> None:
        super().__init__(context.native, name, context.device.handle, shape)
        self._sycl_context = context
        self.layout = Layout(np.dtype("int32"), (*shape, CHANNELS), 0)
        pixels = to_array(values, self.layout.dtype, self.layout.shape)
        self._copy(_UPLOAD, self.handle, pixels.ctypes.data)

    def write_after(self, gate: Event, values: Any, name: str = "ready") -> KeptEvent:
        """Have the device write `values` once `gate` opens. The event returned says that it has."""
        pixels = to_array(values, self.layout.dtype, self.layout.shape)
        source, commands, ready = stage(self._sycl_context, name, pixels.ravel())
        copy = (self.handle, source.payload_address, None)
        commands.append(_UPLOAD, *copy, signal=ready, after=gate)
        return ready

    def read(self) -> NDArray[Any]:
        pixels = self.layout.empty()
        self._copy("zeCommandListAppendImageCopyToMemory", pixels.ctypes.data, self.handle)
        return pixels

    def _copy(self, call_name: str, target: int, source: int) -> None:
        with synchronous_list(self.context, f"{self.name}.list", self.device) as commands:
            commands.append(call_name, target, source, None)


class SyclImage(Handle):
    KIND = "memory"

    def __init__(self, made: Made, pixels: NativeImage) -> None:
        super().__init__(made)
        self.layout = pixels.layout._replace(shape=pixels.shape)  # a work-item takes a whole pixel

    def as_arguments(self, access: Access) -> list[Any]:
        return [bridge.Argument(buffer=self.pointer, access=access)]
