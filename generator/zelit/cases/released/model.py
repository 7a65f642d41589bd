"""The `program` of a template that writes its own text: its data, and who frees what."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zelit.harness.layout import CHANNELS, spell

# kind -> the harness's method, the ledger's word, and what the device must have
_KINDS = {
    "host": ("alloc_host", "host", "host-usm"),
    "shared": ("alloc_shared", "shared", "shared-usm"),
    "shared-no-device": ("alloc_shared", "shared", "shared-usm"),
    "device": ("alloc_device", "device", "device-usm"),
}


@dataclass
class Context:
    name: str
    device: int


@dataclass
class Allocation:
    name: str
    kind: str
    context: Context
    start: int  # it begins with range(start, start + count)
    values: NDArray[Any]
    ownership: str | None = None
    handles: list["Buffer"] = field(default_factory=list)
    visited: list[Context] = field(default_factory=list)  # other contexts that its buffer ran in

    @property
    def method(self) -> str:
        return _KINDS[self.kind][0]

    @property
    def type(self) -> str:
        return _KINDS[self.kind][1]

    @property
    def freed_by(self) -> str:
        """S05, S23 and S30."""
        return "runtime" if self.ownership in ("transfer", "default") else "app"

    @property
    def data(self) -> str:
        return spell(self.values)

    def wrap(self, name: str, ownership: str) -> "Buffer":
        self.ownership = ownership
        return Buffer(name, self, self.values)  # S33

    def view(self) -> "Buffer":
        """For a kernel that is given the pointer itself."""
        return Buffer(self.name, self, self.values)

    def copy_from(self, source: "Allocation") -> None:
        self.values[...] = source.values

    def overwrite(self, start: int) -> None:
        self.values[...] = _ramp(start, self.values.shape, self.values.dtype)


@dataclass(eq=False)
class Buffer:
    name: str
    memory: Allocation
    values: NDArray[Any]  # a view of the allocation's

    def __post_init__(self) -> None:
        self.memory.handles.append(self)

    @property
    def data(self) -> str:
        return spell(self.values)

    def copy(self, name: str) -> "Buffer":
        return Buffer(name, self.memory, self.values)

    def sub_buffer(self, name: str, first: int, rows: int) -> "Buffer":
        return Buffer(name, self.memory, self.values[first : first + rows])

    def release(self) -> bool:
        """Whether this was the last handle: S35."""
        self.memory.handles.remove(self)
        return not self.memory.handles


@dataclass
class Image:
    name: str
    shape: tuple[int, ...]  # in pixels
    start: int
    values: NDArray[Any]

    @property
    def data(self) -> str:
        return spell(self.values)

    def overwrite(self, start: int) -> None:
        self.values[...] = _ramp(start, self.values.shape, self.values.dtype)

    def shift_from(self, source: "Image", amount: int) -> None:
        self.values[...] = source.values + amount


class Program:
    def __init__(self) -> None:
        self.contexts: list[Context] = []
        self.allocations: list[Allocation] = []
        self.images: list[Image] = []
        self.launches = 0

    @property
    def requires(self) -> list[str]:
        features = {_KINDS[memory.kind][2] for memory in self.allocations}
        if any(memory.values.dtype == np.float64 for memory in self.allocations):
            features.add("fp64")
        if any(context.device for context in self.contexts):
            features.add("two-devices")
        if self.images:
            features.add("images")
        return sorted(features)

    def context(self, name: str, device: int) -> Context:
        self.contexts.append(Context(name, device))
        return self.contexts[-1]

    def alloc(
        self, context: Context, name: str, kind: str, dtype: str, shape: str, start: int
    ) -> Allocation:
        """`shape` is spelled as in a case's name: 12, or 3x5."""
        if kind not in _KINDS:
            raise ValueError(f"memory is one of {', '.join(_KINDS)}, not {kind!r}")
        values = _ramp(start, _extents(shape), np.dtype(dtype))
        self.allocations.append(Allocation(name, kind, context, start, values))
        return self.allocations[-1]

    def image(self, name: str, shape: str, start: int) -> Image:
        values = _ramp(start, (*_extents(shape), CHANNELS), np.dtype("int32"))
        self.images.append(Image(name, _extents(shape), start, values))
        return self.images[-1]

    def run(self, context: Context, kernel: str, buffers: list[Buffer], scalars: list[int]) -> None:
        """S22: the result is the same in whichever context the kernel runs."""
        self.launches += 1
        for memory in (buffer.memory for buffer in buffers):
            if context not in (memory.context, *memory.visited):
                memory.visited.append(context)
        target = buffers[-1].values
        first, second = np.array(scalars or [0, 0]).astype(target.dtype)
        if kernel == "affine":
            target[...] = target * first + second
        elif kernel == "fill":
            target[...] = first + second * _ramp(0, target.shape, target.dtype)
        elif kernel == "copy":
            target[...] = buffers[0].values
        else:
            raise ValueError(f"the model has no kernel {kernel!r}")
        # Below this, a device's fused multiply-add gives the very same bits.
        if target.dtype.kind == "f" and abs(target).max() >= 2 ** np.finfo(target.dtype).nmant:
            raise ValueError(f"{buffers[-1].name} grows too large for {target.dtype} to be exact")


def _extents(shape: str) -> tuple[int, ...]:
    return tuple(map(int, str(shape).split("x")))


def _ramp(start: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.arange(start, start + math.prod(shape)).astype(dtype).reshape(shape)
