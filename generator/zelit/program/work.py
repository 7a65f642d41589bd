"""Commands that have been submitted, what they wait for, and the data that they write."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zelit.program.expectations import Later

Values = NDArray[Any]


@dataclass(eq=False)
class Work:
    """A launch, a copy, or the signal of an event. It is done once the program knows that it is."""

    needs: list["Work"] = field(default_factory=list)
    may_need: list["Work"] = field(default_factory=list)  # the runtime may put it after these too
    gate: str | None = None  # it is the host's signal of this event
    place: str | None = None  # the context that it runs in
    records: list[Later] = field(default_factory=list)  # of a launch that the runtime may put off
    is_deferred: bool = False  # it may reach the driver only after its call has returned
    is_free: bool = False  # it is an async_free, which its pool must outlast
    on_host: bool = False  # it is a host task
    is_done: bool = False


def pending(work: Iterable[Work]) -> list[Work]:
    return [each for each in work if not each.is_done]


def behind(work: Iterable[Work], *, surely: bool) -> Iterator[Work]:
    """The pending ones of `work`, and all that they wait for."""
    found = pending(work)
    for each in found:
        yield each
        for earlier in pending(each.needs if surely else each.needs + each.may_need):
            if earlier not in found:
                found.append(earlier)


def gates(work: Iterable[Work], *, surely: bool) -> set[str]:
    """The gates that are shut and hold `work` back."""
    return {each.gate for each in behind(work, surely=surely) if each.gate}


@dataclass(eq=False)
class Contents:
    """The data of an allocation or an image, as it will be when all submitted work is done."""

    values: Values
    rule: str = "A02"  # the one that demands these values
    shared_by: str | None = None  # in its place, once they are shared through IPC
    is_known: bool = True
    writes: list[tuple[Work, Values]] = field(default_factory=list)  # with the values before each

    @property
    def writers(self) -> list[Work]:
        return pending(work for work, _ in self.writes)

    def write(self, values: Values, work: Work, rows: slice = slice(None)) -> None:
        self.writes = [each for each in self.writes if not each[0].is_done]
        self.writes.append((work, self.values))
        # No array is ever changed in place, so that several may be one.
        if rows != slice(None):
            whole = self.values.copy()
            whole[rows] = values
            values = whole
        self.values = values


def ramp(start: int, shape: tuple[int, ...], dtype: Any = "int32") -> Values:
    return np.arange(start, start + math.prod(shape)).astype(dtype).reshape(shape)
