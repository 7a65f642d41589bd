"""How a rank's log ends. An open call is a finding only if the log shows that the process died."""

from collections.abc import Iterator, Sequence

from zelit.explain.explanation import Item
from zelit.explain.process import Process
from zelit.explain.rank import Rank
from zelit.trace import findings
from zelit.trace.events import Entry, Return
from zelit.trace.remarks import CRASH, Death, RuntimeEntry

_SHOWN = 3  # open calls, for each process


def items(rank: Rank, hang: Item | None) -> Iterator[Item]:
    """`hang` is the kernel's report of one, wherever it stands in the log."""
    unreturned = [item for process in rank.witnesses for item in _unreturned(process, rank)]
    death = rank.death
    if death is None:
        for entry in _still_open(rank) if hang else ():
            detail = "never returned: it hangs, as the kernel reports that the GPU timed out"
            yield Item(findings.UNRETURNED_CALL, entry.line, detail, entry.call)
        return
    is_hang = not rank.was_busy
    above = next((each for each in reversed(rank.runtime.open) if each.line < death.line), None)
    if above and unreturned:
        unreturned[0].runtime_call = above.call
    elif above and (death.is_crash or is_hang or _is_polling(rank)):
        unreturned.append(_never_returned(above, death))
        unreturned[0].detail += _last_seen(rank, death)
    yield from unreturned
    if death.is_crash and not rank.abort:
        detail = f"the process died of {death.how}"
        detail += "" if unreturned else _last_seen(rank, death)
        yield Item(CRASH, death.line, detail, quotes=rank.last_words.quotes)
    elif rank.abort and not unreturned:
        rank.abort.detail += _last_seen(rank, death)


def notes(rank: Rank, hang: Item | None) -> Iterator[str]:
    if rank.death and not rank.death.is_crash:
        stop = rank.death
        yield f"The process was stopped by {stop.how} (line {stop.line}){_last_seen(rank, stop)}."
    for entry in () if rank.death or hang else _still_open(rank):
        yield (
            f"The log ends inside {entry.call}, entered at line {entry.line}, and doesn't say why: "
            "a cut log, a crash and a hang all look like this."
        )


def _still_open(rank: Rank) -> Sequence[Entry | RuntimeEntry]:
    beneath = [entry for process in rank.witnesses for entry in _open(process)]
    return beneath or rank.runtime.open[-1:]


def _open(process: Process) -> list[Entry]:
    """The latest first."""
    return sorted(process.ledger.unreturned(), reverse=True)[:_SHOWN]


def _unreturned(process: Process, rank: Rank) -> Iterator[Item]:
    death = process.death
    if death and (death.is_crash or not rank.was_busy):
        for entry in _open(process):
            if entry.line <= death.line:
                item = _never_returned(entry, death)
                item.pid = process.pid or None
                yield item


def _never_returned(entry: Entry | RuntimeEntry, death: Death) -> Item:
    end = "died of" if death.is_crash else "was stopped by"
    detail = f"never returned: the process {end} {death.how} at line {death.line}"
    return Item(findings.UNRETURNED_CALL, entry.line, detail, entry.call)


def _last(rank: Rank) -> Entry | Return | None:
    lasts = [process.last for process in rank.witnesses if process.last]
    return max(lasts, key=lambda event: event.line, default=None)


def _is_polling(rank: Rank) -> bool:
    """Whether a process ends in a loop of asking, be it in the middle of a question."""
    return any(
        each.last and each.not_ready_at and each.last.line - each.not_ready_at <= 1
        for each in rank.witnesses
    )


def _last_seen(rank: Rank, death: Death) -> str:
    last = _last(rank)
    if last is None or last.line > death.line:
        return ""
    answer = ", polling for work that was NOT_READY" if _is_polling(rank) else ""
    return f"; the last call to the driver was {last.call} at line {last.line}{answer}"
