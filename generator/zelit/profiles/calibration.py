"""Measuring a profile from the trace of the calibration program."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zelit.errors import ZelitError
from zelit.profiles.profile import KEPT, PROBES, TRANSFERRED, Frees, Key, Profile
from zelit.stacks.environment import Environment
from zelit.stacks.observation import Observation, run_traced
from zelit.trace import records
from zelit.trace.dialects import CALL_PREFIXES
from zelit.trace.findings import COPIED
from zelit.trace.ledger import Ledger
from zelit.trace.records import PROBE, SCRATCH

_CONTEXTS = 2
_MEMORY = ("host", "shared", "device")


@dataclass
class _Free:
    call: str
    lines: int  # that UR_L0_DEBUG printed for it


def measure(environment: Environment, observed: Observation) -> Profile:
    features = observed.devices[0]["features"]
    kinds = [kind for kind in _MEMORY if f"{kind}-usm" in observed.features]
    pooling_off = {"SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR": "1"}
    trace = run_traced(environment, "zelit.harness.calibration", *kinds, **pooling_off)
    seen = _frees(trace.splitlines(), observed.dialect)

    repeats = {PROBES: _CONTEXTS, KEPT: 2 * len(kinds), TRANSFERRED: 1}
    repeats |= {f"{kind}-{use}": 1 for kind in kinds for use in ("at-home", "visiting")}
    frees = {kind: _each(kind, seen[kind], times) for kind, times in repeats.items()}
    return Profile(Key.of(environment.stack, observed), features, observed.dialect, frees)


def _frees(trace: Sequence[bytes], dialect: str) -> dict[str, list[_Free]]:
    """Every free by its kind. Refuses a trace that has anything wrong in it."""
    sign = f"{CALL_PREFIXES[dialect]}zeMemFree".encode()
    calls: list[_Free] = []

    def watched() -> Iterator[bytes]:
        # The ledger reads lazily, so the last of `calls` is the free that it yields next.
        for line in trace:
            if entered := re.search(rb"\[trace\] (zeMemFree\w*)\(", line):
                calls.append(_Free(entered[1].decode(), 0))
            if calls:  # the adapter's line comes after the call
                calls[-1].lines += line.count(sign)
            yield line

    ledger = Ledger()
    frees: dict[str, list[_Free]] = defaultdict(list)
    phases: dict[str, str] = {}  # scratch -> the phase that allocated it
    faults = []
    phase = expected = ""
    for record in ledger.records(watched()):
        match record:
            case records.Said(text, verb="phase"):
                phase = text.partition(" ")[2]
            case records.Said(text, verb="expect"):
                expected = text.partition(" ")[2]
            case records.Record(verb="data") if str(record) != expected:
                faults.append(f"expected {expected}, observed {record}")
            case records.Alloc(name) if records.stem(name) == SCRATCH:
                phases[name] = phase
            case records.Free(name, by=by, result=result):
                kind = PROBES if records.stem(name) == PROBE else phases.get(name, name)
                if (kind == KEPT) != (by == "app" and result is None):
                    faults.append(f"freed by the wrong owner: {record}")
                frees[kind].append(calls[-1])
    # A copy in the wrong context is for the cases to report. It has no bearing on a count of frees.
    faults += [str(finding) for finding in ledger.findings if finding.cause != COPIED]
    if faults or not isinstance(record, records.End):
        details = "".join(f"\n  {fault}" for fault in (faults or [str(record)])[:5])
        raise ZelitError(f"calibration won't record a fault as housekeeping:{details}")
    return frees


def _each(kind: str, frees: list[_Free], times: int) -> Frees:
    lines = sum(free.lines for free in frees)
    if len(frees) % times or lines % times:
        raise ZelitError(
            f"calibration saw {len(frees)} frees of {kind} in {times} like steps, "
            "so no count can be predicted on this stack"
        )
    return Frees(len(frees) // times, lines // times, sorted({free.call for free in frees}))
