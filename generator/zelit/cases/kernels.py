"""Compile the kernels with numba-dpex, and keep their committed SPIR-V current."""

import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from zelit.cases.spirv import repair
from zelit.errors import ZelitError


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


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.spv"))


def _repaired(path: Path) -> bytes:
    name, _element_type, dimensions = path.stem.split("-")
    return repair(path.read_bytes(), name, int(dimensions.removesuffix("d")))
