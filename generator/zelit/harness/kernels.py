"""The kernels that a case can launch. Their sources are in templates/kernels/."""

import math
from ctypes import c_int64
from enum import IntEnum
from typing import Any, NamedTuple

from zelit.resources import SUITES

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

    def spirv(self, dtype: str = "int32", dimensions: int = 1) -> bytes:
        return (SUITES / "kernels" / f"{self.name}-{dtype}-{dimensions}d.spv").read_bytes()


affine = Kernel("affine", (Access.READ_WRITE,), ("scale", "shift"))
fill = Kernel("fill", (Access.WRITE,), ("start", "step"))
copy = Kernel("copy", (Access.READ, Access.WRITE))
shift = Kernel("shift", (Access.READ, Access.WRITE), ("amount",))  # of images


def array_arguments(
    address: object, shape: tuple[int, ...], item_size: int, first: int
) -> list[Any]:
    """numba-dpex's form of an array, and then the row at which the payload starts."""
    strides = [item_size * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    before, after = [math.prod(shape), item_size], [*shape, *strides, first]
    return [*map(c_int64, before), address, *map(c_int64, after)]
