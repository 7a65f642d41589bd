"""The ledger's records, and the one renderer that makes a line of each.

The ledger yields these, and the model builds the same types for the lines that it expects. A word
whose field is None is left out of the line. So an expected record may stop at any field, and
filecheck then takes it for the start of a line. Any field may hold a `wildcard`.
"""

import functools
import re
from dataclasses import dataclass
from typing import ClassVar, dataclass_transform

UNKNOWN = "unknown"  # in place of an object that the trace doesn't identify
RUNTIME = "runtime"  # who makes a call that no marker claims
SCRATCH, PROBE = "scratch", "probe"  # the memory that the runtime allocates for itself

Number = int | str  # or a wildcard

_SUBJECT = re.compile(r".* of=(\S+)|finding \S+ of (\S+):|\S+ (\S+)")


@dataclass_transform(frozen_default=True)
class Record:
    """Each subclass is a dataclass. They share these methods, which are slow to generate."""

    LINE: ClassVar[str]

    def __init_subclass__(cls) -> None:
        dataclass(cls, eq=False, repr=False)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    @property
    def verb(self) -> str:
        return self.LINE.partition(" ")[0]

    @property
    def subject(self) -> str:
        """The name of the object or the call that it is about, which may be empty."""
        return getattr(self, "name", "")

    @property
    def place(self) -> str | None:
        """The name of the context that it happens in."""
        return getattr(self, "context", None)

    def __str__(self) -> str:
        return render(self)


def render(record: Record) -> str:
    fields = vars(record)
    return " ".join(
        word.format_map(fields)
        for word, field in _words(record.LINE)
        if field is None or fields[field] is not None
    )


@functools.cache
def _words(line: str) -> list[tuple[str, str | None]]:
    return [(word, word.partition("{")[2].partition("}")[0] or None) for word in line.split()]


def wildcard(regex: str) -> str:
    """A field that filecheck matches with a regular expression."""
    return f"{{{{{regex}}}}}"


def stem(name: str) -> str:
    """A name without its number. The runtime's objects are numbered in an order that can vary."""
    return name.partition("#")[0]


# ---- The lives of objects


class Alloc(Record):
    LINE = "alloc {name} {type} in={context} by={by} bytes={size}"
    name: str
    type: str | None = None  # host, shared or device
    context: str | None = None
    by: str | None = None
    size: Number | None = None


class Create(Record):
    LINE = "create {name} {kind} in={context} by={by}"
    name: str
    kind: str | None = None
    context: str | None = None
    by: str | None = None


class Destroy(Record):
    LINE = "destroy {name} in={context} by={by} result={result}"
    name: str
    context: str | None = None
    by: str | None = None
    result: str | None = None  # if the call failed


class Free(Destroy):
    LINE = "free {name} in={context} by={by} result={result}"


class Native(Record):
    """get_native gave the handle of `object`, and the case calls it `name`."""

    LINE = "native {name} is {object} {kind} in={context} by={by}"
    name: str
    object: str | None = None
    kind: str | None = None
    context: str | None = None
    by: str | None = None


class StaleNative(Record):
    LINE = "native {name} is no live {kind}"
    name: str
    kind: str


class Usm(Record):
    """USM that SYCL gave the case, and the allocation that holds it."""

    LINE = "usm {name} {type} in={context} on={device} within={within}"
    name: str
    type: str | None = None
    context: str | None = None
    device: str | None = None
    within: str | None = None


class StrayUsm(Record):
    LINE = "usm {name} lies in no one allocation"
    name: str


class OverlappingUsm(Record):
    LINE = "usm {name} overlaps {other}"
    name: str
    other: str


# ---- Work, and other calls


class Launch(Record):
    LINE = "launch {name} in={context} on={device} via={via}"
    name: str
    context: str | None = None
    device: str | None = None
    via: str | None = None  # the command list, if the case named it


class Capture(Record):
    """A launch is put into a graph or a command list, and doesn't run yet."""

    LINE = "capture {name} in={context}"
    name: str
    context: str | None = None


