"""The one error that users see without a traceback."""

from collections.abc import Iterable


class ZelitError(Exception):
    """Wrong usage or a broken set-up. The message names the cause, and the cure if any."""


def unknown(what: str, name: object, known: Iterable[str]) -> ZelitError:
    """The error for a name that is none of `known`, with a suggestion on a near miss."""
    import difflib  # every case imports this module, and few fail

    choices = list(known)
    near = difflib.get_close_matches(str(name), choices, n=1)
    hint = f"Did you mean {near[0]}? " if near else ""
    return ZelitError(f"unknown {what} {name!r}. {hint}Known: {', '.join(choices) or 'none'}")
