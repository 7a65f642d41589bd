"""Finding a Level Zero driver and what it needs to load: the user's, the host's or Debian's."""

import hashlib
import mmap
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zelit import progress
from zelit.devices import debian, host
from zelit.errors import ZelitError
from zelit.files import expand
from zelit.install import cache

DEBIAN_ENTRY = "drivers/debian"

_INTEL = "libze_intel_gpu.so"
_LINKER = "ld-linux-x86-64.so.2"
# These export a driver's entry points too.
_NOT_DRIVERS = ("libze_loader", "libze_validation_layer", "libze_tracing_layer")
# The driver, its compiler and gmmlib. Any other library of a package may also be the host's.
_GRAPHICS = ("libze_intel", "libig", "libopencl-clang")
_HOW_TO_GET = (
    "Download the .deb files of libze-intel-gpu1, libigdgmm12 and the graphics compiler "
    "(intel-igc-core-2 and intel-igc-opencl-2) from a release of intel/compute-runtime on GitHub "
    "into one folder, and give that folder to --driver."
)


@dataclass(frozen=True)
class Driver:
    library: Path
    folders: tuple[Path, ...] = ()  # with the libraries that came with it
    glibc: Path | None = None  # a folder with a newer one, if the host's can't load it

    def holds(self, text: bytes) -> bool:
        with _mapped(self.library) as content:
            return content.find(text) >= 0

    @property
    def release(self) -> str:
        """As Intel numbers its releases, such as 26.27.39122. No Level Zero call gives that."""
        version = self.library.name.partition(".so.")[2]
        build = version.rpartition(".")[2]
        with _mapped(self.library) as content:
            end = content.find(f".{build:0>6}\0".encode()) if build.isdecimal() else -1
            week = re.fullmatch(rb"\d\d\.\d\d?", content[end - 5 : end]) if end > 5 else None
        return f"{week[0].decode()}.{build}" if week else version or "of unknown version"


def check(path: Path) -> None:
    """Refuse a slip in --driver, before anything is unpacked or downloaded."""
    path = _real(path)
    if not _packages(path):
        _in(path, path)


def named(path: Path) -> Driver:
    """A library, a folder of unpacked packages, a .deb file or a folder of them."""
    path = _real(path)
    if packages := _packages(path):
        return _loadable(_sorted_out(_unpacked(packages), path))
    found = _in(path, path)
    if not any((folder / _LINKER).exists() for folder in found.folders):
        return _loadable(found)

    def link(entry: Path) -> None:
        _sort_out(path, entry, lambda file, place: place.symlink_to(file.resolve()))

    key = [str(file.resolve()) for file in _libraries(path)]
    entry = cache.ensure_at(cache.root() / f"drivers/links-{cache.digest(key)}", link, None)
    return _loadable(_sorted_out(entry, path))


def intels() -> Driver:
    """The host's driver, if it knows the emulated cards, and else Debian unstable's."""
    if installed := host.library(host.DRIVER):
        found = Driver(Path(installed))
        if found.holds(b"Arc(TM) B580"):
            return found
        if not cache.entries(DEBIAN_ENTRY):
            progress.say(f"the host's driver {found.release} is too old for the emulated cards")
    return from_debian()


def from_debian() -> Driver:
    def make(entry: Path) -> None:
        with debian.apt(entry) as unstable:
            stems = ("libze-intel-gpu", "libigc", "libigdfcl")
            _unpack(unstable.download([unstable.newest(stem) for stem in stems]), entry)

    try:
        entry = cache.ensure(DEBIAN_ENTRY, [], make, "fetching Intel's driver from Debian unstable")
    except ZelitError as error:
        raise ZelitError(f"Intel's driver can't be had: {error}\n{_HOW_TO_GET}") from error
    found = _sorted_out(entry, entry)
    return replace(found, glibc=None) if not _missing(found) else found


def _loadable(found: Driver) -> Driver:
    """A driver that was built for another system gets what it lacks here from Debian unstable."""
    if not (missing := _missing(found)):
        return replace(found, glibc=None)
    if found.glibc:
        return found
    try:
        debians = from_debian()
    except ZelitError as error:
        raise ZelitError(
            f"the driver {found.library} can't be loaded on this host: {missing}. Put the packages "
            "that it depends on, libc6 and libstdc++6 among them, in the folder given to --driver."
        ) from error
    completed = replace(found, folders=(*found.folders, *debians.folders))
    return replace(completed, glibc=debians.glibc) if _missing(completed) else completed


