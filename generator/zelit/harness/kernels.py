"""The kernels that a case can launch. Their sources are in templates/kernels/."""

from enum import IntEnum
from typing import NamedTuple

__all__ = ["affine", "copy", "fill"]


class Access(IntEnum):
    """The numbers are shared with tools/bridge/buffers.hpp."""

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
