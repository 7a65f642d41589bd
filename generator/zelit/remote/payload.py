"""What a job takes along: the bundle's parts, and the user's suites, driver and variables."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

from zelit import bundle
from zelit.devices import device
from zelit.errors import ZelitError
from zelit.files import expand
from zelit.install import cache
from zelit.remote.target import Part, Target
from zelit.resources import ROOT, SUITES
from zelit.runner import record
from zelit.stacks import libraries

_CONFIGURATION = "lit.cfg.py"

_FORWARDED = ("ZE_", "ZEL_", "ZES_", "ZET_", "UR_", "SYCL_", "UMF_", "NEO", "LIT_", "ZELIT_REFDEV_")
_ALSO_FORWARDED = ("ONEAPI_DEVICE_SELECTOR",)
_LOCAL_PATHS = ("ZE_ENABLE_ALT_DRIVERS",)


class _Input(NamedTuple):
    name: str
    folder: Path


class Payload:
    """Copies are made under `scratch`, which must last as long as the jobs."""

    def __init__(self, target: Target, options: Mapping[str, str], scratch: Path) -> None:
        self._scratch = scratch
        self._suites: dict[Path, PurePath] = {}
        selection = target.selection(options)
        # Only the node can tell what `auto` means.
        self.may_use_gpus = (
            selection.device == device.AUTO or device.backend_of(selection.device).is_physical
        )
        own = bundle.parts([selection])
        self.launcher = bundle.launcher(own)
        self.parts: list[Part] = list(own)
        self.options: list[str | PurePath] = []
        for name, value in target.options(options).items():
            if name == "driver" and value == options.get(name):
                self.options += ["--driver", self._driver(Path(value))]
            elif name == "library":
                for file in map(Path.resolve, libraries.split(value)):
                    self.options += ["--library", self._pack(name, file.parent, [file]) / file.name]
            else:
                self.options.append(f"--{name}={value}")

    def cases(self, path: Path) -> PurePath:
        """Take the suite that holds `path`, and say where that path is in the bundle."""
        path = path.resolve()
        top = suite_of(path)
        if top not in self._suites:
            self._suites[top] = self._pack("suite", top, _in_suite(top))
        return self._suites[top] / path.relative_to(top)

    def _driver(self, path: Path) -> PurePath:
        path = expand(path).resolve()
        if path.is_dir():
            return self._pack("driver", path, list(path.iterdir()))
        return self._pack("driver", path.parent, [path]) / path.name

    def _pack(self, kind: str, top: Path, members: list[Path]) -> PurePath:
        copy = self._scratch / str(len(self.parts))
        try:
            copy.mkdir()
            for member in members:
                if member.is_dir():
                    # A driver package's links name its libraries. A suite's may lead anywhere.
                    shutil.copytree(
                        member,
                        copy / member.name,
                        symlinks=kind == "driver",
                        ignore=_excluded,
                        copy_function=shutil.copy,
                    )
                else:
                    shutil.copy(member, copy / member.name, follow_symlinks=kind != "driver")
            name = f"inputs/{kind}-{cache.digest(_content(copy))}"
        except OSError as error:
            raise ZelitError(f"can't copy the {kind} in {top}: {error!s:.300}") from error
        if all(part.name != name for part in self.parts):
            self.parts.append(_Input(name, copy))
        return PurePath(name)


def suite_of(path: Path) -> Path:
    path = path.resolve()
    for folder in (path, *path.parents):
        if (folder / _CONFIGURATION).is_file():
            return folder
    raise ZelitError(f"{path} is in no suite: no folder above it has a {_CONFIGURATION}")


def variables() -> dict[str, str]:
    """The caller's, that would reach the cases of a local run and mean the same elsewhere."""
    return {
        name: value
        for name, value in os.environ.items()
        if affects_cases(name) and name not in _LOCAL_PATHS
    }


def affects_cases(variable: str) -> bool:
    return variable.startswith(_FORWARDED) or variable in _ALSO_FORWARDED


def _in_suite(top: Path) -> list[Path]:
    """A checkout's configuration is at its top, among much that no case needs."""
    if top == ROOT or (top / "generator/zelit").is_dir():
        return [top / _CONFIGURATION, top / SUITES.name]
    return [path for path in top.iterdir() if not _excluded(top, [path.name])]


def _excluded(folder: str | Path, names: list[str]) -> list[str]:
    """Runs too: this very one may be growing in the suite's folder."""
    return [
        name
        for name in names
        if name.startswith((".", "__pycache__")) or Path(folder, name, record.NAME).exists()
    ]


def _content(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*")):
        yield ascii(str(path.relative_to(folder)))
        if path.is_symlink():
            yield ascii(str(path.readlink()))
        elif path.is_file():
            with path.open("rb") as file:
                yield hashlib.file_digest(file, "sha256").hexdigest()
