"""Sysman's memory modules, and how their free memory follows its use."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from zelit.program.model import Model
from zelit.program.objects import Context, Object
from zelit.program.step import Step, require
from zelit.trace.records import Said, wildcard


class Gauge(Object):
    noun = "gauge"

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name)
        self.context = context


@dataclass(frozen=True)
class WalkSysman(Step):
    """Reads every memory module. With `match` it also finds each GPU's modules by its UUID."""

    SYCL = False
    match: bool = False

    def apply(self, model: Model) -> None:
        model.features.add("memory-modules")
        model.expect.now(Said(f"walk modules overfull=0 read={wildcard('[1-9]')}"), "A08")
        if self.match:
            model.expect.now(Said("match device0 has own modules"), "A08")
            model.expect.not_next(Said("stray modules"), "A08")


@dataclass(frozen=True)
class CreateGauge(Step):
    """Makes a gauge of the free memory on a context's device."""

    SYCL = False
    name: str
    context: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)

    def apply(self, model: Model) -> None:
        model.add(Gauge(self.name, model.get(self.context, Context)))
        model.features.update(("device-usm", "free-memory"))


@dataclass(frozen=True)
class HoldMemory(Step):
    """Allocates more in each of five rounds, and makes it resident or fills it. Free memory must
    fall."""

    SYCL = False
    MIB: ClassVar[int] = 320  # Intel's driver neither pools nor caches more than 256 MiB
    MARK: ClassVar[int] = MIB // 2
    gauge: str
    by: Literal["residency", "use"] = "residency"

    def check(self, model: Model) -> None:
        model.get(self.gauge, Gauge)

    def apply(self, model: Model) -> None:
        model.expect.now(Said(f"fall {self.gauge} reaches {self.MARK} MiB"), "A08")


@dataclass(frozen=True)
class CycleMemory(Step):
    """Allocates and frees `mib` at a time, for three rounds. Free memory must not keep falling."""

    SYCL = False
    ROUND: ClassVar[int] = 2560  # MiB
    MARK: ClassVar[int] = 1024
    gauge: str
    mib: int
    blocking: bool = False

    def check(self, model: Model) -> None:
        model.get(self.gauge, Gauge)
        require(0 < self.mib <= self.MARK, f"mib is from 1 to {self.MARK}")

    def apply(self, model: Model) -> None:
        if self.blocking:
            model.features.add("blocking-free")
        model.expect.now(Said(f"fall {self.gauge} stays under {self.MARK} MiB"), "A08")
