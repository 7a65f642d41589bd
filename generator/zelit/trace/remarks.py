"""What a log says besides Level Zero's calls. These are events that no case needs."""

from enum import Enum, auto
from typing import NamedTuple

from zelit.trace.events import Event

RUNTIME_SUCCESS = ("UR_RESULT_SUCCESS", "PI_SUCCESS")

# The kinds of finding that a case's ledger doesn't have.
RUNTIME_ERROR, EXCEPTION, OUT_OF_MEMORY = "runtime-error", "exception", "out-of-memory"
PAGE_FAULT, GPU_HANG, GPU_ERROR = "page-fault", "gpu-hang", "gpu-error"
DRIVER_ABORT, CRASH, BACKTRACE = "driver-abort", "crash", "backtrace"
SETUP, BUILD_FAILURE = "setup", "build-failure"
CARD_ERROR, CARD_UNSUPPORTED = "card-error", "card-unsupported"


class RuntimeEntry(NamedTuple):
    """SYCL has called UR, or PI before it. Their traces name no thread."""

    line: int
    call: str


class RuntimeReturn(NamedTuple):
    line: int
    call: str | None  # None if the dialect leaves it to the last entry
    result: str
    arguments: str = ""  # as in events.Return
    is_inner: bool = False  # a function inside the adapter, on the way out to one of UR's


class Start(NamedTuple):
    """A process has started the loader."""

    line: int
    thread: str


class End(NamedTuple):
    """A line that only a process on its way to a normal exit prints."""

    line: int


class Gap(NamedTuple):
    """Lines are left out here, or one is damaged."""

    line: int


class Death(NamedTuple):
    """A process has crashed, or was stopped from outside."""

    line: int
    how: str
    is_crash: bool = True
    rank: str | None = None  # if a launcher reports it, and not the process itself
    quote: str | None = None  # the line, if it says more than `how`


class DriverAbort(NamedTuple):
    line: int
    source_line: str


class DriverSource(NamedTuple):
    """The name of a source file, which the driver prints on the line after its abort."""

    line: int
    path: str


class PageFault(NamedTuple):
    line: int
    address: int
    access: str | None


class Complaint(NamedTuple):
    """An error message that holds a result."""

    line: int
    result: str
    call: str | None
    quote: str
    is_debug: bool = False  # the adapter prints every refusal so, even one that it expects


class Weight(Enum):
    FINDING = auto()
    CAUSE = auto()  # explains a finding nearby, and is a finding itself if there is none
    NOTE = auto()
    HARMLESS = auto()  # sounds like an error, and is none


class Message(NamedTuple):
    """A message whose meaning is known."""

    line: int
    kind: str
    what: str
    quote: str
    layer: str
    next_step: str
    weight: Weight


class Unexplained(NamedTuple):
    """A line that sounds like an error, and that no dialect knows."""

    line: int
    quote: str


class Raised(NamedTuple):
    """The message of an exception, in any language."""

    line: int
    name: str | None
    quote: str


class Frame(NamedTuple):
    """A frame of a backtrace. One that has no function goes on with the frame before it."""

    line: int
    function: str | None
    place: str = ""  # a library or a source file
    number: int | None = None
    is_outermost_first: bool = False  # as in Python's tracebacks


class BacktraceStart(NamedTuple):
    line: int
    is_breakpoint: bool = False


class KernelReport(NamedTuple):
    """A line of the kernel driver's about the GPU. One that has no kind only adds details."""

    line: int
    kind: str | None
    what: str
    sign: str  # which message it is
    quote: str
    details: dict[str, str]  # any of engine, program, address and access


class Balance(NamedTuple):
    """A row of a leak table. `surplus` counts the creations less the destructions."""

    line: int
    kind: str
    surplus: int


class Fact(NamedTuple):
    """A version or a name, of a part of the stack."""

    line: int
    part: str
    value: str


Remark = (
    Event
    | RuntimeEntry
    | RuntimeReturn
    | Start
    | End
    | Gap
    | Death
    | DriverAbort
    | DriverSource
    | PageFault
    | Complaint
    | Message
    | Unexplained
    | Raised
    | Frame
    | BacktraceStart
    | KernelReport
    | Balance
    | Fact
)
