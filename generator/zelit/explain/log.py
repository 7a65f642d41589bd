"""The lines of a log, without what terminals, editors and log collectors have added to them."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import BinaryIO

from zelit.errors import ZelitError
from zelit.explain import opening
from zelit.explain.json_lines import JsonLines
from zelit.trace.dialects import iprof

MAX_LINE = 1 << 20  # characters

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\a\x1b\n]{0,512}(?:\a|\x1b\\)|\(B)")
# Undecodable bytes and invisible characters go, which mends a line that they fell into.
_LOOKALIKES = {"\ufffd": "", "\ufeff": "", "\u200b": "", "\xa0": " ", "\u2026": "..."}


class Log:
    """Iterate for the lines. A ZelitError refuses a log that is none, or is beyond a limit."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.notes: list[str] = []  # complete once it has been read
        self._stream = stream
        self._name = name
        self._count = 0
        self._json = JsonLines()
        self._iprof = iprof.Folding()

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[str]]:
        try:
            if self._stream.seekable():
                opening.check_size(self._stream)
            yield from self._of_files()
        except opening.Refusal as refusal:
            raise ZelitError(f"{self._name}: {refusal}") from refusal
        except OSError as error:
            raise ZelitError(f"{self._name}: {error.strerror or error}") from error

    def _of_files(self) -> Iterator[list[str]]:
        starts, skipped = [], None
        for name, chunks in opening.files(self._stream):
            first = self._count + 1
            try:
                yield from self._of_file(opening.decoded(self._as_far_as_it_goes(chunks)))
                starts.append(f"{name} from line {first}")
            except opening.NotText as refusal:
                skipped = refusal
                self.notes.append(f"The archive's file {name} is not text, and was skipped.")
        if skipped and not self._count:
            raise skipped
        if len(starts) > 1:
            self.notes.append(f"The archive's files were read as one log: {', '.join(starts)}.")

    def _as_far_as_it_goes(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        try:
            yield from chunks
        except EOFError:
            self.notes.append("The packed data stops short; this is what could be unpacked.")

    def _of_file(self, texts: Iterator[str]) -> Iterator[list[str]]:
        endings, rest, unread = io.IncrementalNewlineDecoder(None, translate=True), "", 0
        for text in texts:
            unread += len(text)
            # NULs are what is left of UTF-16 that has no mark, or was appended to a plain log.
            text = endings.decode(text.replace("\0", "").replace("\r\r\n", "\n"))
            whole, found, rest = (rest + text).rpartition("\n")
            # A chunk is shorter than the limit, so only a line that spans chunks can pass it.
            if (whole.find("\n") if "\n" in whole else len(whole)) > MAX_LINE or (
                not found and unread > MAX_LINE
            ):
                raise opening.Refusal(
                    f"line {self._count + 1} is longer than the limit of {MAX_LINE} characters; "
                    "try `cut -c-10000 FILE | zelit explain`"
                )
            if found:
                unread = len(rest)
                yield self._lines(whole)
        if rest:
            yield self._lines(rest)

    def _lines(self, text: str) -> list[str]:
        lines = _cleaned(text).split("\n")
        self._count += len(lines)
        if '"' in text:
            lines = [_cleaned(self._json.message(each)) if '"' in each else each for each in lines]
        if self._iprof.begun or iprof.SIGN in text:
            lines = list(map(self._iprof.fold, lines))
        return lines


def _cleaned(text: str) -> str:
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if not text.isascii():
        for character, meant in _LOOKALIKES.items():
            text = text.replace(character, meant)
    return text