class UnknownExecution(Record):
    """Lists or a graph are executed, and the trace doesn't show which, so nor what they launch."""

    LINE = "execute unknown work in={context}"
    context: str | None = None


class Copy(Record):
    LINE = "copy {name} to {target} in={context}"
    name: str  # the source
    target: str
    context: str | None = None


class Refuse(Record):
    """A call failed, as the case meant it to."""

    LINE = "refuse {name} result={result}"
    name: str
    result: str | None = None


class Resident(Record):
    LINE = "resident {name} on={device} bytes={size} peer-of={owner}"
    name: str
    device: str | None = None
    size: Number | None = None
    owner: str | None = None  # the device that has the memory, if that is another


class _Named(Record):
    name: str


class Wait(_Named):
    LINE = "wait {name}"


class Timestamp(_Named):
    LINE = "timestamp {name}"


class Execute(_Named):
    """Command lists are submitted to the queue `name`."""

    LINE = "execute {name}"


# ---- What the case says of its SYCL handles and its data


class NewHandle(Record):
    """The case makes `handle` from the native object or the other handle `name`."""

    name: str
    handle: str


class Wrap(NewHandle):
    LINE = "wrap {name} as={handle} ownership={ownership}"
    ownership: str | None = None


class Share(NewHandle):
    LINE = "share {name} as={handle}"


class Slice(NewHandle):
    LINE = "slice {name} as={handle} first={first} rows={rows}"
    first: Number | None = None
    rows: Number | None = None


class Release(_Named):
    LINE = "release {name}"


class Released(_Named):
    LINE = "released {name}"


class Unwrap(_Named):
    """A wrap failed, or its handle is gone without a release."""

    LINE = "unwrap {name}"


class Data(Record):
    LINE = "data {values} {guards} of={name}"
    name: str | None
    values: str  # as data.spell gives them
    guards: str | None = None  # such as "guards whole"


class Said(Record):
    """Any other line of the case's, to which the ledger attaches no meaning.

    A check's text is read as one too, to find the verb and the object that it is about.
    """

    LINE = "{text}"
    text: str

    @property
    def verb(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def subject(self) -> str:
        named = _SUBJECT.match(self.text)
        return next(filter(None, named.groups())).partition("{{")[0] if named else self.text

    @property
    def place(self) -> str | None:
        found = re.search(r" in=([^\s,]+)", self.text)
        return found[1] if found else None


class Stop(Said):
    """The case stopped early. Its verb is one of markers.STOPS."""


SHORTAGE = Said("fail allocation")  # a simulated device has done that, on request
SURVIVAL = Said("survive failure")  # the case that asked for it has released what it had


# ---- The end of the ledger


class Account(Record):
    LINE = "account {name} {fate} in={context} by={by} when={when}"
    name: str
    fate: str | None = None  # live, freed or freed-early
    context: str | None = None
    by: str | None = None
    when: str | None = None  # of USM: released, or later


class Housekeeping(Record):
    LINE = "account {name} live={live} allocs={allocs}"
    name: str  # SCRATCH or PROBE
    live: Number | None = None
    allocs: Number | None = None


class PeerAccount(Record):
    LINE = "account {name} resident={size}"
    size: Number | None = None
    name: str = "peers"


class Process(_Named):
    """The records from here to the next such one, or to the findings, are another process's."""

    LINE = "in process {name}"


class Lost(_Named):
    """A child stopped early or crashed, and its parent ends in the same way."""

    LINE = "lost {name}"


class Finding(Record):
    LINE = "finding {kind} of {name}: {detail} process={process}"
    name: str
    kind: str
    detail: str | None = None
    context: str | None = None  # the object's own, which the detail names
    process: str | None = None  # unless it is the case's first


class End(Record):
    LINE = "end of trace: {findings} findings"
    findings: Number = 0


class EndWithoutValues(Record):
    LINE = "end of trace: no values"


class Cut(Record):
    LINE = "trace cut: {who} did not reach its end"
    who: str = "the case"
