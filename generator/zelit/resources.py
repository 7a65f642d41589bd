"""Where the files that ship with zelit are: in the wheel, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]

SUITES = ROOT / "suites"
TEMPLATES = ROOT / "templates"
TOOLS = ROOT / "tools"
