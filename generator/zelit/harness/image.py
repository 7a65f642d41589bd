"""Images, native and as SYCL's. A pixel is four signed 32-bit channels."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from zelit.harness import native
from zelit.harness.bridge import Argument
from zelit.harness.event import Event
from zelit.harness.handle import Handle
from zelit.harness.kernels import Access
from zelit.harness.layout import CHANNELS, Layout, to_array
from zelit.harness.memory import staged
from zelit.harness.ownership import Native
from zelit.ze.bindings import constant, struct

if TYPE_CHECKING:
    from zelit.harness.native_context import NativeContext

_UPLOAD = "zeCommandListAppendImageCopyFromMemory"


class NativeImage(Native):
    def __init__(
        self, context: "NativeContext", name: str, values: Any, shape: tuple[int, ...]
    ) -> None:
        """`shape` counts pixels, and has the width last, as an array's does."""
        if not 1 <= len(shape) <= 3:
            raise ValueError(f"an image has 1 to 3 dimensions, not shape {shape}")
        self._context = context
        self._shape = shape
        self._layout = Layout(np.dtype("int32"), (*shape, CHANNELS), 0)
        pixels = to_array(values, self._layout.dtype, self._layout.shape)
        place = (context._handle, context._device._handle)
        handle = native.create("zeImageCreate", name, *place, _description(shape))
        super().__init__(name, handle, "zeImageDestroy")
        self._copy(_UPLOAD, handle, pixels.ctypes.data)

    def write_after(self, gate: Event, values: Any, name: str = "ready") -> Event:
        """Have the device write `values` once `gate` opens. The event returned says that it has."""
        pixels = to_array(values, self._layout.dtype, self._layout.shape)
        source, commands, ready = staged(self._context, name, pixels.ravel())
        copy = (self._handle, source._payload_address, None, ready._handle, 1, [gate._handle])
        native.call(_UPLOAD, commands, *copy)
        return ready

    def _read(self) -> NDArray[Any]:
        pixels = self._layout.empty()
        self._copy("zeCommandListAppendImageCopyToMemory", pixels.ctypes.data, self._handle)
        return pixels

    def _copy(self, call: str, target: int, source: int) -> None:
        with ExitStack() as cleanup:
            commands = self._context._list(f"{self.name}.list", cleanup, synchronous=True)
            native.call(call, commands, target, source, None, None, 0, None)


class Image(Handle):
    _KIND = "memory"
    _layout: Layout  # of its pixels, which is a launch's range

    def _as_arguments(self, access: Access) -> list[Argument]:
        return [Argument(buffer=self._live, access=access)]


def _description(shape: tuple[int, ...]) -> Any:
    width, height, depth = (*reversed(shape), 1, 1)[:3]
    swizzles = zip("xyzw", "RGBA", strict=True)
    pixel = struct(
        "ze_image_format_t",
        layout=constant("ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32"),
        type=constant("ZE_IMAGE_FORMAT_TYPE_SINT"),
        **{axis: constant(f"ZE_IMAGE_FORMAT_SWIZZLE_{channel}") for axis, channel in swizzles},
    )
    return struct(
        "ze_image_desc_t",
        flags=constant("ZE_IMAGE_FLAG_KERNEL_WRITE"),
        type=constant(f"ZE_IMAGE_TYPE_{len(shape)}D"),
        format=pixel,
        width=width,
        height=height,
        depth=depth,
    )