def _missing(found: Driver) -> str | None:
    """The host's dynamic linker on the first library or version that it lacks. Nothing is run."""
    path = [*map(str, found.folders), os.environ.get("LD_LIBRARY_PATH", "")]
    compiler = [file for folder in found.folders for file in folder.glob("libigc.so.?")][:1]
    for library in (found.library, *compiler):
        said = subprocess.run(
            [f"/lib64/{_LINKER}", "--library-path", ":".join(filter(None, path)), library],
            env={"LD_TRACE_LOADED_OBJECTS": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        ).stdout
        if lack := re.search(r"version `\S+' not found|\S+ => not found", said):
            return lack[0].replace(" =>", "")
    return None


def _real(path: Path) -> Path:
    path = Path(os.path.realpath(expand(path)))
    if set(str(path)) & set(":,;"):
        raise ZelitError(f"--driver {path}: the loader can't take a path that holds : , or ;")
    if not path.exists():
        raise ZelitError(f"--driver {path}: no such file or folder")
    return path


def _packages(path: Path) -> list[Path]:
    """A folder that has been unpacked already is taken as it is."""
    if path.is_file():
        return [path] if path.suffix == ".deb" else []
    return [] if any(path.rglob(f"{_INTEL}*")) else sorted(path.glob("*.deb"))


def _unpacked(packages: Sequence[Path]) -> Path:
    entry = cache.root() / f"drivers/packages-{cache.digest(map(_digest, packages))}"
    return cache.ensure_at(entry, lambda to: _unpack(packages, to), "unpacking the driver")


def _digest(package: Path) -> bytes:
    try:
        with package.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise ZelitError(f"--driver {package}: {error.strerror}") from error


def _unpack(packages: Iterable[Path], entry: Path) -> None:
    root = entry / "root"
    root.mkdir()
    debian.extract(packages, root)

    def keep(file: Path, place: Path) -> None:
        if file.is_symlink():
            place.symlink_to(file.resolve().name)
        else:
            shutil.copy(file, place)

    _sort_out(root, entry, keep)
    (entry / "licensing").mkdir()  # a bundle passes the libraries on
    for notice in root.glob("usr/share/doc/*/copyright"):
        if notice.is_file():
            shutil.copy(notice, entry / "licensing" / notice.parent.name)
    shutil.rmtree(root)


def _sort_out(root: Path, entry: Path, put: Callable[[Path, Path], None]) -> None:
    """Into lib/ and glibc/. A newer glibc must stay off the path of the host's own programs."""
    libraries = _libraries(root)
    has_glibc = any(file.name == _LINKER for file in libraries)
    for file in sorted(libraries, key=Path.is_symlink):
        folder = entry / ("glibc" if has_glibc and not file.name.startswith(_GRAPHICS) else "lib")
        folder.mkdir(exist_ok=True)
        if not os.path.lexists(folder / file.name):
            put(file, folder / file.name)


def _sorted_out(entry: Path, given: Path) -> Driver:
    glibc = entry / "glibc"
    library = _in(entry / "lib", given).library
    return Driver(library, (entry / "lib",), glibc if glibc.is_dir() else None)


def _libraries(root: Path) -> list[Path]:
    found = (*root.rglob("lib*.so"), *root.rglob("lib*.so.*[0-9]"), *root.rglob(_LINKER))
    return sorted(file for file in found if file.is_file() and file.parent.name != "gconv")


def _in(path: Path, given: Path) -> Driver:
    if path.is_file():
        if not _is_driver(path):
            raise ZelitError(f"--driver {given}: not a Level Zero driver library")
        return Driver(path)
    libraries = sorted({file.resolve() for file in _libraries(path)})
    # Intel's package holds a second driver for older GPUs, and the NPU's may lie beside it.
    drivers = [file for file in libraries if file.name.startswith(_INTEL)]
    drivers = drivers or [file for file in libraries if _is_driver(file)]
    holder = "package" if given.is_file() else "folder"
    if not drivers:
        raise ZelitError(f"--driver {given}: the {holder} holds no Level Zero driver library")
    if len(drivers) > 1:
        found = ", ".join(map(str, drivers))
        raise ZelitError(f"--driver {given}: the {holder} holds several drivers: {found}")
    return Driver(drivers[0], tuple(sorted({f.parent for f in libraries if path in f.parents})))


def _is_driver(library: Path) -> bool:
    if library.name.startswith(_NOT_DRIVERS) or not library.stat().st_size:
        return False
    with _mapped(library) as content:
        return content[:4] == b"\x7fELF" and content.find(b"zeGetGlobalProcAddrTable") >= 0


def _mapped(library: Path) -> mmap.mmap:
    try:
        with library.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    except OSError as error:
        raise ZelitError(f"can't read the driver {library}: {error.strerror}") from error
