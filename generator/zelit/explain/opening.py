"""From a stream to the text of the files in it. Libraries tell the packing and the encoding."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import IO, Any

import filetype
import webencodings

MAX_UNPACKED = 4 << 30  # bytes of a packed file; a plain one has no limit
MAX_RATIO = 500
_RATIO_FROM = 8 << 20
_CHUNK = 256 << 10
_PIECE = 512  # a read that meets the end of cut data is lost, and the last lines matter most
_NOT_TEXT = re.compile("[\x01-\x06\x0e-\x19\x1c-\x1e]")  # a twelfth of random bytes


class Refusal(Exception):
    """Why a log is not read, as a sentence that follows its name."""


class NotText(Refusal):
    pass


class _Counted(io.RawIOBase):
    """It has no name, so that a file's content decides how it is unpacked, and not its suffix."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.count = 0
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


def files(stream: IO[bytes]) -> Iterator[tuple[str | None, Iterator[bytes]]]:
    """The unpacked bytes of the log itself, or of each file in a zip archive, with its name."""
    counted = _Counted(stream)
    buffered = io.BufferedReader(counted, _CHUNK)
    if filetype.guess_extension(buffered.peek()) == "zip":
        return _members(buffered, _Limit(counted))
    return iter([(None, _unpacked(buffered, _Limit(counted)))])


def _members(buffered: IO[bytes], limit: "_Limit") -> Iterator[tuple[str, Iterator[bytes]]]:
    import shutil
    import tempfile
    import zipfile

    # An archive's index is at its end, and a pipe can't seek.
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(buffered, copy)
        try:
            archive = zipfile.ZipFile(copy)
            for member in archive.infolist():
                if not member.is_dir():
                    yield (
                        member.filename,
                        _unpacked(io.BufferedReader(_Counted(archive.open(member))), limit),
                    )
        except (zipfile.BadZipFile, RuntimeError, ValueError) as error:
            raise Refusal(f"the zip archive is damaged or locked ({error})") from error


def check_size(stream: IO[bytes]) -> None:
    """Unpacking is many times faster than reading, so learn of a refusal before reading."""
    start = stream.tell()
    is_packed = filetype.is_archive(stream.read(_CHUNK))
    stream.seek(start)
    for _, chunks in files(stream) if is_packed else ():
        try:
            for _ in chunks:
                pass
        except EOFError:
            pass  # the reader says so, when it gets there
    stream.seek(start)


def decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    head = next(chunks, b"")
    start = webencodings.decode(head, "utf-8")[0].replace("\0", "")
    if len(_NOT_TEXT.findall(start)) > 1 + len(start) // 30:
        kind = filetype.guess_extension(head)
        looks = f" (it looks like a {kind} file)" if kind else ""
        if kind == "elf":
            looks = " but a program or a core file; `zelit trace` runs a program"
        raise NotText(f"it is not text{looks}")
    yield from webencodings.iter_decode(itertools.chain([head], chunks), "utf-8")[0]


class _Limit:
    def __init__(self, packed: _Counted) -> None:
        self._packed, self._size = packed, 0

    def spend(self, size: int) -> None:
        self._size += size
        if self._size > max(MAX_UNPACKED, self._packed.count):
            limit = f"{MAX_UNPACKED >> 30} GiB"
        elif self._size > max(_RATIO_FROM, MAX_RATIO * self._packed.count):
            limit = f"{MAX_RATIO} times its size"
        else:
            return
        raise Refusal(f"it unpacks beyond the limit of {limit}; if it is a log, unpack it first")


def _unpacked(stream: "io.BufferedReader[_Counted]", limit: _Limit) -> Iterator[bytes]:
    """An EOFError says that the packed data stops short."""
    chunk = bytearray()
    try:
        file: Any = stream
        if filetype.is_archive(stream.peek()):
            from xopen import xopen  # its import takes longer than most plain logs do

            file = xopen(stream, "rb", threads=0)
        while piece := file.read1(_CHUNK if file is stream else _PIECE):
            chunk += piece
            if len(chunk) >= _CHUNK:
                limit.spend(len(chunk))
                yield bytes(chunk)
                chunk.clear()
        limit.spend(len(chunk))
        yield bytes(chunk)
    except EOFError:
        yield bytes(chunk)
        raise
    except Refusal:
        raise
    except Exception as error:  # each format's library has an error of its own
        reason = getattr(error, "strerror", None) or f"its packed data is damaged ({error})"
        raise Refusal(reason) from error
