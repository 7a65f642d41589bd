"""What the steps need of raw Level Zero and of SYCL alike."""

from collections.abc import Sequence
from ctypes import c_int32, c_int64
from typing import Any, Protocol

from zelit.resources import SUITES

KERNEL_NAME = "affine"


def spirv() -> bytes:
    return (SUITES / "kernels" / f"{KERNEL_NAME}-int32-1d.spv").read_bytes()


def kernel_arguments(memory: Any, count: int, scale: int, shift: int) -> list[Any]:
    """As docs/kernels.md lays them out."""
    length, item_size = c_int64(count), c_int64(4)
    array = [length, item_size, memory, length, item_size]
    return [*array, c_int64(0), c_int32(scale), c_int32(shift)]


class Gpu(Protocol):
    """One GPU in one context. Every method waits for its work."""

    def allocate(self, size: int) -> Any: ...
    def write(self, memory: Any, data: bytes) -> None: ...
    def read(self, memory: Any, size: int) -> bytes: ...
    def copy(self, target: Any, source: Any, size: int) -> None: ...
    def affine(self, memory: Any, count: int, scale: int, shift: int) -> None: ...
    def reaches(self, peer: Any) -> bool: ...
    def free_memory(self) -> int: ...


class Api(Protocol):
    groups: list[list[Any]]  # the devices of each driver: a context can't span two

    def describe(self) -> dict[str, Any]: ...
    def open(self, devices: list[Any]) -> Sequence[Gpu]: ...
    def close(self) -> None: ...
