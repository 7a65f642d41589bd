"""A stack: one SYCL runtime with its dpctl, in an environment of its own."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from zelit.errors import ZelitError, unknown
from zelit.install import bundled, cache, conda, wheels
from zelit.stacks import catalogue, prefixes, resident

# Released together. Left alone, a resolver would mix their releases.
_INTEL_PACKAGES = ("intel-sycl-rt", "intel-cmplr-lib-rt", "intel-cmplr-lib-ur")
_FIRST_WITH_V2 = Version("2025.2")

NUMBA_DPEX_ENTRY = "stacks/numba-dpex"  # in a bundle, where no key tells it from its release


@dataclass(frozen=True)
class Stack:
    name: str
    release: str
    python: Path
    libraries: tuple[Path, ...]  # libsycl's folder comes first
    headers: Path
    lender: str | None = None  # the stack in the bundle whose dpctl and bridge it uses
    replaced: Mapping[str, Path] = field(default_factory=dict, hash=False)  # by --library

    @property
    def adapters(self) -> list[str]:
        shipped = any(self.libraries[0].glob("libur_adapter_level_zero_v2.so*"))
        return ["v1", "v2"] if shipped and Version(self.release) >= _FIRST_WITH_V2 else ["v1"]


def check_name(name: str) -> None:
    if catalogue.is_number(name):
        catalogue.series(name)
    elif resident.is_image(name):
        if not bundled.manifest():
            raise ZelitError(f"--stack {name} goes with --on podman://IMAGE or docker://IMAGE")
    elif name not in (named := [*_bundled_releases(), *prefixes.names()]):
        raise unknown("stack", name, dict.fromkeys([*catalogue.RELEASES, *named]))


def install(name: str) -> Stack:
    """The stack of that name or release number, installed if it is not yet."""
    check_name(name)
    if bundled.manifest():
        return _in_bundle(name)
    return _release(name) if catalogue.is_number(name) else _added(name)


def install_with_numba_dpex() -> Stack:
    """The one release that numba-dpex works on, in an environment that holds both."""
    release = catalogue.NUMBA_DPEX_RELEASE
    if release in _bundled_releases():
        return _from_part(release, release, NUMBA_DPEX_ENTRY)
    return _release(release, catalogue.NUMBA_DPEX_PACKAGES)


def conda_python(version: str) -> Path:
    what = f"Python {version}"

    def make(folder: Path) -> None:
        conda.install(folder, [f"python={version}"], what)

    return cache.ensure(f"pythons/{version}", [], make, f"installing {what}") / "bin/python"


def _bundled_releases() -> dict[str, str]:
    held = bundled.manifest()
    return held.releases if held else {}


def _in_bundle(name: str) -> Stack:
    releases = _bundled_releases()
    if name in releases or catalogue.is_number(name):
        return _from_part(name, releases.get(name, name), f"stacks/{name}")
    prefix = resident.runtime(name) if resident.is_image(name) else prefixes.load(name)
    # Nothing can be installed or built here, but a series keeps its ABI.
    alike = [each for each in releases if catalogue.series_name(releases[each]) == prefix.series]
    if not alike:
        raise bundled.lacks(f"stacks/{prefix.release}")
    lender = _in_bundle(alike[0])
    if not any(prefix.libraries[0].glob("lib*_level_zero*.so*")):  # the lender's would stand in
        raise ZelitError(f"the runtime in {prefix.root} has no Level Zero adapter")
    libraries = (*prefix.libraries, *lender.libraries)
    return Stack(name, prefix.release, lender.python, libraries, prefix.headers, lender.name)


def _from_part(name: str, release: str, entry: str) -> Stack:
    folder = bundled.find(entry)
    return Stack(name, release, folder / "bin/python", (folder / bundled.RUNTIME,), Path())


def _release(release: str, extras: Sequence[str] = ()) -> Stack:
    series = catalogue.series(release)
    python = _interpreter(series)
    intel = [f"{name}=={release}" for name in _INTEL_PACKAGES]
    if extras or not series.dpctl:
        steps = [[*intel, *series.requirements, *extras]]
    else:
        # Old dpctls ask for the OpenCL CPU runtime too, which no case has a use for.
        steps = [[*intel, f"numpy{series.numpy}"], ["--no-deps", *series.requirements]]
    what = f"SYCL runtime {release} with {'numba-dpex' if extras else 'dpctl'}"

    def make(folder: Path) -> None:
        wheels.make_venv(folder, python)
        for arguments in steps:
            wheels.install(folder, arguments, what)
        if series.headers and not extras:
            _install_headers(folder, series.headers)

    key = [str(python), *map(" ".join, steps)]
    folder = cache.ensure(f"stacks/{release}", key, make, f"installing {what}")
    return Stack(release, release, folder / "bin/python", (folder / "lib",), folder / "include")


def _added(name: str) -> Stack:
    prefix = prefixes.load(name)
    series = catalogue.series(prefix.release)
    python = _interpreter(series)
    # dpctl is built with icx and needs its support libraries, which a DPC++ build lacks.
    packages = [*series.requirements, f"intel-cmplr-lib-rt~={prefix.series}.0"]

    def make(folder: Path) -> None:
        wheels.make_venv(folder, python)
        wheels.install(folder, ["--no-deps", *packages], f"dpctl for {name}")

    key = [str(python), *packages]
    folder = cache.ensure(f"stacks/{name}", key, make, f"installing dpctl for {name}")
    libraries = (*prefix.libraries, folder / "lib")
    return Stack(name, prefix.release, folder / "bin/python", libraries, prefix.headers)


def _interpreter(series: catalogue.Series) -> Path:
    """The Python that we run on, unless the series' dpctl has no wheels for it."""
    ours = Version(f"{sys.version_info.major}.{sys.version_info.minor}")
    if series.python is None or ours <= Version(series.python):
        return Path(sys.executable).resolve()
    return conda_python(series.python)


def _install_headers(folder: Path, spec: str) -> None:
    compiler = folder / "compiler"
    compiler.mkdir()
    conda.install(compiler, [spec], "the SYCL headers", only=spec.partition("=")[0])
    shutil.copytree(compiler / "include", folder / "include", dirs_exist_ok=True)
    shutil.rmtree(compiler)
