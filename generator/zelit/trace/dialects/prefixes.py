"""What CI systems, launchers and quoting put in front of a line."""

import re
from collections.abc import Callable

_QUOTE = r"(?:[ \t]{0,8}(?:>(?!>>> \[)|# \|)){0,8}[ \t]{0,16}"
_STAMP = r"(?:(?:\d{4}-\d\d-\d\dT[\d:.]{8,20}Z?|\[(?:\d{4}-\d\d-\d\dT)?[\d:.]{8,20}Z?\]) )?"
_RANKS = (
    r"\[(\d{1,7})\] ?",  # Intel MPI and MPICH
    r"\[[\w.@-]{1,64},(\d{1,7})\](?:\[[\w.:-]{1,80}\])?<std(?:out|err)>: ?",  # Open MPI
    r"\[(?:rank|default) ?(\d{1,7})\]: ?",  # torchrun
    r"\([\w.: -]{1,64} (pid=\d{1,10})[^)]{0,64}\) ",  # vLLM and Ray
    r"x\d{1,6}c[\w.-]{1,64} (\d{1,7}): ",  # PALS
    r"(\d{1,7}):(?: |$)",  # srun; and grep -n, whose numbers are no ranks
)
_PREFIX = re.compile(f"{_QUOTE}{_STAMP}{_QUOTE}(?:{'|'.join(_RANKS)})?", re.ASCII)
SAMPLE = 200  # lines


def splitter(sample: list[str]) -> Callable[[str], tuple[str | None, str]]:
    """A function that gives a line's rank and the rest of it, for a log that starts so."""
    ignored = len(_RANKS) if _is_numbered(sample) else None

    def split(line: str) -> tuple[str | None, str]:
        prefix = _PREFIX.match(line)
        assert prefix  # it can match nothing at all
        group = prefix.lastindex
        return (prefix[group] if group and group != ignored else None), line[prefix.end() :]

    return split


def _is_numbered(lines: list[str]) -> bool:
    matches = (re.match(r"(?:> )?(\d{1,12}):", line, re.ASCII) for line in lines)
    numbers = [int(match[1]) for match in matches if match]
    return len(numbers) > 1 and numbers[0] > 0 and numbers == sorted(set(numbers))
