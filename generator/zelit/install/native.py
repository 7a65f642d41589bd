"""Building a shared library with the system's C++ compiler."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from zelit.errors import ZelitError
from zelit.install import cache, programs

_FLAGS = ("-std=c++17", "-O1", "-fPIC", "-fvisibility=hidden", "-pthread", "-Wall", "-Wextra")


def compiler() -> list[str]:
    command = shlex.split(os.environ.get("CXX", "")) or ["g++"]
    if not shutil.which(command[0]):
        raise ZelitError(
            f"the C++ compiler {command[0]} is missing, and zelit builds its native parts with it. "
            "Install g++ (`apt install g++`, `dnf install gcc-c++`), or name another in CXX."
        )
    return command


def sources(folder: Path) -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in sorted(folder.glob("*.[ch]pp"))}


def build(
    entry: str,
    library: str,
    what: str,
    files: Mapping[str, str],
    *,
    compile_flags: Sequence[str] = (),
    link_flags: Sequence[str] = (),
    depends: Sequence[str] = (),
) -> Path:
    """The cached `library` built from `files` (name -> text). CXXFLAGS are added to ours."""
    flags = [*_FLAGS, *shlex.split(os.environ.get("CXXFLAGS", ""))]

    def make(folder: Path) -> None:
        cxx = [*compiler(), *flags]
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")

        def compile_unit(unit: Path) -> Path:
            output = unit.with_suffix(".o")
            command = [*cxx, *compile_flags, "-c", str(unit), "-o", str(output)]
            programs.run(command, f"build {what}", scratch=folder)
            return output

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            objects = list(pool.map(compile_unit, sorted(folder.glob("*.cpp"))))
        link = [*cxx, "-shared", *map(str, objects), *link_flags, "-o", str(folder / library)]
        programs.run(link, f"build {what}", scratch=folder)
        for path in objects:
            path.unlink()

    key = [*files, *files.values(), *flags, *compile_flags, *link_flags, *depends]
    return cache.ensure(entry, key, make, f"building {what}") / library
