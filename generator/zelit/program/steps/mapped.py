"""What IPC memory and virtual memory have in common: data at an address that no allocation gave."""

from typing import Literal

from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Device, Native, Storage
from zelit.program.step import require
from zelit.program.work import Contents
from zelit.trace import calls, records

Maker = Literal["app", "runtime"]  # who makes the Level Zero calls

MAPPING_KINDS = (calls.IPC_MAPPING, calls.MAP, calls.RANGE, calls.PHYSICAL)


class Mapped(Storage):
    """Kernels take its pointer, with SYCL or without."""

    noun = "IPC mapping or virtual map"
    fate = "closed or unmapped"
    type = "device"  # only the device is sure to reach it
    rows = slice(None)

    def __init__(self, name: str, kind: str, context: Context, contents: Contents) -> None:
        super().__init__(name, kind, context, contents)
        self.device: Device | None = context.device

    def check_use(self, model: Model, *, writes: bool) -> None:
        """Raise a Refusal unless the device may read it now, or write to it."""
        raise NotImplementedError

    def promise(self, model: Model) -> str:
        """The rule that demands its values."""
        raise NotImplementedError


def expect_made(model: Model, native: Native, by: Maker, *rules: str) -> None:
    model.expect.now(records.Create(native.name, native.kind, native.context.place, by), *rules)


def check_copy(model: Model, context: Context) -> None:
    """With SYCL the harness reads and writes such data on its context's queue."""
    if model.has_sycl:
        model.check_no_hang(context.wrapper.work, f"a copy on {context.name}")


def check_end(native: Native) -> None:
    require(not work.pending(native.work), f"work on {native.name} may be pending", "Z11")
