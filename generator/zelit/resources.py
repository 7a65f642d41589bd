"""Where the files that ship with zelit are: in the wheel, or at the top of a checkout."""

from pathlib import Path

from zelit.errors import ZelitError

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]

SUITES = ROOT / "suites"
TEMPLATES = ROOT / "templates"
TOOLS = ROOT / "tools"


def writable_suites(option: str) -> Path:
    """The checkout's suites/. An installed zelit has none to write to, and asks for `option`."""
    if ROOT.is_relative_to(PACKAGE):
        raise ZelitError(
            f"this zelit is installed, not a checkout: say where to write with {option}"
        )
    return SUITES
