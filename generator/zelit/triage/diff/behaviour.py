"""What a case did under the surface, counted so that a change explains itself."""

from collections import Counter
from dataclasses import dataclass

from zelit.runner.record import Outcome
from zelit.trace.dialects import CALL_PREFIXES
from zelit.trace.ledger import PROBE, RUNTIME, SCRATCH
from zelit.triage import lines
from zelit.triage.lines import Line
from zelit.triage.recorded import Recorded, ledger_of

# The frees printed are the first four, less the fifth.
PROBES = "page-size probes"
SCRATCH_FREES = "frees of scratch memory"
TRANSFERRED = "frees of transferred memory"
OWN = "frees by the application"
UNPRINTED = "frees that UR_L0_DEBUG leaves out"
FREES = (PROBES, SCRATCH_FREES, TRANSFERRED, OWN)
KINDS = (*FREES, UNPRINTED, "bytes of scratch memory", "copies", "launches")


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
        ledger = lines.numbered(ledger_of(trace))
        # A call that every start makes: the prefix alone lingers in a message of later runtimes.
        is_adapters = f"{CALL_PREFIXES['adapter']}zeDeviceGet".encode() in trace
        dialect = "adapter" if is_adapters else "loader"
        printed = trace.count(f"{CALL_PREFIXES[dialect]}zeMemFree".encode())
        counts = _count(ledger)
        counts[UNPRINTED] = max(0, sum(counts[kind] for kind in FREES) - printed)
        return cls(ledger, dialect, printed, counts)

    @property
    def frees(self) -> int:
        return sum(self.counts[kind] for kind in FREES)


def _count(ledger: list[Line]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in ledger:
        if line.verb == "free":
            owner = TRANSFERRED if line.field("by") == RUNTIME else OWN
            counts[{PROBE: PROBES, SCRATCH: SCRATCH_FREES}.get(line.stem, owner)] += 1
        elif line.verb == "alloc" and line.stem == SCRATCH:
            size = line.field("bytes") or ""
            counts["bytes of scratch memory"] += int(size) if size.isdecimal() else 0
        elif line.verb == "copy":
            counts["copies"] += 1
        elif line.verb == "launch":
            counts["launches"] += 1
    return counts
