"""Where data and guard bytes lie in an allocation: guard rows, the payload, guard rows."""

import ctypes
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zelit.harness import kernels
from zelit.trace import data

CHANNELS = 4  # of an image's pixel

_GUARD_BYTES = 64  # at least, on each side
_SCALARS: dict[str, Any] = {
    "uint8": ctypes.c_uint8,
    "int32": ctypes.c_int32,
    "int64": ctypes.c_int64,
    "float32": ctypes.c_float,
    "float64": ctypes.c_double,
}


class Layout(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int, ...]  # of the payload
    guard_rows: int

    @classmethod
    def around(cls, payload: NDArray[Any]) -> "Layout":
        if not 1 <= payload.ndim <= 3 or payload.size == 0:
            raise ValueError(f"data has 1 to 3 dimensions, none empty; not shape {payload.shape}")
        return cls(payload.dtype, payload.shape, math.ceil(_GUARD_BYTES / payload[0].nbytes))

    @property
    def whole_shape(self) -> tuple[int, ...]:
        return (self.shape[0] + 2 * self.guard_rows, *self.shape[1:])

    @property
    def size(self) -> int:
        return math.prod(self.whole_shape) * self.dtype.itemsize

    @property
    def guard_bytes(self) -> int:
        """On each side."""
        return self.guard_rows * math.prod(self.shape[1:]) * self.dtype.itemsize

    @property
    def payload_bytes(self) -> int:
        return self.size - 2 * self.guard_bytes

    @property
    def _payload(self) -> slice:
        return slice(self.guard_rows, self.guard_rows + self.shape[0])

    def as_arguments(self, address: object) -> list[Any]:
        """The kernel arguments for an array of this layout at `address`."""
        return kernels.array_arguments(
            address, self.whole_shape, self.dtype.itemsize, self.guard_rows
        )

    def scalar(self, value: Any) -> Any:
        """`value` in the element type, as a kernel's argument."""
        if self.dtype.name not in _SCALARS:
            raise ValueError(f"the kernels take {', '.join(_SCALARS)}, and not {self.dtype.name}")
        return _SCALARS[self.dtype.name](to_array(value, self.dtype).item())

    def require_flat_int32(self, name: str) -> None:
        if (self.dtype.name, len(self.shape)) != ("int32", 1):
            found = f"{self.dtype.name} of shape {self.shape}"
            raise ValueError(f"this takes int32 in one dimension, and {name} has {found}")

    def empty(self) -> NDArray[Any]:
        return np.zeros(self.whole_shape, self.dtype)

    def guarded(self, payload: NDArray[Any]) -> NDArray[Any]:
        # The pattern's period is prime, so a guard that was shifted shows as well.
        pattern = np.resize(np.arange(131, 192, dtype=np.uint8), self.size)
        whole = pattern.view(self.dtype).reshape(self.whole_shape)
        whole[self._payload] = payload
        return whole

    def payload(self, whole: NDArray[Any]) -> NDArray[Any]:
        return whole[self._payload]

    def spell(self, whole: NDArray[Any]) -> str:
        """The payload, and the state of the guards if there are any."""
        payload = self.spell_payload(whole)
        return f"{payload} {self.spell_guards(whole)}" if self.guard_rows else payload

    def spell_payload(self, whole: NDArray[Any]) -> str:
        return spell(whole[self._payload])

    def spell_guards(self, whole: NDArray[Any]) -> str:
        intact = self.guarded(whole[self._payload]).tobytes() == whole.tobytes()
        return "guards whole" if intact else "guards broken"


def spell(values: NDArray[Any]) -> str:
    return data.spell(values.ravel()[: data.SHOWN].tolist(), values.size, values.tobytes())


def to_array(values: Any, dtype: Any, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    """Values in the element type; integers that it can't hold wrap."""
    is_range = isinstance(values, range)
    array = np.arange(values.start, values.stop, values.step) if is_range else np.asarray(values)
    return array.astype(dtype).reshape(shape or array.shape)
