"""What the kernel says about this machine and its Intel GPUs."""

import os
import platform
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

_INTEL = 0x8086
_DISPLAY_CLASS = 0x03


@dataclass(frozen=True)
class Gpu:
    address: str
    pci_id: str
    kernel_driver: str | None  # xe or i915
    render_node: str | None
    accessible: bool

    @property
    def obstacle(self) -> str | None:
        """Why no program of this user's can open the GPU."""
        gpu = f"the GPU at {self.address} ({self.pci_id})"
        if self.kernel_driver is None:
            return f"{gpu} has no kernel driver: it needs xe or i915"
        if self.render_node is None:
            return f"{gpu} has no render node under its kernel driver {self.kernel_driver}"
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


def describe() -> dict[str, Any]:
    return {
        "kernel": platform.release(),
        "machine": platform.machine(),
        "libc": os.confstr("CS_GNU_LIBC_VERSION"),
        "gpus": [asdict(gpu) for gpu in intel_gpus()],
    }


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
