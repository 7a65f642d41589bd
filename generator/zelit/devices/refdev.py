"""Building the reference device, and installing the OpenCL CPU runtime under it."""

import shutil
import sys
from pathlib import Path

from zelit.errors import ZelitError
from zelit.install import bundled, cache, native, wheels
from zelit.resources import TOOLS

PRESETS = ("discrete", "integrated", "battlemage", "tiled", "no-peers")
DEVICE_NAME = "zelit reference device"  # how each of its devices' names starts
_OPENCL = "2026.2.1"  # one release of the CPU runtime serves every stack


def build() -> Path:
    from zelit.ze import header

    return native.build(
        "reference/device",
        "libzelit_refdev.so",
        "the reference device",
        as_one_unit(sources()) | header.render(),
        link_flags=["-ldl"],
    )


def sources() -> dict[str, str]:
    return native.sources(TOOLS / "opencl") | native.sources(TOOLS / "refdev")


def as_one_unit(sources: dict[str, str]) -> dict[str, str]:
    """The sources, renamed so that one unit includes the rest: most of a unit's time is headers."""
    files = {name.replace(".cpp", ".cpp.inc"): text for name, text in sources.items()}
    unit = "".join(f'#include "{name}"\n' for name in files if name.endswith(".cpp.inc"))
    return files | {"all.cpp": unit}


def install_opencl() -> Path:
    """The folder with libintelocl.so and the libraries that it needs."""
    packages = [f"{name}=={_OPENCL}" for name in ("intel-opencl-rt", "intel-cmplr-lib-rt")]
    what = "the OpenCL CPU runtime"

    def make(folder: Path) -> None:
        wheels.make_venv(folder, Path(sys.executable).resolve())
        wheels.install(folder, packages, what)

    return cache.ensure("reference/opencl", packages, make, f"installing {what}") / "lib"


def clear_of_spaces(opencl: Path) -> Path:
    """libintelocl.so finds its data by its own real path, which it cuts at the first space."""
    if " " not in str(opencl.resolve()):
        return opencl
    parent = cache.root().resolve()
    if " " in str(parent):
        parent = bundled.temporary_folder().resolve()
    if " " in str(parent):
        raise ZelitError(
            "the OpenCL CPU runtime can't run from a path with a space in it, and there is one in "
            "both the cache's and TMPDIR. Set ZELIT_CACHE to a folder with none."
        )

    def make(folder: Path) -> None:
        for file in opencl.iterdir():
            if file.name == "libintelocl.so":
                shutil.copyfile(file, folder / file.name)
            else:
                (folder / file.name).symlink_to(file)

    return cache.ensure_at(
        parent / f"reference/spaceless-{cache.digest([str(opencl)])}", make, None
    )


def variables(opencl: Path) -> dict[str, str]:
    return {
        "ZELIT_REFDEV_OPENCL": str(opencl / "libintelocl.so"),
        "ZELIT_REFDEV_JIT_CACHE": str(cache.scratch("reference/jit")),
    }


def is_build(library: Path) -> bool:
    """Whether a driver that the user named is a build of the reference device."""
    return b"ZELIT_REFDEV_OPENCL" in library.read_bytes()
