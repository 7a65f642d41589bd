"""A sorted collection of addresses."""

import bisect

_RUN = 1024


class Addresses:
    """Kept in short runs: inserting into one long list would take time quadratic in a leak."""

    def __init__(self) -> None:
        self._runs: list[list[int]] = []
        self._firsts: list[int] = []

    def add(self, address: int) -> None:
        if not self._runs:
            self._runs, self._firsts = [[]], [address]
        index = max(bisect.bisect_right(self._firsts, address) - 1, 0)
        run = self._runs[index]
        bisect.insort(run, address)
        self._firsts[index] = run[0]
        if len(run) > 2 * _RUN:
            self._runs[index : index + 1] = run[:_RUN], run[_RUN:]
            self._firsts.insert(index + 1, run[_RUN])

    def remove(self, address: int) -> None:
        index = bisect.bisect_right(self._firsts, address) - 1
        run = self._runs[index]
        del run[bisect.bisect_left(run, address)]
        if run:
            self._firsts[index] = run[0]
        else:
            del self._runs[index], self._firsts[index]

    def at_or_below(self, address: int) -> int | None:
        index = bisect.bisect_right(self._firsts, address) - 1
        if index < 0:
            return None
        run = self._runs[index]
        return run[bisect.bisect_right(run, address) - 1]
