"""The kernels that a case can launch. Their sources are in templates/kernels/."""

from enum import IntEnum
from typing import NamedTuple

__all__ = ["affine", "copy", "fill", "shift"]


class Access(IntEnum):
    """The numbers are shared with tools/bridge/memory.hpp."""

    READ = 0
    WRITE = 1
    READ_WRITE = 2


class Kernel(NamedTuple):
    name: str
    buffers: tuple[Access, ...]
    scalars: tuple[str, ...] = ()


affine = Kernel("affine", (Access.READ_WRITE,), ("scale", "shift"))
fill = Kernel("fill", (Access.WRITE,), ("start", "step"))
copy = Kernel("copy", (Access.READ, Access.WRITE))
shift = Kernel("shift", (Access.READ, Access.WRITE), ("amount",))  # of images
