"""Installing conda-forge packages with py-rattler, on a machine that has no conda."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from zelit.install import programs


def install(folder: Path, specs: Sequence[str], what: str, *, only: str | None = None) -> None:
    """Install `specs` with what they need, or of all that just the package named `only`."""
    import asyncio  # slow to import, and a warm run never gets here

    with tempfile.TemporaryDirectory(dir=folder) as downloads:
        try:
            asyncio.run(_install(folder, specs, only, Path(downloads)))
        except Exception as error:  # py-rattler's errors have no narrower base class
            raise programs.failure(f"install {what}", str(error)) from error


async def _install(folder: Path, specs: Sequence[str], only: str | None, downloads: Path) -> None:
    import rattler  # likewise

    records = await rattler.solve(
        [os.environ.get("ZELIT_CONDA_CHANNEL") or "conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        [record for record in records if only in (None, record.name.normalized)],
        folder,
        cache_dir=downloads / "packages",
        show_progress=False,
    )
