"""Keeping a copy of a job's folder at the other end of a pipe, as one tar stream."""

import tarfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.remote import job
from zelit.runner import journal, record

# A login script may print too. The stream starts after this line.
_START = b"zelit: tar follows\n"

_RECORD, _JOURNAL = f"{job.RUN}/{record.NAME}", f"{job.RUN}/{journal.NAME}"

# These vouch for the other files, so they are read before those and sent after them.
_VOUCHING = (_RECORD, _JOURNAL, job.ENDED)


class Sender:
    def __init__(self, folder: Path, stream: IO[bytes]) -> None:
        self._folder, self._stream = folder, stream
        self._sent: dict[str, object] = {}
        stream.write(b"\n" + _START)

    def send_changes(self) -> None:
        vouching = {name: self._read(name) for name in reversed(_VOUCHING)}
        for name, stamp in self._stamps():
            if self._sent.get(name) != stamp:
                self.send(name)
                self._sent[name] = stamp
        for name in _VOUCHING:
            if self._sent.get(name, b"") != vouching[name]:  # a cleared journal goes as empty
                self._write(name, vouching[name])
                self._sent[name] = vouching[name]
        self._stream.flush()

    def send(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._write(name, (self._folder / name).read_bytes())

    def end(self) -> None:
        self._stream.write(bytes(tarfile.BLOCKSIZE))
        self._stream.flush()

    def _stamps(self) -> Iterator[tuple[str, tuple[int, int]]]:
        for path in self._folder.rglob("[!.]*"):
            name = path.relative_to(self._folder).as_posix()
            with suppress(FileNotFoundError):
                if path.is_file() and name not in _VOUCHING:
                    yield name, ((stat := path.stat()).st_size, stat.st_mtime_ns)

    def _read(self, name: str) -> bytes:
        try:
            return (self._folder / name).read_bytes()
        except FileNotFoundError:
            return b""

    def _write(self, name: str, content: bytes) -> None:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        self._stream.write(member.tobuf() + content + bytes(-len(content) % tarfile.BLOCKSIZE))


def hand_over(folder: Path, stream: IO[bytes]) -> None:
    """Send a job its order, and what an earlier attempt had finished. Traces can stay here."""
    sender = Sender(folder, stream)
    for name in (job.ORDER, _RECORD, _JOURNAL):
        sender.send(name)
    sender.end()


def receive(stream: IO[bytes], folder: Path) -> None:
    """Take files until the stream ends. One that is cut off is not written."""
    if _START not in iter(stream.readline, b""):
        return
    # A larger buffer would hold a file back until the next one came.
    with (
        suppress(tarfile.TarError),
        tarfile.open(fileobj=stream, mode="r|", bufsize=tarfile.BLOCKSIZE) as archive,
    ):
        for member in archive:
            name = PurePosixPath(member.name)
            file = archive.extractfile(member) if member.isfile() else None
            if file is None or name.is_absolute() or ".." in name.parts or not name.parts:
                raise ZelitError(f"{member.name!r} is not a file in the job's folder")
            write_atomically(folder / name, file.read())
