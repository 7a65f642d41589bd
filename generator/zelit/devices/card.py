"""Building the emulated card."""

from pathlib import Path

from zelit.errors import ZelitError

PRESETS = ("battlemage", "b70", "no-peers", "lunar-lake")
FAULTS: frozenset[str] = frozenset()


def build() -> Path:
    raise ZelitError("the emulated card is not built yet")


def variables(preset: str, opencl: Path, driver: Path) -> dict[str, str]:
    return {}
