"""What a bug report needs to say about the host, beyond what a run records."""

import os
import platform
from pathlib import Path
from typing import Any

from zelit.devices import host

_VARIABLES = ("ZE_", "ZEL_", "ZES_", "UR_", "SYCL_", "ONEAPI_DEVICE", "UMF_", "NEO", "LD_PRELOAD")
_BOOT_OPTIONS = ("iommu", "intel_iommu", "amd_iommu", "pci", "xe.", "i915.")  # bear on peer access
_CONTAINER_SIGNS = (".dockerenv", "run/.containerenv", ".singularity.d")


def describe(root: Path = Path("/")) -> dict[str, Any]:
    try:
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    except OSError:
        system = platform.system()
    return host.describe() | {
        "system": system,
        "container": any((root / sign).exists() for sign in _CONTAINER_SIGNS),
        "boot_options": [
            word for word in _read(root / "proc/cmdline").split() if word.startswith(_BOOT_OPTIONS)
        ],
        "variables": {k: v for k, v in sorted(os.environ.items()) if k.startswith(_VARIABLES)},
    }


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
