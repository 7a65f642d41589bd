"""What sysman reads, as lines of the ledger."""

from collections.abc import Iterator
from contextlib import contextmanager

from zelit.harness import ledger
from zelit.harness.level_zero import sysman

_MIB = 1 << 20


def walk() -> dict[int, str]:
    """Read every memory module, and give each one's place: DRIVER.DEVICE.MODULE."""
    places: dict[int, str] = {}
    overfull = 0
    for i, driver in enumerate(sysman.drivers()):
        for j, device in enumerate(sysman.devices(driver)):
            try:
                own = {module: f"{i}.{j}.{k}" for k, module in enumerate(sysman.modules(device))}
                overfull += sum(not _fits(module, place) for module, place in own.items())
                places |= own
            except sysman.LackError as lack:  # an NPU, say
                ledger.say(f"device {i}.{j} has no module to read: {lack}")
    ledger.say(f"walk modules overfull={overfull} read={len(places)}")
    return places


def _fits(module: int, place: str) -> bool:
    """Whether no more is free than there is. Either size may be 0, which means unknown."""
    state = sysman.state(module)
    size = max(state.size, sysman.properties(module).physicalSize)
    ledger.say(f"module {place} free={state.free} size={size}")
    return bool(state.free <= size or not size)


class Gauge:
    """A GPU's free memory. Others may use the GPU too, so the median round is what counts."""

    def __init__(self, name: str, uuid: str) -> None:
        self.name = name
        self._modules = sysman.modules_of(uuid)
        self._falls: list[int] = []

    @contextmanager
    def round(self) -> Iterator[None]:
        """Measure how far free memory falls over the block."""
        before = sysman.free_memory(self._modules)
        yield
        self._falls.append(before - sysman.free_memory(self._modules))

    def print_fall(self, *, mark_mib: int) -> None:
        """Put in the ledger which side of the mark the rounds since the last call are on."""
        import statistics  # slow to import, and few cases get here

        falls, self._falls = self._falls, []
        side = "reaches" if statistics.median(falls) >= mark_mib * _MIB else "stays under"
        # Apart from the verdict, which must read the same from run to run.
        ledger.say(f"rounds {self.name} fell by {[fall // _MIB for fall in falls]} MiB")
        ledger.say(f"fall {self.name} {side} {mark_mib} MiB")
