# ruff: noqa: F821 (lit provides `config` and `lit_config`)
from pathlib import Path

from zelit.runner import configure

configure(config, lit_config, Path(__file__).parent / "suites")
