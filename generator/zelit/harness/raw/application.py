"""The application that a case plays with no SYCL: the `t` of `with case(sycl=False) as t`."""

import functools
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from zelit.harness import ledger, shortage
from zelit.harness.host_array import HostArray
from zelit.harness.level_zero import devices, sysman
from zelit.harness.level_zero.objects import Context
from zelit.harness.raw import readings
from zelit.harness.raw.context import RawContext
from zelit.harness.raw.memory import Data, Heap
from zelit.harness.running import marked
from zelit.ze.bindings import ZeError

_REFUSALS = (ZeError, sysman.LackError)


class RawApplication:
    def __init__(self) -> None:
        self._cleanup = ExitStack()

    def context(self, name: str, device: int = 0) -> RawContext:
        """A native context of all the driver's devices, as one of them works in it."""
        driver, _ = self._chosen
        return RawContext(Context.create(name, driver, self._cleanup), self._gpu, device)

    def heap(self, name: str) -> Heap:
        return Heap(name)

    def gauge(self, name: str, device: int = 0) -> readings.Gauge:
        return readings.Gauge(name, devices.uuid(self._gpu(device)))

    def print(self, memory: Data | HostArray) -> None:
        """Put data and guards in the ledger. The host reads for itself what it can reach."""
        if isinstance(memory, Data):
            memory.require_ours()
        ledger.say(f"data {memory.layout.spell(memory.read())} of={memory.name}")

    def fail_allocation(self, number: int) -> None:
        """Of the driver's, counted from here. An exception then ends the case well."""
        shortage.fail_allocation(number)

    def walk_sysman(self) -> None:
        """Read every memory module of every sysman device, with no need of zeInit."""
        readings.walk()

    def match_sysman(self) -> None:
        """Start the core API, walk sysman, and find each GPU's modules there by its UUID."""
        _, gpus = self._chosen
        places = readings.walk()
        for number, gpu in enumerate(gpus[:2]):  # those that the cases use
            # One that the walk passed, and that no earlier GPU has, is this GPU's own.
            own = [places.pop(module, None) for module in sysman.modules_of(devices.uuid(gpu))]
            found = f"own modules {' '.join(filter(None, own))}" if all(own) else "stray modules"
            ledger.say(f"match device{number} has {found}")

    def close(self) -> None:
        self._cleanup.close()

    @functools.cached_property
    def _chosen(self) -> tuple[int, list[int]]:
        driver, gpus = devices.chosen()
        for number, gpu in enumerate(gpus):
            ledger.name_device(gpu, f"device{number}")
        return driver, gpus

    def _gpu(self, device: int) -> int:
        _, gpus = self._chosen
        if not 0 <= device < len(gpus):
            raise devices.NoDeviceError(f"no device {device}: Level Zero has {len(gpus)}")
        return gpus[device]


def _prove_no_sycl() -> None:
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes())
    if mapped := re.search(r"/.*/libsycl[^/\n]*\.so.*", maps):
        raise RuntimeError(f"a case with sycl=False has {mapped[0]} mapped")
    ledger.say("process without libsycl")


@contextmanager
def running() -> Iterator[RawApplication]:
    sysman.prepare()
    with marked(_REFUSALS):
        application = RawApplication()
        with shortage.outlasted(_REFUSALS, application.close):
            yield application
            application.close()
        _prove_no_sycl()
