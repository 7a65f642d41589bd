"""Reading a log to its end, and weighing what its ranks have to say."""

from collections.abc import Iterator
from typing import BinaryIO

from zelit.errors import ZelitError
from zelit.explain import advice, endings, leaks, limits, memory
from zelit.explain.callers import ANYONE
from zelit.explain.explanation import CLEAN, FAULT, Explanation, Item
from zelit.explain.log import Log
from zelit.explain.process import Process
from zelit.explain.rank import Rank
from zelit.explain.stack import Stack
from zelit.trace import findings
from zelit.trace.dialects import mixed
from zelit.trace.remarks import CRASH, DRIVER_ABORT, GPU_HANG, RUNTIME_SUCCESS, Death

MAX_PROCESSES = 4096  # and as many ranks
_UNKNOWN_FORMAT = (
    "The log is in no format that zelit knows: it holds no trace, backtrace, kernel message or "
    "error message of this stack."
)


def explain(stream: BinaryIO, name: str) -> Explanation:
    """`name` is for the message of a refusal."""
    log, parser, reading = Log(stream, name), mixed.Parser(), _Reading(name)
    current, handlers = None, reading.rank(None).handlers
    for rank, event in parser.parse(log):
        if type(event) is Death and event.rank and event.rank in reading.ranks:
            rank = event.rank
        if rank != current:
            current, handlers = rank, reading.rank(rank).handlers
        handlers[type(event)](event)

    explanation = reading.conclude()
    explanation.lines = parser.lines
    explanation.dialects = [name for name in mixed.DIALECTS if name in parser.dialects]
    if not parser.lines:
        explanation.notes.append("The log is empty. Traces go to stderr: was it saved with 2>&1?")
    elif not explanation.dialects:
        explanation.notes.insert(0, _UNKNOWN_FORMAT)
    explanation.notes += log.notes
    return explanation


class _Reading:
    def __init__(self, name: str) -> None:
        self.ranks: dict[str | None, Rank] = {}
        self._name = name
        self._stack = Stack()
        self._processes = 0

    def rank(self, name: str | None) -> Rank:
        if name not in self.ranks:
            self._check_count(len(self.ranks) - 1, "ranks")
            self.ranks[name] = Rank(name, self._stack, self._new_process)
        return self.ranks[name]

    def conclude(self) -> Explanation:
        stack = self._stack
        result = Explanation(simulated=stack.simulated, versions=stack.versions)
        reported = (item for rank in self.ranks.values() for item in rank.messages.kernel.items())
        hang = next((item for item in reported if item.kind == GPU_HANG), None)
        unexplained: list[str] = []
        for rank in self.ranks.values():
            rank.runtime.callers.close_all()
            was_stopped = rank.death is not None and not rank.death.is_crash
            items = rank.messages.weave(self._items(rank, hang), self._works_at(rank), was_stopped)
            unexplained += rank.messages.unexplained()
            for item in items:
                item.rank = rank.name
                (result.known if item.owner else result.findings).append(item)
            prefix = "" if rank.name is None else f"Rank {rank.name}: "
            notes = [*endings.notes(rank, hang), *leaks.notes(rank, stack, items)]
            notes += (*rank.messages.notes, *limits.notes(rank))
            usages = list(memory.of(rank))
            notes += (note for usage in usages for note in memory.notes(usage))
            result.memory += usages
            result.notes += (prefix + note for note in notes)
            result.harmless += rank.failures.harmless
        # The lines of a launcher or a server have no calls, and that is no blind spot.
        traced = [rank for rank in self.ranks.values() if rank.witnesses or rank.has_table]
        spots = [spot for rank in traced for spot in limits.blind_spots(rank, stack)]
        result.blind_spots = list(dict.fromkeys(spots)) if traced else [limits.no_calls()]
        result.blind_spots += limits.of_unclear(result.known)
        result.notes = list(dict.fromkeys([*result.notes, *stack.notes]))
        result.findings.sort(key=_importance)
        advice.give(result.findings)
        is_unclear = any(item.owner == ANYONE for item in result.known)
        if result.findings:
            result.verdict = FAULT
        elif traced and not is_unclear and all(limits.is_conclusive(r, stack) for r in traced):
            result.verdict = CLEAN
        else:
            result.notes += unexplained
        return result

    def _works_at(self, rank: Rank) -> int:
        """The last line that shows a Level Zero device to be there."""
        in_use = [each.last.line for each in rank.processes.all if each.last and each.entered]
        return max([self._stack.device_at, *in_use])

    def _items(self, rank: Rank, hang: Item | None) -> Iterator[Item]:
        arisen = rank.failures.items
        # With one process at most, since UR's lines don't tell one from another.
        misuses = list(rank.runtime.misuses.values()) if len(rank.witnesses) <= 1 else []
        for misuse in misuses:
            if all(item.kind != misuse.kind for item in arisen):
                yield misuse
                arisen = [item for item in arisen if item.line != misuse.line]
        yield from arisen
        # Without values, a later attempt that succeeds leaves no line but the calls that follow.
        init = rank.driver.failed_init
        is_used = any(process.entered for process in rank.processes.all)
        if init and not is_used and all(item.call != init.call for item in arisen):
            rank.failures.harmless -= 1
            yield init
        yield from endings.items(rank, hang)
        yield from leaks.of(rank, self._stack)

    def _new_process(self, source: str, pid: str) -> Process:
        self._check_count(self._processes, "processes")
        self._processes += 1
        return Process(source, pid)

    def _check_count(self, count: int, what: str) -> None:
        if count >= MAX_PROCESSES:
            raise ZelitError(
                f"{self._name}: it has more {what} than the limit of {MAX_PROCESSES}; "
                "pick some with grep"
            )


def _importance(item: Item) -> tuple[int, int, int]:
    """What went wrong first, then the crash that it led to, then what the program survived."""
    if item.kind == findings.LEAK:
        return 3, -(item.bytes or 0), item.line
    if item.kind == findings.FAILED_CALL and item.runtime_result in RUNTIME_SUCCESS:
        return 2, 0, item.line
    return int(item.kind in (CRASH, DRIVER_ABORT)), 0, item.line
