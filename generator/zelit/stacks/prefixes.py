"""SYCL runtimes that users installed themselves. zelit reads them, and changes nothing there."""

import re
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from zelit import stored
from zelit.errors import ZelitError
from zelit.files import write_atomically
from zelit.install import bundled, cache
from zelit.stacks import catalogue, contents

_FORMAT = 1
_ROOTS = (".", "compiler/latest", "install")  # a plain prefix, a oneAPI toolkit, a DPC++ build


@dataclass(frozen=True)
class Prefix:
    root: Path
    release: str

    @property
    def series(self) -> str:
        return catalogue.series_name(self.release)

    @property
    def headers(self) -> Path:
        return self.root / "include"

    @property
    def libraries(self) -> list[Path]:
        # A oneAPI toolkit keeps what the adapters link against beside the compiler.
        toolkit = self.root.parent.parent
        beside = [toolkit / part / "latest/lib" for part in ("umf", "tcm")]
        return [*_library_folders(self.root), *(folder for folder in beside if folder.is_dir())]


@dataclass(frozen=True)
class _Added:
    prefix: str
    release: str


def names() -> list[str]:
    return sorted(path.stem for path in _record("*").parent.glob("*.toml"))


def add(name: str, folder: Path, release: str | None) -> Prefix:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9._-]*", name):
        raise ZelitError(f"stack name {name!r}: use a letter, then letters, digits and . _ -")
    if name.startswith("loader-") or name in ("image", contents.OTHER, *contents.KINDS):
        raise ZelitError(f"stack name {name!r}: zelit uses it for something else")
    if name in names():
        raise ZelitError(f"there is a stack {name} already; `zelit stacks remove {name}` first")
    root = _find_root(folder)
    release = release or stated_release(root)
    if release is None:
        raise ZelitError(
            f"can't tell which release {root} is. Name the nearest with --release, such as "
            f"--release {catalogue.RELEASES[-1]}: it chooses the dpctl and the baselines."
        )
    if not catalogue.is_number(release):
        raise ZelitError(f"release {release!r} is not of the form 2025.3.2")
    catalogue.series(release)
    fields = {"format": _FORMAT, "prefix": str(root), "release": release}
    write_atomically(_record(name), tomli_w.dumps(fields), durable=True)
    return Prefix(root, release)


def describe(name: str) -> Prefix:
    """The prefix as it was added, whether or not it is still there."""
    added = stored.from_toml(_record(name), _Added, version=_FORMAT)
    return Prefix(Path(added.prefix), added.release)


def load(name: str) -> Prefix:
    prefix = describe(name)
    _find_root(prefix.root)
    return prefix


def forget(name: str) -> None:
    _record(name).unlink()


def _record(name: str) -> Path:
    return cache.root() / "added" / f"{name}.toml"


def _library_folders(root: Path) -> list[Path]:
    return [root / name for name in ("lib", "lib64") if (root / name / "libsycl.so").exists()]


def roots(folder: Path) -> list[Path]:
    """The places in `folder` that hold a SYCL runtime."""
    return list(filter(_library_folders, ((folder / part).resolve() for part in _ROOTS)))


def _find_root(folder: Path) -> Path:
    for root in roots(folder):
        # A bundle's bridge is built already.
        if not (root / "include/sycl/sycl.hpp").is_file() and not bundled.manifest():
            raise ZelitError(
                f"{root} has a SYCL runtime but no include/sycl/sycl.hpp, which the bridge needs. "
                "In a conda environment, install dpcpp_impl_linux-64."
            )
        if set(str(root)) & set(":;"):
            raise ZelitError(f"{root} can't stand in a library search path: it holds : or ;")
        return root
    raise ZelitError(f"{folder} holds no SYCL runtime: there is no lib/libsycl.so")


def stated_release(root: Path) -> str | None:
    """From a conda environment's or a wheel's records, or else a toolkit's folder name."""
    records = [*root.glob("conda-meta/intel-sycl-rt-*"), *root.glob("lib/*/*/intel_sycl_rt-*")]
    for path in [*records, root]:
        if found := re.search(r"(20[0-9]{2}\.[0-9]+)(\.[0-9]+)?", path.name):
            return found[1] + (found[2] or ".0")
    return None
