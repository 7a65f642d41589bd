"""Logs with one JSON record on each line, as docker, journalctl and logging libraries write."""

import json
import re
from contextlib import suppress

_MESSAGES = ("log", "MESSAGE", "message", "msg", "text", "line", "textPayload")
_DETAILS = ("error", "err", "exception", "exc_info", "stack", "stacktrace")
# A record; a message alone; or the message's line of an indented record.
_RECORD = re.compile(rf'\s*(?:\{{\s*"|".*"\s*$|("(?:{"|".join(_MESSAGES)})"\s*:.*"),?\s*$)')
_DOCKERS_LONGEST = 16384  # bytes; the rest of such a line follows in the next record
_MAX_JOINED = 1 << 20


class JsonLines:
    def __init__(self) -> None:
        self._begun = ""

    def message(self, line: str) -> str:
        """What the program printed, which may be several lines. Any other line stays as it is."""
        if not _RECORD.match(line):
            return line
        for candidate in (line.rstrip(", "), f"{{{line.rstrip(', ')}}}"):
            with suppress(ValueError, RecursionError):
                return self._joined(_text(json.loads(candidate, strict=False)))
        return line

    def _joined(self, text: str) -> str:
        is_split = len(text.encode(errors="replace")) == _DOCKERS_LONGEST and text[-1] != "\n"
        text, self._begun = self._begun + text, ""
        if is_split and len(text) < _MAX_JOINED:
            self._begun = text
            return ""
        return text.rstrip("\r\n").replace("\r", "\n")


def _text(value: object) -> str:
    if isinstance(value, dict):
        known = [_text(value[key]) for key in (*_MESSAGES, *_DETAILS) if value.get(key)]
        if known or any(key in value for key in _MESSAGES):
            return "\n".join(known)
        return max(map(_text, value.values()), key=len, default="")
    if isinstance(value, list):  # journalctl gives the bytes of a message that has control codes
        with suppress(TypeError, ValueError):
            return bytes(value).decode(errors="replace")
        return "\n".join(map(_text, value))
    return value if isinstance(value, str) else ""
