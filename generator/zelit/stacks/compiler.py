"""The DPC++ compiler, set up to build a program for one stack."""

import shlex
from pathlib import Path

from packaging.version import Version

from zelit.devices import debian
from zelit.errors import ZelitError
from zelit.install import bundled, cache, conda, programs
from zelit.resources import TOOLS
from zelit.stacks import catalogue, loader
from zelit.stacks.stack import Stack

_NEW_IMAGE_TABLE = Version("2026.0")  # see tools/device_images/
_HOST_HEADER = Path("/usr/include/level_zero/ze_api.h")
_NEW_ENOUGH = b"ZE_API_VERSION_1_9"

_SCRIPT = """\
#!/bin/sh
# These two select the device, and are not for the compiler.
unset LD_PRELOAD LD_LIBRARY_PATH
case " $* " in *" -fsycl "*) set -- {sycl} "$@" {libsycl} ;; esac
exec {compiler} -Qunused-arguments {level_zero} "$@"
"""


def install(release: str) -> Path:
    """The prefix of conda-forge's compiler of that release."""
    what = f"the DPC++ compiler {release}"

    def make(folder: Path) -> None:
        conda.install(folder, [f"dpcpp_linux-64=={release}"], what)

    return cache.ensure(f"compilers/dpcpp-{release}", [], make, f"installing {what}")


def describe(stack: Stack) -> str:
    if own := _own(stack):
        return f"the stack's own {own.name}"
    return f"icpx {_release(stack)}, with the stack's headers and libraries"


def icpx(stack: Stack) -> Path:
    """An `icpx` that has the stack's headers and libsycl, and Level Zero's headers and loader."""
    if bundled.manifest():
        raise ZelitError("a bundle has no compiler: use an installed zelit, or your own icpx")
    own = _own(stack)
    compiler = own or install(_release(stack)) / "bin/icpx"
    level_zero = [*_level_zero_headers(), f"-L{loader.install(catalogue.LOADERS[-1])}"]
    # Releases up to 2025.0 look for CL/ inside the SYCL headers' own folder.
    sycl = [f"-isystem{stack.headers}", f"-isystem{stack.headers}/sycl", f"-L{stack.libraries[0]}"]
    converts = not own and Version(_release(stack)) < _NEW_IMAGE_TABLE <= Version(stack.release)
    script = _SCRIPT.format(
        compiler=shlex.quote(str(compiler)),
        level_zero=shlex.join(level_zero),
        sycl=shlex.join([*sycl, "-nolibsycl"]),
        libsycl=shlex.join([*(_converter(compiler) if converts else []), "-lsycl"]),
    )

    def make(folder: Path) -> None:
        (folder / "icpx").write_text(script, "utf-8", "surrogateescape")
        (folder / "icpx").chmod(0o755)

    return cache.ensure("compilers/icpx", [script], make, None) / "icpx"


def _own(stack: Stack) -> Path | None:
    """The compiler in the prefix of a stack that was added."""
    candidates = (stack.headers.parent / "bin" / name for name in ("icpx", "clang++"))
    return next((each for each in candidates if each.exists()), None)


def _release(stack: Stack) -> str:
    return catalogue.series(stack.release).compiler or catalogue.COMPILER


def _level_zero_headers() -> list[str]:
    """The arguments for Debian unstable's, unless the host's are new enough."""
    if _HOST_HEADER.exists() and _NEW_ENOUGH in _HOST_HEADER.read_bytes():
        return []
    try:
        return [f"-isystem{debian.unpack(['libze-dev'])}/usr/include"]
    except ZelitError as error:
        raise ZelitError(
            f"{error}. A SYCL program needs Level Zero's headers, of specification 1.9 or later, "
            f"in {_HOST_HEADER.parent}: install libze-dev or level-zero-devel."
        ) from error


def _converter(compiler: Path) -> list[str]:
    """The linker's arguments that lead a program's kernels through tools/device_images/."""
    source = TOOLS / "device_images/device_images.cpp"

    def make(folder: Path) -> None:
        command: list[str | Path] = [
            compiler,
            "-c",
            "-fPIC",
            source,
            "-o",
            folder / "device_images.o",
        ]
        programs.run(command, f"compile {source.name}", scratch=folder)

    folder = cache.ensure("compilers/device-images", [source.read_text("utf-8")], make, None)
    wraps = "-Wl,--wrap=__sycl_register_lib,--wrap=__sycl_unregister_lib"
    return [wraps, "-Xlinker", str(folder / "device_images.o")]
