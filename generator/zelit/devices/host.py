"""What the kernel says about this machine and its Intel GPUs, and which driver it has."""

import os
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

DRIVER = "libze_intel_gpu.so.1"

_INTEL = 0x8086
_DISPLAY_CLASS = 0x03
_LIBRARY_FOLDERS = ("/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib")
# How the PCI ids of Gen11 and every older GPU start.
_OLD_GPUS = (
    *("00", "01", "04", "0a", "0c", "0d", "0f", "16", "19", "1a", "22", "31", "3e"),
    *("45", "4e", "59", "5a", "87", "8a", "98", "9b"),
)


@dataclass(frozen=True)
class Gpu:
    address: str
    pci_id: str
    kernel_driver: str | None  # xe or i915
    render_node: str | None
    accessible: bool

    @property
    def is_old(self) -> bool:
        """Whether Intel's current driver has no support for it."""
        return self.pci_id.partition(":")[2].startswith(_OLD_GPUS)

    @property
    def obstacle(self) -> str | None:
        """Why no program of this user's can open the GPU."""
        gpu = f"the GPU at {self.address} ({self.pci_id})"
        if self.kernel_driver is None:
            return f"{gpu} has no kernel driver: it needs xe or i915"
        if self.render_node is None:
            return f"{gpu} has no render node under its kernel driver {self.kernel_driver}"
        if not self.accessible and "SLURM_JOB_ID" in os.environ:
            return (
                f"{gpu} can't be opened through {self.render_node}. Slurm can hide the GPUs that a "
                "job wasn't given: ask for them with --gres=gpu:N, or in SBATCH_GRES for --on. If "
                "the job has this GPU, join the group that owns that file (often `render`)"
            )
        if not self.accessible:
            return (
                f"{gpu} can't be opened through {self.render_node}: join the group that owns it "
                "(often `render`), and give a container --device /dev/dri"
            )
        return None


def intel_gpus(root: Path = Path("/")) -> list[Gpu]:
    return [
        _gpu(device, root)
        for device in sorted(root.glob("sys/bus/pci/devices/*"))
        if _number(device / "vendor") == _INTEL
        and _number(device / "class") >> 16 == _DISPLAY_CLASS
    ]


def is_wsl(root: Path = Path("/")) -> bool:
    """Under WSL2 every GPU is behind /dev/dxg, and none of Intel's is on the PCI bus."""
    return (root / "dev/dxg").exists()


def has_intel_gpu(root: Path = Path("/")) -> bool:
    if intel_gpus(root):
        return True
    # WSL2 mounts Windows' display drivers, and Intel's are named iigd.
    return is_wsl(root) and bool(any(root.glob("usr/lib/wsl/drivers/iigd*")) or library(DRIVER))


def hints(root: Path = Path("/")) -> list[str]:
    """Why Level Zero may have found no GPU here, in sentences."""
    gpus = intel_gpus(root)
    found = [f"{gpu.obstacle[0].upper()}{gpu.obstacle[1:]}." for gpu in gpus if gpu.obstacle]
    found += [
        f"The GPU {gpu.pci_id} is of Gen11 or older, which Intel's current driver doesn't support. "
        "Its legacy1 packages support Gen9 and Gen11."
        for gpu in gpus
        if gpu.is_old
    ]
    if current := ", ".join(gpu.pci_id for gpu in gpus if not gpu.is_old):
        found.append(f"The PCI bus has {current}. Is Intel's driver ({DRIVER}) installed?")
    elif is_wsl(root):
        found.append(
            f"This is WSL2. It needs Intel's driver in Windows, and {DRIVER} in this distribution."
        )
    elif not gpus:
        found.append("This machine has no Intel GPU on its PCI bus.")
    return [*found, "For a simulated run, choose the device `reference` or `emulated`."]


def library(name: str) -> str | None:
    """Where the dynamic linker would find it. Loading a driver to see could hang."""
    folders = search_path("LD_LIBRARY_PATH")
    for file in sorted(Path("/etc/ld.so.conf.d").glob("*.conf")):
        with suppress(OSError):
            folders += [line for line in file.read_text(errors="replace").split() if line[0] == "/"]
    found = filter(os.path.isfile, (f"{folder}/{name}" for folder in (*folders, *_LIBRARY_FOLDERS)))
    return next(map(os.path.realpath, found), None)


def search_path(variable: str) -> list[str]:
    return [each.rstrip("/") for each in os.environ.get(variable, "").split(":") if each[:1] == "/"]


def describe() -> dict[str, Any]:
    return {
        "kernel": platform.release(),
        "machine": platform.machine(),
        "libc": os.confstr("CS_GNU_LIBC_VERSION"),
        "gpus": [asdict(gpu) for gpu in intel_gpus()],
    } | ({"dxg": True} if is_wsl() else {})


def _gpu(device: Path, root: Path) -> Gpu:
    driver = device / "driver"
    node = next((f"dev/dri/{path.name}" for path in device.glob("drm/renderD*")), None)
    return Gpu(
        address=device.name,
        pci_id=f"{_INTEL:04x}:{_number(device / 'device'):04x}",
        kernel_driver=driver.readlink().name if driver.is_symlink() else None,
        render_node=node and f"/{node}",
        accessible=node is not None and os.access(root / node, os.R_OK | os.W_OK),
    )


def _number(path: Path) -> int:
    try:
        return int(path.read_text(), 16)
    except (OSError, ValueError):  # a sandbox may hide parts of sysfs
        return 0
