"""The parts that hold zelit itself, and the packages that it imports."""

from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from zelit.bundle import part
from zelit.bundle.interpreter import Interpreter
from zelit.bundle.part import Part
from zelit.resources import PACKAGE, ROOT

_SOURCES = (
    "tools/backtrace",
    "tools/bridge",
    "tools/card",
    "tools/device_images",
    "tools/opencl",
    "tools/refdev",
    "tools/relaunch",
)
_DATA = ("lit.cfg.py", "suites", "templates", *_SOURCES)  # as in the wheel
_INSTALLERS = ("py-rattler", "uv")  # a bundle installs nothing


def package(python: Interpreter) -> Part:
    """zelit with its suites, laid out as its wheel is."""
    sources = {Path("zelit", path.name): path for path in sorted(PACKAGE.iterdir())}
    sources.pop(Path("zelit/data"), None)
    sources |= {Path("zelit/data", name): ROOT / name for name in _DATA}
    version = metadata.version("zelit")

    def fill(folder: Path) -> None:
        for place, source in sources.items():
            if place.parts[1] != "data":
                part.copy(source, folder / place)
        python.compile(folder)  # before the cases come, which are run and never imported
        for place, source in sources.items():
            part.copy(source, folder / place)
        about = folder / f"zelit-{version}.dist-info"
        about.mkdir()
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: zelit\nVersion: {version}\n")

    key: list[str | bytes] = [version, python.version]
    for place, source in sources.items():
        for file in part.files(source):
            key += [str(place / file.relative_to(source)), file.read_bytes()]
    return part.ensure("imports/zelit", key, fill, "zelit and its suites")


def dependencies(python: Interpreter) -> Part:
    """The very releases that this zelit runs with, so that no verdict depends on where it ran."""
    needed = _required_by("zelit")

    def fill(folder: Path) -> None:
        for distribution in needed.values():
            for file in distribution.files or []:
                if not {"..", "tests", "__pycache__"} & set(file.parts):
                    part.copy(Path(file.locate()), folder / file)
        python.compile(folder)

    key = [python.version, *sorted(f"{name}=={each.version}" for name, each in needed.items())]
    return part.ensure("imports/dependencies", key, fill, "zelit's dependencies")


def _required_by(name: str) -> dict[str, metadata.Distribution]:
    needed: dict[str, metadata.Distribution] = {}
    for each in map(Requirement, metadata.requires(name) or []):
        if each.name not in _INSTALLERS and (not each.marker or each.marker.evaluate()):
            needed |= {each.name: metadata.distribution(each.name)} | _required_by(each.name)
    return needed
