"""What a log can't show, and what else a reader should know before trusting the verdict."""

from collections.abc import Iterator

from zelit.explain.callers import ANYONE, APP
from zelit.explain.explanation import BlindSpot, Item, counted, listed
from zelit.explain.process import Process
from zelit.explain.rank import Rank
from zelit.explain.stack import Stack
from zelit.trace import calls, dialects
from zelit.trace.calls import LIFETIMES, MEMORY, noun
from zelit.trace.dialects import threads

_VALUES = tuple(
    f"{name}={value}" for name, value in dialects.LOADER_LOG.items() if "PATTERN" not in name
)
_RERUN = "With loader 1.28.2 or later, run the program under `zelit trace`, or set"
_WHOLE = "Send the whole log, or run the program under `zelit trace`, which sees it exit."
_WITH_UR = "Run `zelit trace` without --no-ur, on runtime 2025.0 or later."
_LIFETIMES = "leaks, double frees and use across contexts"


def is_conclusive(rank: Rank, stack: Stack) -> bool:
    """Whether finding nothing means that there was nothing."""
    witnesses = rank.witnesses
    is_whole = all(each.is_unbroken and each.has_end for each in witnesses)
    is_unclear = any(
        each.outlived or each.ledger.unmodelled or _unlogged(each, stack) for each in witnesses
    )
    return bool(witnesses) and is_whole and not is_unclear


def _unlogged(process: Process, stack: Stack) -> list[str]:
    """The creating calls that the program has looked up. UR looks them up whether used or not."""
    is_raw = stack.has_libraries and not stack.has_sycl
    return [call for call, by in process.ledger.looked_up.items() if is_raw or by == APP]


def blind_spots(rank: Rank, stack: Stack) -> Iterator[BlindSpot]:
    if not rank.witnesses:
        yield no_calls(rank.has_table)
    for process in rank.witnesses:
        yield from _of_process(process, stack)
        for call in process.ledger.unmodelled:
            yield BlindSpot(
                f"Any leak of what {call} creates: zelit doesn't model that call.",
                "Check in the log that each such call has its counterpart.",
            )
        for call in _unlogged(process, stack):
            yield BlindSpot(
                f"Any leak of what {call} creates: the program asks the driver for its address, "
                "and calls through that bypass the loader.",
                "Check in the program that each such call has its counterpart.",
            )
        if process.outlived:
            kinds = listed([noun(kind) for kind in process.outlived])
            yield BlindSpot(
                f"Whether the driver minds that a context is destroyed before its {kinds}: the "
                "specification does not allow it.",
                "Destroy the context last.",
            )
    if stack.has_sycl and not rank.runtime.has_entries:
        yield BlindSpot(
            "A leak of USM inside one of the runtime's pools: UR's calls are absent.", _WITH_UR
        )
    is_unanswered = any(
        (item.result or "").startswith("ZE_") and not item.runtime_call
        for item in rank.failures.items
    )
    if is_unanswered and not rank.runtime.has_entries:
        yield BlindSpot(
            "Which of the SYCL runtime's calls the driver failed beneath, if any.",
            "Before runtime 2025.0, set SYCL_PI_TRACE=2. From then on, set",
            ("SYCL_UR_TRACE=2",),
        )


def of_unclear(known: list[Item]) -> Iterator[BlindSpot]:
    for item in known:
        if item.owner == ANYONE:
            yield BlindSpot(
                f"Whether what is left from line {item.line} is the program's leak.",
                "Run `zelit trace` without --no-ur, with its stderr sent to a file and not a "
                "terminal. Make the program's own Level Zero calls while no thread is inside SYCL.",
            )


def no_calls(has_table: bool = False) -> BlindSpot:
    if has_table:
        return BlindSpot("Which objects leaked, and whose: a table only counts.", _RERUN, _VALUES)
    what = f"The driver's calls and results, and so its {_LIFETIMES}: the log has none."
    return BlindSpot(what, _RERUN, _VALUES)


def _of_process(process: Process, stack: Stack) -> Iterator[BlindSpot]:
    if not process.has_handles:
        why = "this loader prints the address of a new handle's variable, and not the handle"
        yield BlindSpot(f"Any {_LIFETIMES}: {why}.", _RERUN, _VALUES)
    elif not process.has_values:
        why = "the log has the calls' names, but no values and no returns"
        if process.source == threads.ADAPTER:
            why += ", and lacks the application's own calls"
        if stack.has_old_loader:
            why += "; this loader is too old to print them, and `zelit trace --loader` swaps it"
        yield BlindSpot(f"Any hangs, {_LIFETIMES}: {why}.", _RERUN, _VALUES)
    elif process.has_gaps:
        yield BlindSpot("Any leaks: lines are missing from the log, or damaged.", _WHOLE)
    elif process.death:
        what = "Any leaks: the process had no chance to release what it held."
        yield BlindSpot(what, "Let it run to its end.")
    elif not process.has_end:
        yield BlindSpot("Any leaks: nothing shows that the log reaches the program's end.", _WHOLE)
    elif not process.has_start:
        yield BlindSpot("What was made before the first line: the log lacks its start.", _WHOLE)


def notes(rank: Rank) -> Iterator[str]:
    for process in rank.witnesses:
        yield from _about_process(process)
    if rank.cut:
        yield f"The trace is incomplete: {rank.cut}."
    if rank.has_table and not rank.table:
        yield "The leak table's counts balance."
    for line, kind, surplus in rank.table:
        if surplus < 0:
            yield (
                f"The leak table has {counted(-surplus, kind)} more destroyed than made (line "
                f"{line}): a double free, or a handle made by a call that the table doesn't count."
            )
    if rank.failures.dropped:
        yield f"{counted(rank.failures.dropped, 'further finding')} left out."


def _about_process(process: Process) -> Iterator[str]:
    if process.outlived:
        kinds = ", ".join(map(noun, process.outlived))
        line = min(process.outlived.values())
        yield f"A context is destroyed (line {line}) before objects of its own: {kinds}."
    live = ", ".join(counted(count, kind) for kind, count in process.live.items() if count > 0)
    if not process.has_handles and not any(process.live.values()):
        yield "The counts of objects made and destroyed balance."
    elif live and not process.has_end and not process.death:
        yield f"Made and not yet destroyed where the log stops, which is no leak in itself: {live}."
    if not process.ledger.has_values:
        of_memory = [call for call in process.entered if LIFETIMES[call] == MEMORY]
        made = sum(process.entered[call] for call in of_memory if call in calls.CREATIONS)
        freed = sum(process.entered[call] for call in of_memory) - made
        if made or freed:
            yield (
                f"By name the log has {counted(made, MEMORY)} and {counted(freed, 'free')}. Pools "
                "and page-size probes change these counts from release to release."
            )
    if process.peer_bytes > 1 << 26:
        yield (
            f"{counted(process.peer_bytes, 'byte')} in all were made resident on other devices "
            "than their own, which some drivers back with host memory."
        )
