"""The options that select what is tested, the same for every command and for lit's --param."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from zelit.devices import device
from zelit.errors import unknown
from zelit.harness.faults import FAULTS
from zelit.install import bundled
from zelit.stacks import catalogue, libraries, loader, stack

ADAPTERS = ("v1", "v2", "default")

_BUNDLE = bundled.manifest()


@dataclass(frozen=True)
class Selection:
    """Checked as it is made, so that a slip is refused before anything is downloaded."""

    stack: str = _BUNDLE.stack if _BUNDLE else catalogue.RELEASES[-1]
    adapter: str | None = None  # None lets the command choose
    loader: str = _BUNDLE.loader if _BUNDLE else catalogue.LOADERS[-1]
    device: str = device.AUTO
    driver: str | None = None
    fault: str | None = None
    library: str | None = None  # one file, or several with colons between them

    def __post_init__(self) -> None:
        stack.check_name(self.stack)
        loader.check_name(self.loader)
        device.check_name(self.device, self.driver_path)
        libraries.identify(self.library)
        if self.adapter not in (None, *ADAPTERS):
            raise unknown("adapter", self.adapter, ADAPTERS)
        if self.fault is not None and self.fault not in FAULTS:
            raise unknown("fault", self.fault, FAULTS)

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def from_options(cls, options: Mapping[str, str | None]) -> "Selection":
        return cls(**{name: value for name in cls.names() if (value := options.get(name))})

    @property
    def driver_path(self) -> Path | None:
        return Path(self.driver) if self.driver else None

    def options(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}
