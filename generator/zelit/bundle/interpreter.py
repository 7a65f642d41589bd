"""The bundle's Python, and environments on it that hold no absolute path."""

from dataclasses import dataclass
from pathlib import Path

from zelit.bundle import part
from zelit.bundle.part import Part
from zelit.install import programs
from zelit.stacks import stack

_LEFT_OUT = (
    *("site-packages", "test", "idlelib", "ensurepip", "lib2to3", "turtledemo", "config-3.*"),
    *("tkinter", "_tkinter*", "libtcl*", "libtk*", "sqlite3", "_sqlite3*", "libsqlite*", "libicu*"),
    "libpython*",  # the interpreter is linked statically
)


@dataclass(frozen=True)
class Interpreter:
    version: str
    part: Part

    @classmethod
    def of(cls, version: str) -> "Interpreter":
        prefix = stack.conda_python(version).parents[1]
        name = f"python{version}"

        def fill(folder: Path) -> None:
            part.copy(prefix / "bin" / name, folder / "bin" / name)
            part.copy(prefix / "lib" / name, folder / "lib" / name, _LEFT_OUT)
            found = sorted(prefix.glob("lib/*.so.*"))
            libraries = [kept for file in found for kept in part.files(file, _LEFT_OUT)]
            part.copy_libraries(libraries, folder / "lib")
            _compile(prefix / "bin" / name, folder)

        key = [prefix.name, *_LEFT_OUT]
        return cls(version, part.ensure(f"pythons/{version}", key, fill, f"Python {version}"))

    def make_environment(self, folder: Path) -> Path:
        """Make a part a virtual environment, and return its site-packages."""
        site = folder / f"lib/python{self.version}/site-packages"
        site.mkdir(parents=True, exist_ok=True)
        (folder / "bin").mkdir()
        (folder / "bin/python").symlink_to(f"../../{self.part.name}/bin/python{self.version}")
        (folder / "bin/python3").symlink_to("python")
        # With no `home` here, Python finds its library by following the link.
        (folder / "pyvenv.cfg").write_text("include-system-site-packages = false\n")
        return site

    def compile(self, folder: Path) -> None:
        _compile(stack.conda_python(self.version), folder)


def _compile(python: Path, folder: Path) -> None:
    """A read-only bundle can't keep bytecode later. It goes by hash, for a copy may lose times."""
    # Some packages ship files that aren't meant to compile, so compile_dir's verdict is let be.
    program = (
        "import compileall, py_compile, sys; compileall.compile_dir(sys.argv[1], ddir='', quiet=2,"
        " invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH)"
    )
    programs.run([python, "-I", "-c", program, folder], "compile bytecode", scratch=folder.parent)
