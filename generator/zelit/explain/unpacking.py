"""From the bytes of a log, however it was saved, to its lines."""

import codecs
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from zelit.errors import ZelitError

MAX_LINE = 1 << 20  # characters
MAX_UNPACKED = 4 << 30  # bytes of a gzip file; a plain one has no limit
MAX_RATIO = 500  # even a log of one polling loop packs less well than this
_RATIO_FROM = 8 << 20
_CHUNK = 256 << 10

_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive; try `unzip -p FILE | zelit explain`",
    b"\xfd7zXZ\0": "packed with xz; try `xzcat FILE | zelit explain`",
    b"BZh91AY": "packed with bzip2; try `bzcat FILE | zelit explain`",
    b"\x28\xb5\x2f\xfd": "packed with zstd; try `zstdcat FILE | zelit explain`",
    _GZIP: "packed with gzip twice; try `zcat FILE | zelit explain`",
    b"\x7fELF": "a program or a core file, not a log; `zelit trace` runs a program",
    b"\x89PNG": "a picture, not a log",
    b"%PDF-": "a PDF, not a log",
}
_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\a\x1b\n]{0,512}(?:\a|\x1b\\)|\(B)")
# Undecodable bytes and invisible characters go, which mends a line that they fell into.
_LOOKALIKES = {"\ufffd": "", "\ufeff": "", "\u200b": "", "\xa0": " ", "\u2026": "..."}


class Log:
    """Iterate for the lines. A ZelitError refuses a log that is none, or is beyond a limit."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.is_truncated = False  # a gzip file that stops short; known once it has been read
        self._stream = stream
        self._name = name

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[str]]:
        count, rest, ending = 0, "", None
        for text in self._texts():
            # A lone CR is a progress bar's, unless the log has no other line ending.
            ending = ending or ("\r" if "\r" in text and "\n" not in text else "\n")
            whole, found, rest = (rest + text).rpartition(ending)
            # A chunk is shorter than the limit, so only a line that spans chunks can pass it.
            if len(rest) > MAX_LINE or len(whole.partition(ending)[0]) > MAX_LINE:
                raise self._refusal(
                    f"line {count + 1} is longer than the limit of {MAX_LINE} characters; "
                    "try `cut -c-10000 FILE | zelit explain`"
                )
            if found:
                lines = _cleaned(whole.replace(ending, "\n") + "\n").split("\n")[:-1]
                count += len(lines)
                yield lines
        if rest:
            yield [_cleaned(rest)]

    def _texts(self) -> Iterator[str]:
        chunks = self._chunks()
        head = next(chunks, b"")
        for magic, what in _OTHER_FORMATS.items():
            if head.startswith(magic):
                raise self._refusal(f"it is {what}")
        decoder = codecs.getincrementaldecoder(_encoding(head))("replace")
        for chunk in itertools.chain([head], chunks):
            yield decoder.decode(chunk)

    def _chunks(self) -> Iterator[bytes]:
        try:
            head = self._stream.read(_CHUNK)
            if not head.startswith(_GZIP):
                yield head
                yield from iter(lambda: self._stream.read(_CHUNK), b"")
                return
            if self._stream.seekable():
                # Unpacking is many times faster than reading, so learn of a refusal first.
                position = self._stream.tell()
                for _ in self._unpacked(head):
                    pass
                self._stream.seek(position)
            yield from self._unpacked(head)
        except (gzip.BadGzipFile, zlib.error) as error:
            raise self._refusal(f"damaged gzip data: {error}") from error
        except OSError as error:
            raise self._refusal(error.strerror or str(error)) from error

    def _unpacked(self, head: bytes) -> Iterator[bytes]:
        packed, size = _Resumed(head, self._stream), 0
        with gzip.GzipFile(fileobj=packed) as file:
            try:
                while chunk := file.read1(_CHUNK):
                    size += len(chunk)
                    self._check_size(size, packed.count)
                    yield chunk
            except EOFError:
                self.is_truncated = True

    def _check_size(self, unpacked: int, packed: int) -> None:
        cure = "if it really is a log, try `zcat FILE | zelit explain`"
        if unpacked > MAX_UNPACKED:
            raise self._refusal(f"it unpacks beyond the limit of {MAX_UNPACKED >> 30} GiB; {cure}")
        if unpacked > max(_RATIO_FROM, MAX_RATIO * packed):
            raise self._refusal(
                f"it unpacks beyond the limit of {MAX_RATIO} times its size; {cure}"
            )

    def _refusal(self, reason: str) -> ZelitError:
        return ZelitError(f"{self._name}: {reason}")


class _Resumed(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe can't seek."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self.count = 0
        self._head, self._rest = io.BytesIO(head), rest

    def read(self, size: int = -1) -> bytes:
        size = min(size, io.DEFAULT_BUFFER_SIZE)  # so that `count` runs little ahead
        data = self._head.read(size) or self._rest.read(size)
        self.count += len(data)
        return data


def _encoding(head: bytes) -> str:
    for mark, encoding in _ENCODINGS.items():
        if head.startswith(mark):
            return encoding
    return "utf-8"


def _cleaned(text: str) -> str:
    if "\0" in text:  # what is left of UTF-16 that has no mark, or was appended to a plain log
        text = text.replace("\0", "")
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if not text.isascii():
        for character, meant in _LOOKALIKES.items():
            text = text.replace(character, meant)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    return text
