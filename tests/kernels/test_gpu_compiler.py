"""The committed SPIR-V is valid, and Intel's GPU compiler takes it. Neither tool needs a GPU."""

import subprocess

import pytest

from zelit.cases.kernels import assemble_kernels
from zelit.resources import SUITES, TEMPLATES

pytestmark = pytest.mark.gpu_compiler

KERNELS = sorted((SUITES / "kernels").glob("*.spv"))
HAS_FP64 = {"dg2": False, "pvc": True}


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)


def ocloc(path, family, folder):
    return run("ocloc", "compile", "-spirv_input", "-file", path, "-device", family, cwd=folder)


def test_there_are_kernels_to_check():
    assert KERNELS


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_the_validator_accepts(path):
    done = run("spirv-val", path)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("path", "family"),
    [
        pytest.param(path, family, id=f"{path.stem}-{family}")
        for path in KERNELS
        for family, has_fp64 in HAS_FP64.items()
        if has_fp64 or "float64" not in path.name
        if family != "pvc" or "shift" not in path.name  # it has no images
    ],
)
def test_the_compiler_accepts(path, family, tmp_path):
    done = ocloc(path, family, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert list(tmp_path.glob("*.bin"))


def test_the_committed_image_kernels_are_what_their_source_assembles_to(tmp_path):
    assembled = assemble_kernels(TEMPLATES / "kernels", tmp_path)
    committed = {path.name: path.read_bytes() for path in KERNELS if "shift" in path.name}
    assert len(assembled) == 3 and assembled == committed


def test_the_validator_refuses_unrepaired_output(capture):
    done = run("spirv-val", capture)
    assert done.returncode != 0
    assert "storage class" in done.stderr


def test_the_compiler_refuses_fp64_where_there_is_none(tmp_path):
    """So a float32 kernel that compiles for this family uses no fp64."""
    done = ocloc(SUITES / "kernels" / "fill-float64-1d.spv", "dg2", tmp_path)
    assert done.returncode != 0
    assert "Double type is not supported" in done.stdout + done.stderr
