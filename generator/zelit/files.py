"""Reading the files that people edit, and writing files whole or not at all."""

import codecs
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import Any

from zelit.errors import ZelitError

MAX_BYTES = 4 << 20


def read_text(path: Path) -> str:
    """The text of a file, whatever its editor did about byte order marks and line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ZelitError(f"{path}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise ZelitError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MiB")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ZelitError(f"{path}:{line}: not UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        raise ZelitError(f"{path}: holds NUL bytes; save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path, *, version: int) -> dict[str, Any]:
    """A TOML file of one of our formats, less its `format` key, which must be `version`."""
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ZelitError(f"{path}: {error}") from error
    found = table.pop("format", None)
    if found is None:
        raise ZelitError(f"{path}: the file must start with `format = {version}`")
    if found != version:
        raise ZelitError(f"{path}: format {found!r}, but this zelit reads format {version}")
    return table


def table_lines(path: Path, name: str) -> Iterator[int]:
    """The line at which each `[[name]]` of a TOML file starts, and then 1 for inline tables."""
    lines = enumerate(read_text(path).split("\n"), 1)
    yield from (number for number, line in lines if re.match(rf"\s*\[\[\s*{name}\s*]]", line))
    yield from repeat(1)


def expand(path: str | Path) -> Path:
    """As a shell would, this leaves the ~ of an unknown user as it is. pathlib raises."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_writable(option: str, path: Path) -> None:
    """Refuse now what would otherwise fail only when the work is done."""
    place = path if path.exists() and not path.is_file() else path.parent
    if path.is_dir() or not path.parent.is_dir() or not os.access(place, os.W_OK):
        raise ZelitError(f"{option} {path}: can't write a file there")


def write_atomically(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """A `durable` file outlasts a crash of the machine too, at the cost of waiting for the disk."""
    try:
        data = content.encode() if isinstance(content, str) else content
        if path.exists() and not path.is_file():  # a pipe or a device is not ours to replace
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)) if path.is_symlink() else path, data, durable)
    except UnicodeEncodeError as error:
        raise ZelitError(f"can't write {path}: its text would not be UTF-8") from error
    except OSError as error:
        raise ZelitError(f"can't write {path}: {error.strerror}") from error


def _replace(path: Path, data: bytes, durable: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    if durable:
        with suppress(OSError):  # some network file systems can't sync a folder
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
