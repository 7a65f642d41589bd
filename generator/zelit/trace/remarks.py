"""What a log says besides Level Zero's calls. These are events that no case needs."""

from typing import NamedTuple

from zelit.trace.events import Event

RUNTIME_SUCCESS = ("UR_RESULT_SUCCESS", "PI_SUCCESS")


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
    | Balance
    | Fact
)
