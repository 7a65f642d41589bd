"""Threads that do the same work at once, a round at a time. It serves cases without SYCL too."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from zelit.harness import ledger

__all__ = ["run"]


class Thread:
    """What one thread's function is given."""

    def __init__(self, number: int, barrier: threading.Barrier) -> None:
        self.number = number
        self.shown: str | None = None  # the data that it read last
        self._barrier, self._round, self._is_spoilt = barrier, 0, False

    def rounds(self, count: int) -> Iterator[int]:
        """All the threads begin each round together."""
        for self._round in range(count):
            self._barrier.wait()
            yield self._round

    def name(self, stem: str) -> str:
        """For an object of this thread and round."""
        return f"{stem}{self.number}.{self._round}"

    def read(self, memory: Any) -> Any:
        """The values of a buffer or an allocation. Broken guards show whatever it reads later."""
        whole = memory.read()
        if not self._is_spoilt:
            self.shown = memory.layout.spell(whole)
            self._is_spoilt = self.shown.endswith("guards broken")
        return memory.layout.payload(whole)


def run(function: Callable[[Thread, Any], None], arguments: Sequence[Any]) -> None:
    """Call `function` in a thread for each argument. Then show what each of them read last."""
    barrier = threading.Barrier(len(arguments))
    members = [Thread(number, barrier) for number in range(len(arguments))]
    running = [
        threading.Thread(target=function, args=each)
        for each in zip(members, arguments, strict=True)
    ]
    ledger.say(f"start threads count={len(members)}")
    for each in running:
        each.start()
    for each in running:
        each.join()
    ledger.say("joined threads")
    for member in members:
        if member.shown:
            ledger.say(f"data {member.shown} of=thread{member.number}")
