"""Sizes at the device's limit, and memory of more than 4 GiB that is touched only in windows."""

from dataclasses import dataclass
from typing import Literal

from zelit.harness import large
from zelit.harness.layout import to_array
from zelit.program import work
from zelit.program.model import Model
from zelit.program.objects import Context, Object
from zelit.program.step import Refusal, Step, require
from zelit.program.steps.memory import data
from zelit.program.work import Values
from zelit.trace import records
from zelit.trace.records import Said, wildcard

RELAXED = "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS"

(_COUNT,) = large.WINDOW.shape


class Large(Object):
    """The harness frees one that the program leaves."""

    noun = "large allocation"
    fate = "freed"
    count = large.COUNT

    def __init__(self, name: str, context: Context, type: str, through: str) -> None:
        super().__init__(name)
        self.context, self.type, self.through = context, type, through
        self.device = context.device if type == "device" else None
        self.written: dict[int, int] = {}  # by the element's index

    def read(self, at: int) -> Values:
        elements = _elements(at)
        is_known = all(each in self.written for each in elements)
        require(is_known, f"nothing has written all of {large.window_name(self.name, at)}")
        return to_array([self.written[each] for each in elements], large.WINDOW.dtype)

    def write(self, at: int, values: Values) -> None:
        self.written.update(zip(_elements(at), values.tolist(), strict=True))


@dataclass(frozen=True)
class TrySize(Step):
    """Asks for the device's largest size, one byte more, more than any machine has, or `SIZE_MAX`,
    and frees what is granted. With SYCL it asks for USM, and takes neither `relaxed` nor
    `size-max`."""

    SYCL = None
    name: str
    context: str
    kind: Literal["host", "shared", "device"]
    size: Literal["largest", "one-more", "vast", "size-max"]
    relaxed: bool = False

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        require(not (self.relaxed and model.has_sycl), f"with SYCL, {RELAXED} relaxes the limit")
        require(self.size != "size-max" or not model.has_sycl, "dpctl can't ask for SIZE_MAX")
        _check_room(model)

    def apply(self, model: Model) -> None:
        model.features.add(f"{self.kind}-usm")
        if self.relaxed:
            model.features.add("relaxed-limits")
        answers, rule = self.of_the_runtime if model.has_sycl else self.of_the_driver
        answer = wildcard("|".join(answers)) if answers[1:] else answers[0]
        # The largest size can be all the memory there is, and a real kernel module commits it.
        if self.size in ("largest", "one-more") and answer != "too-large":
            spares_the_host = self.kind == "device" and not model.has_sycl
            model.features.add("discrete || !hardware" if spares_the_host else "!hardware")
        model.expect.now(Said(f"answer {answer} of={self.name}"), rule)

    @property
    def of_the_driver(self) -> tuple[list[str], str]:
        """The answers that conform, and their rule."""
        if self.size == "largest":
            return ["granted", "no-room"], "Z30"
        if not self.relaxed:
            return ["too-large"], "A30"
        if self.size != "one-more":
            return ["too-large", "no-room"], "A30"
        return ["granted", "no-room"], "Z31"

    @property
    def of_the_runtime(self) -> tuple[list[str], str]:
        return ["granted" if self.size == "largest" else "null"], "A31"


@dataclass(frozen=True)
class AllocLarge(Step):
    """Allocates 4 GiB and 2 MiB with the limit relaxed, and touches none of it. With SYCL it is
    USM, or a native allocation that is transferred to a buffer, and needs
    `UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS=1`."""

    SYCL = None
    name: str
    context: str
    kind: Literal["host", "device"] = "device"  # a driver may migrate all of shared memory
    through: Literal["level-zero", "usm", "buffer"] = "level-zero"

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        model.get(self.context, Context)
        needs_sycl = self.through != "level-zero"
        needed = "SYCL" if needs_sycl else "WithoutSycl"
        require(needs_sycl == model.has_sycl, f"through={self.through!r} needs {needed}")
        if needs_sycl:  # it also has the runtime build kernels with 64-bit offsets
            require(model.variables.get(RELAXED) == "1", f"this needs {RELAXED}=1")
        if self.through == "buffer":
            require(self.kind == "device", "the runtime would copy all of it to the device")
        _check_room(model)

    def apply(self, model: Model) -> None:
        context = model.get(self.context, Context)
        memory = model.add(Large(self.name, context, self.kind, self.through))
        context.has_helpers = True
        context.has_scratch |= model.has_sycl
        model.features.update((f"{self.kind}-usm", "relaxed-limits", "large-memory"))
        if self.through == "usm":
            device = memory.device and memory.device.name
            given = records.Usm(self.name, self.kind, context.place, device, records.SCRATCH)
            model.expect.now(given, "A31")
        else:
            made = records.Alloc(self.name, self.kind, context.place, "app", large.SIZE)
            model.expect.now(made, "Z31")


