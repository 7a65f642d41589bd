"""Building the emulated card, which stands in for the kernel module and the GPU."""

from pathlib import Path

from zelit.devices import refdev
from zelit.install import cache, native
from zelit.resources import TOOLS

PRESETS = ("battlemage", "b70", "no-peers", "lunar-lake")
FAULTS = frozenset(
    [
        "device-lost",
        "free-not-returned",
        "hang",
        "kernel-skipped",
        "offset-wraps",
        "peer-residency",
        "write-past-end",
    ]
)


def build() -> Path:
    return native.build(
        "emulated/card",
        "libzelit_card.so",
        "the emulated card",
        refdev.as_one_unit(_sources()),
        link_flags=["-ldl"],
    )


def variables(preset: str, opencl: Path, driver: Path) -> dict[str, str]:
    """What the card reads, and a compiler cache for the driver. The card must also be preloaded."""
    compiled = cache.scratch(f"emulated/compiled-{cache.digest([str(driver)])}")
    compiled.mkdir(parents=True, exist_ok=True)  # or the driver turns its cache off
    # The card makes its stand-ins for /dev/dri and /sys here, once for each version of itself.
    devices = cache.scratch(f"emulated/devices-{cache.digest(list(_sources().values()))}")
    return refdev.variables(opencl) | {
        "ZELIT_CARD_PRESET": preset,
        "ZELIT_CARD_CACHE": str(devices),
        "ZELIT_REFDEV_JIT_CACHE": str(cache.scratch("emulated/jit")),
        "NEO_CACHE_DIR": str(compiled),
        "NEO_CACHE_PERSISTENT": "1",
    }


def _sources() -> dict[str, str]:
    return native.sources(TOOLS / "opencl") | native.sources(TOOLS / "card")
