"""A bundle's parts in one tar file, with checksums."""

import io
import os
import tarfile
import time
from collections.abc import Sequence
from pathlib import Path

from zelit.bundle import assembly
from zelit.bundle.part import Part, checksums
from zelit.errors import ZelitError
from zelit.files import check_writable
from zelit.install import bundled

_PLAIN, _GZIP = ".tar", (".tar.gz", ".tgz")


def top_folder(file: Path) -> str:
    """The one folder that the archive unpacks to. A file that can't be an archive is refused."""
    suffix = next((each for each in (*_GZIP, _PLAIN) if file.name.endswith(each)), None)
    if suffix is None or not file.name.removesuffix(suffix).strip("."):
        raise ZelitError(
            f"-o {file}: name it NAME.tar.gz, NAME.tgz, or NAME.tar for no compression"
        )
    if set(file.name) & set(":,;"):
        raise ZelitError(f"-o {file}: a bundle can't run from a folder whose name holds : , or ;")
    check_writable("-o", file)
    return file.name.removesuffix(suffix)


def write(parts: Sequence[Part], file: Path) -> None:
    """Whole or not at all: an earlier file of that name stays until the new one is complete."""
    top = top_folder(file)
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        with (
            tarfile.open(partial, "w:gz", compresslevel=1)
            if file.name.endswith(_GZIP)
            else tarfile.open(partial, "w")
        ) as tar:
            _fill(tar, top, parts)
        partial.replace(file)
    except OSError as error:
        raise ZelitError(f"can't write {file}: {error.strerror or error}") from error
    finally:
        partial.unlink(missing_ok=True)


def _fill(tar: tarfile.TarFile, top: str, parts: Sequence[Part]) -> None:
    lines = []
    for part in parts:
        tar.add(part.folder, f"{top}/{part.name}", filter=_for_anyone)
        lines += [f"{sha}  {part.name}/{name}\n" for name, sha in checksums(part.folder).items()]
    sums = os.fsencode("".join(lines))
    tar.addfile(_member(f"{top}/SHA256SUMS", size=len(sums)), io.BytesIO(sums))
    command = assembly.launcher(parts)
    links = {"zelit": command, bundled.MANIFEST: f"{Path(command).parts[0]}/{bundled.MANIFEST}"}
    for name, target in links.items():
        tar.addfile(_member(f"{top}/{name}", type=tarfile.SYMTYPE, linkname=target))


def _member(name: str, **fields: object) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    for field, value in {"mtime": time.time(), **fields}.items():
        setattr(member, field, value)
    return _for_anyone(member)


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Whatever the maker's name and umask were."""
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    member.mtime = int(member.mtime)  # a fraction costs each member another header
    return member
