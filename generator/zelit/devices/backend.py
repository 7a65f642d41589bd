"""What a kind of device can do, and a device that is ready to be used."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from zelit.devices.driver import Driver

# Whose driver it is, as baselines and profiles spell it.
ZELIT, INTEL = "zelit", "intel"
DRIVER_MAKERS = (ZELIT, INTEL)


@dataclass(frozen=True)
class Backend:
    name: str  # in --device, and the feature that a case can require
    title: str  # in a sentence
    provision: Callable[["Backend", str, Driver | None], "Device"] = field(repr=False)
    presets: tuple[str, ...] = ()  # the first is the default
    is_physical: bool = False
    driver_maker: str = INTEL
    faults: frozenset[str] = frozenset()  # those that it can plant beneath the loader
    # Each process has a device of its own, so cases can't disturb each other. They run side by
    # side and on every adapter, and a lost device doesn't stop the run.
    is_private: bool = False
    # `trace` and `probe` take zelit's stack and loader, since the caller's are not under test.
    brings_stack: bool = False
    # Even an integrated one has memory of its own. Intel's driver reads the system's there.
    counts_own_memory: bool = False

    @property
    def cases_at_once(self) -> int | None:
        """By default. None is one for each core."""
        return None if self.is_private else 1


@dataclass(frozen=True)
class Device:
    name: str  # as --device would spell it, or "driver"
    backend: Backend
    chosen: Driver | None = None  # None leaves the choice of a driver to the loader
    trailing: tuple[Path, ...] = ()  # library folders that go after the stack's
    preloaded: tuple[Path, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def driver(self) -> Path | None:
        return self.chosen.library if self.chosen else None

    @property
    def leading(self) -> tuple[Path, ...]:
        """The library folders that go before the stack's."""
        return self.chosen.folders if self.chosen else ()

    @property
    def driver_release(self) -> str | None:
        """Of Intel's driver, where zelit chose it and a run must therefore name it."""
        is_emulated = self.backend.driver_maker == INTEL and not self.backend.is_physical
        return self.chosen.release if self.chosen and is_emulated else None

    @property
    def simulation(self) -> str | None:
        """The line that every output carries, unless the device is a GPU."""
        return None if self.backend.is_physical else simulation(self.driver_release)

    def selecting(self, variables: Mapping[str, str]) -> dict[str, str]:
        """`variables`, with those that lead a process to this device. Not the library path."""
        ours = dict(self.variables)
        if self.driver:
            ours["ZE_ENABLE_ALT_DRIVERS"] = str(self.driver)
        if self.preloaded:
            # LD_PRELOAD is split at spaces, so such a library is found by its name.
            names = [each.name if " " in str(each) else str(each) for each in self.preloaded]
            ours["LD_PRELOAD"] = ":".join(filter(None, [*names, variables.get("LD_PRELOAD")]))
        return {**variables, **ours}


def simulation(driver_release: str | None) -> str:
    if driver_release:
        return (
            f"SIMULATED: Intel's driver {driver_release} ran this on an emulated card, "
            "and no GPU took part"
        )
    return "SIMULATED: the reference device ran this on the CPU, and no GPU took part"
