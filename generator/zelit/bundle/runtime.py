"""The parts that hold what is tested: stacks, loaders, and the native parts already built."""

from pathlib import Path

from zelit.bundle import part
from zelit.bundle.interpreter import Interpreter
from zelit.bundle.part import Part
from zelit.devices import refdev
from zelit.install import bundled
from zelit.stacks.stack import Stack

# Compilers for source text, debugging aids, and the packages' own tests. No case loads them.
_LEFT_OUT = (
    *("icx-lto.so", "libsycl-jit.*", "libsycl-preview.*"),
    *("libur_sanitizer_layer.*", "libtcm_debug.*", "*-gdb.py", "tests", "*.a"),
)


def interpreter(installed: Stack) -> Interpreter:
    """The bundle's Python of the version that the stack's wheels are for."""
    return Interpreter.of(_site_packages(installed).parent.name.removeprefix("python"))


def stack(entry: str, installed: Stack, python: Interpreter) -> Part:
    """With one folder of libraries, however many the stack has."""
    prefix = installed.python.parents[1]
    libraries = [file for folder in installed.libraries for file in _libraries(folder)]

    def fill(folder: Path) -> None:
        part.copy(_site_packages(installed), python.make_environment(folder), _LEFT_OUT)
        python.compile(folder)
        part.copy(prefix / "licensing", folder / "licensing")
        # Intel's libraries take zlib from the system, and a small image has none.
        zlib = python.part.folder / "lib/libz.so.1"
        part.copy_libraries([*libraries, zlib], folder / bundled.RUNTIME)

    # A user's prefix may be rebuilt in place.
    key = [
        python.part.name,
        bundled.RUNTIME,
        *(f"{file} {file.stat().st_mtime_ns}" for file in libraries),
    ]
    return part.ensure(entry, [*key, *_LEFT_OUT], fill, f"stack {installed.name}")


def loader(release: str, folder: Path) -> Part:
    return _library_folder(f"loaders/{release}", folder, f"loader {release}")


def built(entry: str, library: Path, what: str) -> Part:
    def fill(folder: Path) -> None:
        part.copy(library, folder / library.name)

    return part.ensure(entry, [str(library)], fill, what)


def opencl() -> Part:
    return _library_folder("reference/opencl", refdev.install_opencl(), "the OpenCL CPU runtime")


def _library_folder(entry: str, source: Path, what: str) -> Part:
    def fill(folder: Path) -> None:
        part.copy(source.parent / "licensing", folder / "licensing")
        part.copy_libraries(_libraries(source), folder / "lib")

    return part.ensure(entry, [str(source), *_LEFT_OUT], fill, what)


def _libraries(folder: Path) -> list[Path]:
    """With the data files that lie among them."""
    found = (file for file in sorted(folder.iterdir()) if file.is_file())
    return [kept for file in found for kept in part.files(file, _LEFT_OUT)]


def _site_packages(installed: Stack) -> Path:
    return next(installed.python.parents[1].glob("lib/python3.*/site-packages"))
