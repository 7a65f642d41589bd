"""The one error that users see without a traceback."""

from collections.abc import Iterable

OUT_OF_MEMORY = "out of memory: free some, raise the limit (`ulimit -v`), or use fewer jobs"


class ZelitError(Exception):
    """Wrong usage or a broken set-up. The message names the cause, and the remedy if any."""


def unknown(what: str, name: object, known: Iterable[str]) -> ZelitError:
    """The error for a name that is none of `known`, with a suggestion on a near miss."""
    choices = list(known)
    hint = did_you_mean(str(name), choices)
    return ZelitError(f"unknown {what} {name!r}. {hint}Known: {', '.join(choices) or 'none'}")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A question and a space, or nothing if no name is near."""
    import difflib  # every case imports this module, and few fail

    by_lower = {each.lower(): each for each in known}
    in_series = [each for each in by_lower if each.startswith(f"{name}.")]
    near = in_series[-1:] or difflib.get_close_matches(name.lower(), by_lower, n=1)
    return f"Did you mean {by_lower[near[0]]}? " if near else ""
