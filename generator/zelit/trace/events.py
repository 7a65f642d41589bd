"""What a dialect makes of a trace. `line` counts from 1 in the raw trace."""

from typing import NamedTuple

from zelit.trace.results import SUCCESS as SUCCESS


class Entry(NamedTuple):
    """A thread has entered a Level Zero call."""

    line: int
    thread: str
    call: str
    arguments: str = ""  # from a dialect that doesn't repeat them at the return


class Return(NamedTuple):
    """A Level Zero call has returned."""

    line: int
    thread: str
    call: str
    result: str
    arguments: str  # `name=value, ...`, left as text since few are ever needed

    def number(self, name: str) -> int | None:
        """The argument of that name, if it is there and is a number or a handle."""
        text = f", {self.arguments}".partition(f", {name}=")[2].partition(",")[0]
        # Windows prints a pointer as 16 hexadecimal digits, without 0x.
        is_bare = len(text) == 16 and (text[0] == "0" or not text.isdigit())
        try:
            return int(text, 16 if is_bare else 0)
        except ValueError:
            return None


class Marker(NamedTuple):
    """A line from the harness: see markers.py."""

    line: int
    threads: list[str]
    kind: str
    text: str
    pid: str = ""


class MissingCall(NamedTuple):
    """The reference device was asked for a call that it lacks."""

    line: int
    call: str


Event = Entry | Return | Marker | MissingCall
