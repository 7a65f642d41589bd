"""What CI systems, launchers and quoting put in front of a line."""

import re
from collections.abc import Callable

_QUOTE = r"(?:[ \t]{0,8}(?:>(?!>>> \[)|# \|)){0,8}[ \t]{0,16}"
_STAMP = r"(?:(?:\d{4}-\d\d-\d\dT[\d:.]{8,20}Z?|\[(?:\d{4}-\d\d-\d\dT)?[\d:.]{8,20}Z?\]) )?"
_COLLECTOR = (
    r"(?:std(?:out|err) [FP] "  # Kubernetes
    r"|[\w.-]{1,64}+(?<=\d) {1,32}\| "  # docker compose
    r"|From worker \d{1,7}:"  # Julia
    r"|(?:[A-Z][a-z]{2} [ \d]\d [\d:.]{8,15} )?"
    r"[\w.-]{1,64}+ [\w.-]{1,64}+\[\d{1,10}\]: )?+"  # syslog
)
_RANKS = (
    r"\[(\d{1,7})\](?! signal |  +\d+ [a-z]) ?",  # Intel MPI and MPICH; not Julia's or zsh's
    r"\[[\w.@-]{1,64},(\d{1,7})\](?:\[[\w.:-]{1,80}\])?<std(?:out|err)>: ?",  # Open MPI
    r"\[(?:rank|default) ?(\d{1,7})\]: ?",  # torchrun
    r"\([\w.: -]{1,64} (pid=\d{1,10})[^)]{0,64}\) ",  # vLLM and Ray
    r"x\d{1,6}c[\w.-]{1,64} (\d{1,7}): ",  # PALS
    r"(\d{1,7}):(?: |$)",  # srun
)
_PREFIX = re.compile(f"{_QUOTE}{_STAMP}{_COLLECTOR}{_QUOTE}(?:{'|'.join(_RANKS)})?", re.ASCII)
_NUMBER = re.compile(r"(?:> )?(\d{1,12}):", re.ASCII)  # of grep -n, which is no rank
JULIA_FRAME = "Julia-frame"  # takes the place of the brackets around a frame's number
SAMPLE = 200  # lines


def splitter(sample: list[str]) -> Callable[[str], tuple[str | None, str]]:
    """A function that gives a line's rank and the rest of it, for a log that starts so."""
    is_numbered = _is_numbered(sample)

    frame = 0  # the number of Julia's next frame, which looks like a rank

    def split(line: str) -> tuple[str | None, str]:
        nonlocal frame
        number = is_numbered and _NUMBER.match(line)
        prefix = _PREFIX.match(line, number.end() if number else 0)
        assert prefix  # it can match nothing at all
        group, rest = prefix.lastindex, line[prefix.end() :]
        if frame and group == 1 and prefix[1] == str(frame):
            frame += 1
            return None, f"{JULIA_FRAME} {prefix[1]} {rest}"
        if rest == "Stacktrace:" and not group:
            frame = 1
        elif frame and group:
            frame = 0
        return (prefix[group] if group else None), rest

    return split


def _is_numbered(lines: list[str]) -> bool:
    matches = (_NUMBER.match(line) for line in lines)
    numbers = [int(match[1]) for match in matches if match]
    return len(numbers) > 1 and numbers[0] > 0 and numbers == sorted(set(numbers))
