"""Every kind of folder that zelit keeps in its cache. Nothing else there is ever removed."""

import re
from dataclasses import dataclass
from pathlib import Path

from zelit.install import cache, usage

_KEY = "[0-9a-f]" * len(cache.digest([]))
_RESULTS = ("runs", "selftests", "sweeps", "explorations", "bisections", "probes", "remote-probes")


@dataclass(frozen=True)
class Kind:
    note: str
    entries: tuple[str, ...] = ()  # as `cache.entries` takes them
    folders: tuple[str, ...] = ()  # patterns of those that are in the cache even under a bundle

    def find(self) -> list[Path]:
        found = [entry for name in self.entries for entry in cache.entries(name)]
        for pattern in self.folders:
            is_hidden = "/." in pattern
            matches = sorted(cache.root().glob(pattern))
            found += [path for path in matches if path.name.startswith(".") == is_hidden]
        return found


DEBIAN_DRIVER, PACKAGED_DRIVERS = "driver-debian", "driver-packages"
SAVED, INTERRUPTED, OTHER = "saved-results", "interrupted", "other-files"

# What `stacks list` shows after the stacks and the loaders, by its name there.
KINDS = {
    "reference": Kind(
        "the reference device, with the OpenCL CPU runtime",
        ("reference/device", "reference/opencl"),
        (f"reference/spaceless-{_KEY}",),
    ),
    "emulated-card": Kind(
        "the emulated card", ("emulated/card", "drivers/relaunch"), (f"emulated/devices-{_KEY}",)
    ),
    DEBIAN_DRIVER: Kind("Intel's driver from Debian unstable", ("drivers/debian",)),
    PACKAGED_DRIVERS: Kind(
        "unpacked for --driver", folders=(f"drivers/packages-{_KEY}", f"drivers/links-{_KEY}")
    ),
    "crash-handler": Kind("which prints a case's native backtrace", ("backtrace/handler",)),
    "library-overlays": Kind("for --library", folders=(f"overlays/library-{_KEY}",)),
    "pythons": Kind("for bundles, and stacks with no dpctl for this Python", ("pythons/*",)),
    "pytest": Kind("for dpctl's own tests", ("pytest/*",)),
    "build-tools": Kind(
        "compilers and headers, for reproducers and zelit's own tests",
        ("compilers/*", "debian/packages", "tests/*"),
    ),
    "project-envs": Kind(
        "made by tools/run for each checkout", folders=(f"project/env-{_KEY}", f"imports/*-{_KEY}")
    ),
    "compile-caches": Kind(
        "compiled kernels and templates, and lit's timings",
        folders=(
            *("reference/jit", "emulated/jit", f"emulated/compiled-{_KEY}"),
            *(f"templates/{_KEY}", f"lit/{_KEY}"),
        ),
    ),
    "parts": Kind("of bundles, beyond the files that they share with the above", ("parts/*",)),
    "remote-parts": Kind(
        "sent here by --on", folders=(f"remote/*-{_KEY}", f"remote/inputs/*-{_KEY}")
    ),
    "setup-logs": Kind("of set-ups that failed", folders=("logs/first-program-*.log",)),
    SAVED: Kind(
        "the last runs, selftests, sweeps, explorations, bisections and probes that had no -o",
        folders=tuple(f"{kind}/*Z-[0-9]*" for kind in _RESULTS),
    ),
    INTERRUPTED: Kind(
        "set-ups that are under way, or were cut short",
        folders=("*/.*.partial-*", "remote/.partial-*", "remote/inputs/.*partial-*"),
    ),
}
STACKS_AND_LOADERS = Kind("", ("stacks/*", "bridges/*", "loaders/*"))


def is_in_use(folder: Path) -> bool:
    return _is_being_written(folder) or usage.is_in_use(_guard(folder))


def remove(folder: Path) -> bool:
    """False if it is in use, and therefore stays."""
    return not _is_being_written(folder) and cache.remove(folder, _guard(folder))


def _guard(folder: Path) -> Path:
    """The folder that a process holds when it needs this one."""
    if folder.is_relative_to(remote := cache.root() / "remote"):
        return remote  # a job may come to need any part of its bundle
    partial = re.fullmatch(r"\.(.+)\.partial-\w+", folder.name)
    return folder.with_name(partial[1]) if partial else folder


def _is_being_written(folder: Path) -> bool:
    """A saved result is named after the process that makes it."""
    process = folder.name.rpartition("-")[2]
    return folder.parent.name in _RESULTS and Path("/proc", process).exists()
