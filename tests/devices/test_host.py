import pytest

from zelit.devices import device, host


def pci_device(root, address, vendor, pci_class, driver=None, pci_id="0xe20b"):
    """Written from the description of sysfs in the kernel's documentation."""
    folder = root / "sys/bus/pci/devices" / address
    (folder / "drm/renderD128").mkdir(parents=True)
    for name, value in {"vendor": vendor, "class": pci_class, "device": pci_id}.items():
        (folder / name).write_text(f"{value}\n")
    if driver:
        (folder / "driver").symlink_to(f"../../drivers/{driver}")


def test_intel_gpus_are_found_with_their_driver_and_render_node(tmp_path):
    pci_device(tmp_path, "0000:01:00.0", "0x10de", "0x030000", "nvidia")
    pci_device(tmp_path, "0000:02:00.0", "0x8086", "0x120000", "intel_vpu")
    pci_device(tmp_path, "0000:03:00.0", "0x8086", "0x038000", "xe")
    [gpu] = host.intel_gpus(tmp_path)
    assert gpu == host.Gpu("0000:03:00.0", "8086:e20b", "xe", "/dev/dri/renderD128", False)
    assert "--device /dev/dri" in gpu.obstacle

    (tmp_path / "dev/dri").mkdir(parents=True)
    (tmp_path / "dev/dri/renderD128").touch()
    assert host.intel_gpus(tmp_path)[0].obstacle is None


def test_auto_never_falls_back_from_a_gpu_that_is_there(monkeypatch):
    broken = host.Gpu("0000:03:00.0", "8086:e20b", None, None, False)
    monkeypatch.setattr(host, "intel_gpus", lambda root: [broken])
    assert device.backend_of("auto") is device.HARDWARE
    monkeypatch.setattr(host, "intel_gpus", lambda root: [])
    assert device.backend_of("auto") is device.REFERENCE


@pytest.fixture
def wsl(tmp_path, monkeypatch):
    """Written from Microsoft's description of GPUs under WSL2."""
    monkeypatch.setattr(host, "library", lambda name: None)
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/dxg").touch()
    (tmp_path / "usr/lib/wsl/drivers/nv_dispi.inf_amd64_0123").mkdir(parents=True)
    return tmp_path


def test_an_intel_gpu_is_found_under_wsl2(wsl):
    assert host.is_wsl(wsl) and not host.has_intel_gpu(wsl)
    (wsl / "usr/lib/wsl/drivers/iigd_dch.inf_amd64_4567").mkdir()
    assert host.has_intel_gpu(wsl)
    assert "This is WSL2" in host.hints(wsl)[0]


def test_under_wsl2_the_reference_device_is_not_taken_in_silence(monkeypatch, capfd, environment):
    monkeypatch.setattr(host, "is_wsl", lambda: True)
    monkeypatch.setattr(host, "has_intel_gpu", lambda: False)
    assert device.prepare("auto", None) == environment().device
    assert "choose the device `hardware`" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("pci_id", "is_old"),
    [
        *(("0x1616", True), ("0x5917", True), ("0x3e92", True), ("0x8a52", True)),
        *(("0x9a49", False), ("0x4680", False), ("0x4905", False), ("0x56a0", False)),
        *(("0x0bd5", False), ("0x4c8a", False), ("0xa7a0", False), ("0x64a0", False)),
    ],
)
def test_a_gpu_before_gen12_is_not_sent_to_the_current_driver(tmp_path, pci_id, is_old):
    pci_device(tmp_path, "0000:00:02.0", "0x8086", "0x030000", "i915", pci_id)
    said = " ".join(host.hints(tmp_path))
    assert ("Gen11 or older" in said, "installed?" in said) == (is_old, not is_old)
    assert "For a simulated run, choose the device `reference` or `emulated`." in said
