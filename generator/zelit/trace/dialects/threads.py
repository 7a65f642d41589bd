"""An event's `thread` in a mixed log, which also tells its dialect and its process."""

import functools

LOADER, TRACER, ADAPTER = "loader", "tracer", "adapter"


def name(source: str, pid: str | None, thread: str | None, call: str = "") -> str:
    """Where a log names no threads, the call stands in, to pair a return with its entry."""
    if source == LOADER and thread and not pid:
        return thread  # as in a case's trace, and in its markers
    return f"{source}/{pid or ''}/{thread or call}"


def origin(thread: str) -> tuple[str, str]:
    """The source and the process id, which may be empty."""
    source, _, rest = thread.partition("/")
    return (source, rest.partition("/")[0]) if rest else (LOADER, "")


@functools.lru_cache(4096)
def is_named(thread: str) -> bool:
    return thread[-1:].isdigit() and not thread.rpartition("/")[2].startswith("ze")
