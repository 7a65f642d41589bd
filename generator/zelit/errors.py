"""The one error that users see without a traceback."""


class ZelitError(Exception):
    """Wrong usage or a broken set-up. The message names the cause, and the cure if any."""
