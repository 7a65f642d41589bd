"""Ordinary host memory that can be prepared for copies, with SYCL or without."""

import ctypes
import mmap
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zelit.harness import ledger
from zelit.harness.layout import Layout, to_array
from zelit.harness.level_zero import imports
from zelit.harness.level_zero.objects import Context

_OFFSET = 16  # as malloc's memory does, it starts within a page


class Preparer(NamedTuple):
    prepare: Callable[[int, int], None]  # takes an address and a size
    release: Callable[[int], None]


class HostArray:
    kind = "heap"

    def __init__(self, context: Context, name: str, values: Any, preparer: Preparer) -> None:
        ledger.check_name(name)
        self.name, self.layout = name, Layout.around(to_array(values, "int32").ravel())
        self._driver, self._preparer, self._is_prepared = context.driver, preparer, False
        self._pages = mmap.mmap(-1, _OFFSET + self.layout.size, mmap.MAP_PRIVATE)
        self._whole = np.frombuffer(self._pages, np.int32, offset=_OFFSET)
        self._address = ctypes.addressof(ctypes.c_char.from_buffer(self._pages, _OFFSET))
        self.write(values)
        context.cleanup.callback(lambda: self.unprepare() if self._is_prepared else None)

    @property
    def payload_address(self) -> int:
        return self._address + self.layout.guard_bytes

    def read(self) -> NDArray[Any]:
        return self._whole.copy()

    def write(self, values: Any) -> None:
        """Unless it is prepared it gets new pages, as when its address is allocated again."""
        if not self._is_prepared:
            self._pages.madvise(mmap.MADV_DONTNEED)
        self._whole[:] = self.layout.guarded(to_array(values, "int32", self.layout.shape))

    def prepare(self) -> None:
        self._preparer.prepare(self._address, self.layout.size)
        self._is_prepared = True
        self._print_state()

    def unprepare(self) -> None:
        self._preparer.release(self._address)
        self._is_prepared = False
        self._print_state()

    def _print_state(self) -> None:
        """The trace lacks the driver's calls, so the driver is asked, of both ends."""
        ends = (self._address, self._address + self.layout.size - 1)
        known = sum(imports.is_imported(self._driver, each) for each in ends)
        ledger.say(f"imported {self.name} {('nowhere', 'in part', 'in full')[known]}")
