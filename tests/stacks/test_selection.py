import pytest

from zelit.errors import ZelitError
from zelit.stacks import catalogue, prefixes
from zelit.stacks.selection import Selection


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--stack", "2025.3"], "unknown stack '2025.3'. Did you mean 2025.3."),
        (["--stack", "2023.2.0"], "too old"),
        (["--adapter", "v3"], "unknown adapter"),
        (["--loader", "newest"], "unknown loader"),
        (["--device", "reference:discreet"], "Did you mean reference:discrete?"),
        (["--fault", "double_free"], "Did you mean double-free?"),
        (["--driver", "/no/such/driver.so"], "no such file or folder"),
        (["--driver", __file__], "not a Level Zero driver"),
        (["--driver", __file__, "--device", "reference"], "give one of them"),
    ],
)
def test_a_slip_is_refused_before_anything_is_installed(zelit, tmp_path, options, message):
    done = zelit("exec", *options, "--", "true", env={"ZELIT_CACHE": str(tmp_path)})
    assert done.returncode == 2 and message in done.stderr and done.stderr.count("\n") == 1
    assert list(tmp_path.iterdir()) == []


def test_a_release_newer_than_the_catalogue_leaves_its_dpctl_to_the_resolver():
    assert catalogue.series(Selection(stack="2031.4.0").stack).requirements == ["dpctl", "numpy"]


def test_every_catalogued_release_has_its_dpctl():
    assert all(catalogue.series(release).dpctl for release in catalogue.RELEASES)


def test_exec_runs_the_stacks_python_and_passes_on_its_status(zelit):
    program = "import dpctl, sys; print(dpctl.select_gpu_device().name); sys.exit(7)"
    done = zelit("exec", "--device", "reference:integrated", "--", "python", "-c", program)
    assert done.returncode == 7 and "(integrated)" in done.stdout and "SIMULATED" in done.stderr


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "holds no SYCL runtime"),
        (["lib/libsycl.so"], "no include/sycl/sycl.hpp"),
        (["lib/libsycl.so", "include/sycl/sycl.hpp"], "Name the nearest with --release"),
    ],
)
def test_a_prefix_that_cant_serve_is_refused(tmp_path, monkeypatch, files, message):
    monkeypatch.setenv("ZELIT_CACHE", str(tmp_path / "cache"))
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    with pytest.raises(ZelitError, match=message):
        prefixes.add("mine", tmp_path, None)
    assert prefixes.names() == []


def test_a_oneapi_toolkit_is_found_by_its_layout(tmp_path, monkeypatch):
    """The layout is written from the description of Intel's installer."""
    monkeypatch.setenv("ZELIT_CACHE", str(tmp_path / "cache"))
    compiler = tmp_path / "oneapi/compiler/2025.3"
    for folder in (compiler / "lib", compiler / "include/sycl", tmp_path / "oneapi/umf/latest/lib"):
        folder.mkdir(parents=True)
    (compiler / "lib/libsycl.so").touch()
    (compiler / "include/sycl/sycl.hpp").touch()
    compiler.with_name("latest").symlink_to("2025.3")
    prefixes.add("system", tmp_path / "oneapi", None)
    found = prefixes.load("system")
    assert found.release == "2025.3.0"
    assert found.libraries == [compiler / "lib", tmp_path / "oneapi/umf/latest/lib"]
