"""What CI systems, launchers and quoting put in front of a line."""

import itertools
import re
from collections.abc import Iterable, Iterator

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
_SAMPLE = 200


def strip(lines: Iterable[str]) -> Iterator[tuple[str | None, str]]:
    """Each line's rank, and the line without its prefix."""
    rest = iter(lines)
    head = list(itertools.islice(rest, _SAMPLE))
    ignored = len(_RANKS) if _is_numbered(head) else None
    for line in itertools.chain(head, rest):
        # The loader's own time stamp, which is no prefix, starts most lines of a long log.
        if line[11:12] == " " and line[:6:5] == "[-":
            yield None, line
            continue
        prefix = _PREFIX.match(line)
        assert prefix  # it can match nothing at all
        group = prefix.lastindex
        yield (prefix[group] if group and group != ignored else None), line[prefix.end() :]


def _is_numbered(lines: list[str]) -> bool:
    matches = (re.match(r"(?:> )?(\d{1,12}):", line, re.ASCII) for line in lines)
    numbers = [int(match[1]) for match in matches if match]
    return len(numbers) > 1 and numbers[0] > 0 and numbers == sorted(set(numbers))
