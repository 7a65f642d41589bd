"""Images. A pixel is four signed 32-bit channels."""

from typing import Any

from zelit.harness.level_zero import calls
from zelit.harness.level_zero.objects import Context, Object
from zelit.ze.bindings import constant, struct


class Image(Object):
    DESTROY = "zeImageDestroy"

    def __init__(self, context: Context, name: str, device: int, shape: tuple[int, ...]) -> None:
        """`shape` counts pixels, and has the width last, as an array's does."""
        if not 1 <= len(shape) <= 3:
            raise ValueError(f"an image has 1 to 3 dimensions, not shape {shape}")
        handle = calls.create("zeImageCreate", name, context.handle, device, _description(shape))
        super().__init__(name, handle)
        self.context, self.device, self.shape = context, device, shape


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
