"""Turning what a case gives a launch into the arguments that the kernel takes."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from zelit.harness.kernels import Access, Kernel
from zelit.harness.layout import Layout


class Laid(Protocol):
    """Anything with a payload."""

    name: str
    layout: Layout


class Operand(Laid, Protocol):
    """An allocation, a buffer, an image or dpctl's memory."""

    def as_arguments(self, access: Access) -> list[Any]: ...


class Launch(NamedTuple):
    layout: Layout  # whose shape is the range
    arguments: list[Any]  # ctypes values, but for what stands for an operand's address

    @classmethod
    def of(cls, kernel: Kernel, given: Sequence[Any]) -> "Launch":
        layout, operands, scalars = split(kernel, given)
        arguments = []
        for operand, access in zip(operands, kernel.buffers, strict=True):
            arguments += operand.as_arguments(access)
        return cls(layout, [*arguments, *scalars])


def split(kernel: Kernel, given: Sequence[Any]) -> tuple[Layout, Sequence[Any], list[Any]]:
    """The operands, which come first, with their layout, and then the scalars in its type."""
    count = len(kernel.buffers)
    if len(given) != count + len(kernel.scalars):
        wanted = ", ".join([*["memory"] * count, *kernel.scalars])
        raise TypeError(f"{kernel.name} takes ({wanted}), but got {len(given)} arguments")
    layout = common_layout(*given[:count])
    return layout, given[:count], list(map(layout.scalar, given[count:]))


def common_layout(*operands: Laid) -> Layout:
    """The first operand's, if the payloads of all are alike."""
    if len({(each.layout.dtype, each.layout.shape) for each in operands}) > 1:
        names = " and ".join(each.name for each in operands)
        raise ValueError(f"{names} differ in element type or shape")
    return operands[0].layout
