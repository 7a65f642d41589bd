"""Where the driver comes from. The libraries here are a few lines of C, and are never started."""

import shutil
import subprocess

import pytest

from zelit.devices import debian, driver, host
from zelit.errors import ZelitError

LIBRARIES = "usr/lib/x86_64-linux-gnu"
NAME = "libze_intel_gpu.so.1.15.40001"
SOURCE = 'const char* release = "27.05.040001"; void zeGetGlobalProcAddrTable() {}'

needs_dpkg = pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs dpkg-deb")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ZELIT_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def no_apt(monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "apt-get" else which(name))


def library(path, source=SOURCE, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["g++", "-shared", "-fPIC", "-xc", "-", "-xnone", *flags, "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def package(root, file):
    (root / "DEBIAN").mkdir()
    control = "Package: test\nVersion: 1\nArchitecture: amd64\nMaintainer: -\nDescription: -\n"
    (root / "DEBIAN/control").write_text(control)
    file.parent.mkdir(exist_ok=True)
    subprocess.run(["dpkg-deb", "--build", root, file], check=True, capture_output=True)
    return file


@needs_dpkg
def test_packages_are_taken_as_downloaded(tmp_path):
    library(tmp_path / "a" / LIBRARIES / NAME)
    (tmp_path / "a" / LIBRARIES / "libze_intel_gpu.so.1").symlink_to(NAME)
    library(tmp_path / "b/usr/local/lib/libigc.so.2", "int compiler;")
    alone = package(tmp_path / "a", tmp_path / "my downloads/driver.deb")
    compiler = package(tmp_path / "b", tmp_path / "my downloads/compiler.deb")

    found = driver.named(alone.parent)
    assert (found.library.name, found.release, found.glibc) == (NAME, "27.05.40001", None)
    assert names(*found.folders) == ["libigc.so.2", "libze_intel_gpu.so.1", NAME]
    assert driver.named(alone).library.read_bytes() == found.library.read_bytes()
    with pytest.raises(ZelitError, match=r"compiler\.deb: the package holds no Level Zero driver"):
        driver.named(compiler)


@needs_dpkg
def test_a_cut_download_is_named(tmp_path):
    (tmp_path / "driver.deb").write_text("<html>Not Found</html>")
    with pytest.raises(ZelitError, match=r"can't unpack .*driver\.deb"):
        driver.named(tmp_path / "driver.deb")


def needing_what_the_host_lacks(folder):
    needed = library(folder / "libabsent.so.7", "int absent;", "-Wl,-soname,libabsent.so.7")
    library(folder / NAME, SOURCE, "-Wl,--no-as-needed", needed)
    return needed


def test_a_glibc_that_comes_with_the_driver_stays_off_the_library_path(tmp_path):
    needing_what_the_host_lacks(tmp_path / "root")
    for name in ("libc.so.6", "ld-linux-x86-64.so.2"):
        library(tmp_path / "root" / name, "int other;")
    found = driver.named(tmp_path / "root")
    assert names(*found.folders) == [NAME]
    assert {"libc.so.6", "libabsent.so.7"} < set(names(found.glibc))


def test_a_driver_that_cant_load_says_what_it_lacks(tmp_path, no_apt):
    needing_what_the_host_lacks(tmp_path / "root").unlink()
    with pytest.raises(ZelitError, match=r"loaded on this host: libabsent\.so\.7 not found"):
        driver.named(tmp_path / "root")


def test_the_hosts_driver_is_taken_if_it_knows_the_cards(tmp_path, monkeypatch, no_apt):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    installed = library(tmp_path / host.DRIVER, SOURCE + 'const char* name = "Arc(TM) B580";')
    assert driver.intels().library == installed

    library(installed)
    with pytest.raises(ZelitError, match=r"has no apt\nDownload the \.deb files of libze"):
        driver.intels()


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
def test_an_unsigned_mirror_is_refused(tmp_path, monkeypatch):
    listing = tmp_path / "mirror/dists/unstable/main/binary-amd64/Packages"
    listing.parent.mkdir(parents=True)
    listing.touch()
    (tmp_path / "mirror/dists/unstable/Release").write_text("Suite: unstable\nComponents: main\n")
    monkeypatch.setattr(debian, "_mirror", lambda scratch: (tmp_path / "mirror").as_uri())
    with pytest.raises(ZelitError, match="is not signed"):
        driver.from_debian()
