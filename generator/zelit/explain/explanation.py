"""What `explain` has to say about a log. docs/explain.md describes each field."""

from dataclasses import dataclass, field

from zelit.trace.calls import noun

FAULT, CLEAN, INCONCLUSIVE = "fault", "clean", "inconclusive"

_MAX_QUOTES = 5


@dataclass
class Item:
    """A finding, as it is reported. Those that are alike are one item with a count."""

    kind: str
    line: int
    detail: str
    call: str | None = None
    result: str | None = None
    arguments: str | None = None
    runtime_call: str | None = None  # the call of UR's that `call` was made beneath
    runtime_arguments: str | None = None
    runtime_result: str | None = None
    object: str | None = None  # its kind
    bytes: int | None = None
    count: int = 1
    owner: str | None = None  # of a known leak
    rank: str | None = None
    pid: str | None = None
    backtrace: str | None = None  # what one shows of it, as a clause
    quotes: list[str] = field(default_factory=list)  # the log's own words about it
    layer: str | None = None  # the likely one: see trace/layers.py
    next_step: str | None = None

    def quote(self, text: str | None) -> None:
        if text and text not in self.quotes and len(self.quotes) < _MAX_QUOTES:
            self.quotes.append(text)


@dataclass(frozen=True)
class BlindSpot:
    what: str
    remedy: str
    variables: tuple[str, ...] = ()


@dataclass(frozen=True)
class Version:
    part: str
    value: str
    line: int


@dataclass(frozen=True)
class Growth:
    """Allocations that came at a steady pace, and were all still held at the last of them."""

    line: int
    last_line: int
    count: int
    bytes: int
    bytes_each: int | None  # if they are alike


@dataclass(frozen=True)
class Memory:
    """What one process has allocated on one device, or on the host."""

    device: str  # its handle, or "host"
    live: int  # bytes, where the log ends
    peak: int
    peak_line: int
    growth: Growth | None
    rank: str | None
    pid: str | None


@dataclass
class Explanation:
    verdict: str = INCONCLUSIVE
    simulated: bool = False
    findings: list[Item] = field(default_factory=list)
    known: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    blind_spots: list[BlindSpot] = field(default_factory=list)
    memory: list[Memory] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    dialects: list[str] = field(default_factory=list)
    lines: int = 0
    harmless: int = 0


def counted(count: int, kind: str) -> str:
    return f"{count:,} {noun(kind)}{'' if count == 1 else 's'}"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def size(count: int) -> str:
    for unit, shift in (("GiB", 30), ("MiB", 20), ("KiB", 10)):
        if count >> shift:
            return f"{count / (1 << shift):.2f}".rstrip("0").rstrip(".") + f" {unit}"
    return counted(count, "byte")
