"""conda-forge's DPC++ compiler, for comparing with tests that are written in C++."""

from collections.abc import Sequence
from pathlib import Path

from zelit.install import programs
from zelit.stacks import compiler

RELEASE = "2025.3.2"
STACK = "2025.3.3"  # of the same series, so it has the libsycl that its programs need


def install() -> Path:
    """The compiler's prefix in the cache."""
    return compiler.install(RELEASE)


def build(source: Path, program: Path, flags: Sequence[str] = ()) -> None:
    """Compile and link one file with `icpx -fsycl`, on the system's libstdc++."""
    command = [f"{install()}/bin/icpx", "-fsycl", str(source), *flags, "-o", str(program)]
    programs.run(command, f"compile {source.name}", scratch=program.parent)