@dataclass(frozen=True)
class _InWindow(Step):
    SYCL = None
    memory: str
    at: int

    @property
    def first(self) -> int:
        return _elements(self.at).start

    def check(self, model: Model) -> None:
        context = model.get(self.memory, Large).context
        _elements(self.at)
        # Its work is waited for, and may queue up behind any other.
        earlier = [each for native in model.natives for each in native.work if not each.gate]
        model.check_no_hang([*context.wrapper.work, *earlier], f"work on {self.memory}")


@dataclass(frozen=True)
class WriteAt(_InWindow):
    """Copies `start`, `start + 1` and so on to the window at the byte `at`."""

    start: int = 1

    def apply(self, model: Model) -> None:
        model.get(self.memory, Large).write(self.at, work.ramp(self.start, (_COUNT,)))


@dataclass(frozen=True)
class FillAt(_InWindow):
    """Fills a window with `zeCommandListAppendMemoryFill`, or a buffer's with `handler::fill`."""

    value: int

    def check(self, model: Model) -> None:
        super().check(model)
        require(model.get(self.memory, Large).through != "usm", "filling USM takes device code")

    def apply(self, model: Model) -> None:
        values = to_array([self.value] * _COUNT, large.WINDOW.dtype)
        model.get(self.memory, Large).write(self.at, values)


@dataclass(frozen=True)
class RunAt(_InWindow):
    """Launches `affine` on a window, and waits. The kernel is given the memory's start, and an
    index."""

    scale: int
    shift: int

    def check(self, model: Model) -> None:
        super().check(model)
        model.get(self.memory, Large).read(self.at)
        require(max(abs(self.scale), abs(self.shift)) < 2**31, "a scalar must fit in an int32")

    def apply(self, model: Model) -> None:
        memory = model.get(self.memory, Large)
        memory.write(self.at, memory.read(self.at) * self.scale + self.shift)
        model.launches += 1
        model.expect.now(records.Launch("affine", memory.context.place), "Z32", "A02")


@dataclass(frozen=True)
class PrintAt(_InWindow):
    """Copies a window to the host, and shows it."""

    def check(self, model: Model) -> None:
        super().check(model)
        model.get(self.memory, Large).read(self.at)

    def apply(self, model: Model) -> None:
        values = model.get(self.memory, Large).read(self.at)
        model.expect.now(data(self.label, values, has_guards=False), "A32")

    @property
    def label(self) -> str:
        return large.window_name(self.memory, self.at)


@dataclass(frozen=True)
class FreeLarge(Step):
    """Frees large memory, or releases its USM object or its buffer."""

    SYCL = None
    memory: str

    def check(self, model: Model) -> None:
        model.get(self.memory, Large)

    def apply(self, model: Model) -> None:
        memory = model.get(self.memory, Large)
        memory.is_alive = False
        # The runtime may free its own as late as the exit. If it doesn't, the ledger finds a leak.
        if memory.through == "level-zero":
            model.expect.now(records.Free(self.memory, memory.context.place, "app"), "A01")


def _elements(at: int) -> range:
    try:
        first = large.element_at(at)
    except ValueError as error:
        raise Refusal(str(error)) from None
    return range(first, first + _COUNT)


def _check_room(model: Model) -> None:
    for other in model.alive(Large):
        raise Refusal(f"a device may have no room beside {other.name}: free that first")
