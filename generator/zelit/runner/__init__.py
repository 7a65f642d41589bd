"""The lit format and configuration, baselines and run records. Only `configure` is public."""

from pathlib import Path
from typing import Any

__all__ = ["configure"]


def configure(config: Any, lit_config: Any, suites: Path) -> None:
    """Make a lit configuration run the cases under `suites`. A lit.cfg.py calls this."""
    from zelit.runner import configuration  # here, so that reading a run doesn't import lit

    configuration.configure(config, lit_config, suites)
