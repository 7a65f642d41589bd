"""What a bundle is made with, on small folders."""

import subprocess
from pathlib import Path

import pytest

from zelit.bundle import glibc, part
from zelit.errors import ZelitError
from zelit.install import bundled
from zelit.stacks import resident


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ZELIT_CACHE", str(tmp_path / "cache"))


def holding(key, **files):
    def fill(folder):
        for name, text in files.items():
            (folder / name).write_text(text)

    return part.ensure("things/one", [key], fill, "a thing")


def test_a_part_is_named_after_its_content_alone():
    name = holding("here", a="1").name
    assert holding("elsewhere", a="1").name == name
    assert len({name, holding("edited", a="2").name, holding("renamed", b="1").name}) == 3


def test_libraries_keep_their_real_names_and_are_stored_once(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for folder in (first, second):
        folder.mkdir()
        (folder / "libx.so").write_text(folder.name)
    (first / "libx.so.9").write_text("first")
    (second / "liby.so.1.33").write_text("y")
    (second / "liby.so.1").symlink_to(second / "liby.so.1.33")
    libraries = [*first.iterdir(), *second.iterdir()]

    made = part.ensure("lib", [], lambda to: part.copy_libraries(libraries, to), "some").folder
    assert (made / "libx.so").read_text() == "first"
    assert (made / "libx.so").samefile(made / "libx.so.9")
    assert (made / "liby.so.1").resolve() == made / "liby.so.1.33"


@pytest.mark.parametrize(("function", "since"), [("puts", "2.2.5"), ("getrandom", "2.25")])
def test_the_oldest_glibc_is_that_of_the_newest_symbol(tmp_path, function, since):
    source, library = tmp_path / "use.cpp", tmp_path / "libuse.so"
    source.write_text(f'extern "C" void {function}(); auto used = {function};')
    subprocess.run(["g++", "-shared", "-fPIC", "-fno-builtin", source, "-o", library], check=True)
    assert glibc.needed_by([source, library], tmp_path) == since


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "kit.zip"], "NAME.tar.gz"),
        (["-o", "...tar"], "NAME.tar.gz"),
        (["-o", "a:b.tar"], "holds : , or ;"),
        (["-o", "missing/kit.tar"], "can't write a file there"),
        (["-o", "kit.tar", "--stack", "2026"], "unknown stack"),
        (["-o", "kit.tar", "--stack", "image"], "goes with --on podman://"),
    ],
)
def test_a_slip_is_refused_before_anything_is_made(zelit, tmp_path, arguments, cause):
    done = zelit("bundle", *arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_runtime_is_found_beside_the_programs_on_path(tmp_path, monkeypatch):
    (tmp_path / "lib/python3.12/site-packages/intel_sycl_rt-2025.3.1.dist-info").mkdir(parents=True)
    (tmp_path / "lib/libsycl.so").touch()
    for name in ("LD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "CMPLR_ROOT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", f"/nowhere/bin:{tmp_path}/bin/")
    found = resident.runtime("image")
    assert (found.root, found.release) == (tmp_path, "2025.3.1")
    with pytest.raises(ZelitError, match=r"no lib/libsycl\.so in /nowhere"):
        resident.runtime("image:/nowhere")


def test_the_manifest_of_a_released_bundle_is_read():
    """As `zelit bundle` wrote it in the first release."""
    manifest = bundled.read(Path(__file__).with_name("released"))
    assert (manifest.stack, manifest.loader, manifest.glibc) == ("2026.2.1", "1.33.1", "2.34")
    assert manifest.parts["reference/device"] == "reference-device-1578a4480ae9"
