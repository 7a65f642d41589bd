"""Which process each line of a rank belongs to."""

from collections.abc import Callable, Iterable

from zelit.explain.process import Process
from zelit.trace import remarks
from zelit.trace.dialects import threads
from zelit.trace.events import Marker

MAX_THREADS = 4096  # remembered; more only cost a look-up

NewProcess = Callable[[str, str], Process]  # from a source and a process id


class _ByThread(dict[str, Process]):
    """A thread that is new belongs to the latest process that it can be of."""

    def __init__(self, latest: Callable[[tuple[str, str]], Process]) -> None:
        self._latest = latest

    def __missing__(self, thread: str) -> Process:
        if len(self) >= MAX_THREADS:
            self.clear()
        return self.setdefault(thread, self._latest(threads.origin(thread)))


class Processes:
    def __init__(self, new_process: NewProcess) -> None:
        self.all: list[Process] = []
        self.by_thread = _ByThread(self._latest)
        self._new_process = new_process
        self._current: dict[tuple[str, str], Process] = {}  # by source and process id

    @property
    def current(self) -> Iterable[Process]:
        """Those that no later one has replaced."""
        return self._current.values()

    @property
    def witnesses(self) -> list[Process]:
        """The processes as the best dialect shows them, since several may show the same calls."""
        by_source = [
            [each for each in self.all if each.source == source and each.last]
            for source in (threads.LOADER, threads.TRACER, threads.ADAPTER)
        ]
        with_values = (group for group in by_source if any(each.has_values for each in group))
        return next(with_values, None) or next(filter(None, by_source), [])

    def of_marker(self, marker: Marker) -> Process:
        known = next(filter(None, map(self.by_thread.get, marker.threads)), None)
        return known or self._latest((threads.LOADER, marker.pid))

    def started(self, start: remarks.Start) -> None:
        origin = threads.origin(start.thread)
        earlier = self._current.get(origin)
        if earlier and earlier.last:
            # Its named threads stay its own, in case it is still running beside the new one.
            for thread, process in list(self.by_thread.items()):
                if process is earlier and (earlier.pid or not threads.is_named(thread)):
                    del self.by_thread[thread]
            self._begin(origin)
        self.by_thread.pop(start.thread, None)
        self.by_thread[start.thread].has_start = True

    def _latest(self, origin: tuple[str, str]) -> Process:
        return self._current.get(origin) or self._begin(origin)

    def _begin(self, origin: tuple[str, str]) -> Process:
        self._current[origin] = self._new_process(*origin)
        self.all.append(self._current[origin])
        return self._current[origin]
