"""What a case did under the surface, counted so that a change explains itself."""

from collections import Counter
from dataclasses import dataclass

from zelit.runner.record import Outcome
from zelit.trace import records
from zelit.trace.dialects import CALL_PREFIXES
from zelit.trace.ledger import Ledger
from zelit.trace.records import PROBE, RUNTIME, SCRATCH, Record
from zelit.triage import lines
from zelit.triage.lines import Line
from zelit.triage.recorded import Recorded

# The frees printed are the first four, less the fifth.
PROBES = "page-size probes"
SCRATCH_FREES = "frees of scratch memory"
TRANSFERRED = "frees of transferred memory"
OWN = "frees by the application"
UNPRINTED = "frees that UR_L0_DEBUG leaves out"
FREES = (PROBES, SCRATCH_FREES, TRANSFERRED, OWN)
KINDS = (*FREES, UNPRINTED, "bytes of scratch memory", "copies", "launches")

_READINGS = ("module", "rounds")  # the verbs of the lines that give the free memory of a card


@dataclass(frozen=True)
class Behaviour:
    lines: list[Line]
    dialect: str  # of what UR_L0_DEBUG=1 prints: a key of CALL_PREFIXES
    printed: int  # the frees that a count of those lines finds
    counts: Counter[str]  # by kind

    @classmethod
    def of(cls, run: Recorded, outcome: Outcome) -> "Behaviour | None":
        """None if the trace is gone."""
        trace = run.trace(outcome)
        if trace is None:
            return None
        ledger = Ledger.of(trace).history
        # A call that every start makes: the prefix alone lingers in a message of later runtimes.
        is_adapters = f"{CALL_PREFIXES['adapter']}zeDeviceGet".encode() in trace
        dialect = "adapter" if is_adapters else "loader"
        printed = trace.count(f"{CALL_PREFIXES[dialect]}zeMemFree".encode())
        counts = _count(ledger)
        counts[UNPRINTED] = max(0, sum(counts[kind] for kind in FREES) - printed)
        return cls(repeatable(ledger), dialect, printed, counts)

    @property
    def frees(self) -> int:
        return sum(self.counts[kind] for kind in FREES)


def repeatable(ledger: list[Record]) -> list[Line]:
    """The lines that two runs on one stack have in common, whatever the timing and the load.

    A runtime waits only for work that is not yet complete, and sizes its batches by how busy the
    device is. A case that forbids a wait or demands an execution checks that itself.
    """
    return [
        line
        for line in lines.numbered(ledger)
        if not isinstance(line.record, records.Wait | records.Execute)
        and line.record.verb not in _READINGS
    ]


def _count(ledger: list[Record]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for record in ledger:
        match record:
            case records.Free(name, by=by):
                owner = TRANSFERRED if by == RUNTIME else OWN
                counts[{PROBE: PROBES, SCRATCH: SCRATCH_FREES}.get(records.stem(name), owner)] += 1
            case records.Alloc(name, size=int(size)) if records.stem(name) == SCRATCH:
                counts["bytes of scratch memory"] += size
            case records.Copy():
                counts["copies"] += 1
            case records.Launch():
                counts["launches"] += 1
    return counts
