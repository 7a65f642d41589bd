"""Compile the kernels with numba-dpex, and keep their committed SPIR-V current."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import jinja2

from zelit.cases.spirv import repair
from zelit.errors import ZelitError
from zelit.files import read_text


def compile_kernels(sources: Path, python: Path, variables: Mapping[str, str]) -> dict[str, bytes]:
    """Repaired SPIR-V by file name. `python` and `variables` are those of numba-dpex's stack."""
    # Numba's settings, such as its optimisation level, would change the bytes. It also reads them
    # from a file in the current folder, hence `cwd`.
    variables = {key: value for key, value in variables.items() if not key.startswith("NUMBA_")}
    program = sources.absolute() / "compile.py"
    with tempfile.TemporaryDirectory(prefix="zelit-kernels-") as scratch:
        try:
            done = subprocess.run(
                [python.absolute(), program, scratch],
                cwd=scratch,
                env=variables,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except OSError as error:
            raise ZelitError(f"can't start numba-dpex's interpreter: {error}") from error
        if done.returncode != 0:
            raise ZelitError(f"{program} ended with status {done.returncode}:\n{done.stderr}")
        compiled = {path.name: _repaired(path) for path in _files(Path(scratch))}
    if not compiled:
        raise ZelitError(f"{program} compiled no kernel")
    return compiled


def assemble_kernels(sources: Path, folder: Path) -> dict[str, bytes]:
    """The kernels on images, which numba-dpex lacks. With no spirv-as, they stay as in `folder`."""
    assembled = {}
    for source in sorted(sources.glob("*.spvasm.j2")):
        for dimensions in (1, 2, 3):
            path = folder / f"{source.name.partition('.')[0]}-int32-{dimensions}d.spv"
            if shutil.which("spirv-as") or not path.exists():
                text = jinja2.Template(read_text(source)).render(dimensions=dimensions)
                assembled[path.name] = _assemble(text, source)
            else:
                assembled[path.name] = path.read_bytes()
    return assembled


def differences(compiled: Mapping[str, bytes], folder: Path) -> dict[str, str]:
    """Each file of `folder` that isn't current, as "missing", "changed" or "stale"."""
    present = {path.name: path.read_bytes() for path in _files(folder)}
    found = {name: "stale" for name in present if name not in compiled}
    for name, binary in compiled.items():
        if present.get(name) != binary:
            found[name] = "changed" if name in present else "missing"
    return dict(sorted(found.items()))


def update(compiled: Mapping[str, bytes], folder: Path) -> dict[str, str]:
    """Make `folder` current, and return the differences that it had."""
    found = differences(compiled, folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in found:
            if name in compiled:
                (folder / name).write_bytes(compiled[name])
            else:
                (folder / name).unlink()
    except OSError as error:
        raise ZelitError(f"can't update {folder}: {error}") from error
    return found


def _assemble(text: str, source: Path) -> bytes:
    command = ["spirv-as", "--target-env", "spv1.0", "-o", "-", "-"]
    try:
        done = subprocess.run(command, input=text.encode(), capture_output=True)
    except OSError as error:
        raise ZelitError(f"{source} needs spirv-as, of SPIRV-Tools: {error.strerror}") from error
    if done.returncode != 0:
        raise ZelitError(f"{source}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.spv"))


def _repaired(path: Path) -> bytes:
    name, _element_type, dimensions = path.stem.split("-")
    return repair(path.read_bytes(), name, int(dimensions.removesuffix("d")))
