"""One run of a case in which an allocation fails, and what the stack made of that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from zelit.cases.source import Source
from zelit.errors import ZelitError
from zelit.harness.faults import FAILING_ALLOCATION
from zelit.runner import causes, signatures
from zelit.runner.case import run_case
from zelit.runner.crash import Crash, without_backtrace
from zelit.runner.diagnosis import Diagnosis
from zelit.runner.result import Result
from zelit.runner.setting import Setting
from zelit.runner.signatures import Signature
from zelit.sweep import places
from zelit.trace import findings, markers, records
from zelit.trace.ledger import Ledger

COUNTING = 0  # as the allocation to fail: none does, and the device lists them all

_ALLOCATION = re.compile(rb"zelit-allocation: (\d+) of (\d+) bytes (?:fails|is granted)")
_BAD_ENDS = (signatures.CRASH, signatures.TIMEOUT, signatures.EXIT, markers.ACCEPTED)
_PAGE_FAULT = b"zelit-card: page fault: "


class Verdict(StrEnum):
    EXCEPTION = "exception"
    RECOVERY = "recovery"
    FINDING = "finding"
    NOT_REACHED = "not reached"  # this run made fewer allocations than the control
    ERROR = "error"


@dataclass(frozen=True)
class Trial:
    adapter: str
    allocation: int
    verdict: Verdict
    trace: str
    bytes: int | None = None
    call: str | None = None  # of Level Zero, which was under way when the allocation failed
    after: str | None = None  # the case's last line in the ledger at that time
    exception: str | None = None
    symptoms: list[str] = field(default_factory=list)  # the worst first
    place: str | None = None  # where the first symptom happened
    last_call: str | None = None  # of Level Zero, which never returned
    crash: Crash | None = None
    error: str | None = None

    @property
    def name(self) -> str:
        return f"{self.allocation}@{self.adapter}"

    @property
    def moment(self) -> str:
        within = f" in {self.call}" if self.call else ""
        when = f"after `{self.after}`" if self.after else "at the start"
        return f"fails{within} {when}"


@dataclass(frozen=True)
class Subject:
    """A case on one adapter. It can be pickled, for a worker."""

    path: Path
    case_id: str
    setting: Setting
    folder: Path
    timeout: float
    usual: frozenset[str] = frozenset()  # the parts that fail even when no allocation does

    def control(self) -> tuple[Result, int, list[str]]:
        """The case as it is, the number of its allocations, and what is `usual` for it."""
        result, trace = self._run(COUNTING)
        count = max((int(number) for number, _ in _ALLOCATION.findall(trace)), default=0)
        return result, count, [*result.signature, *_kept_and_ended(Ledger.of(trace))]

    def trial(self, allocation: int) -> Trial:
        result, trace = self._run(allocation)
        trial = Trial(self.setting.adapter, allocation, Verdict.ERROR, self._trace(allocation))
        failure = _ALLOCATION.search(trace)
        if failure:
            so_far = trace[: failure.start()]
            call, after = places.open_call(so_far), places.last_step(so_far)
            trial = replace(trial, bytes=int(failure[2]), call=call, after=after)
        if not result.status.is_verdict:
            return replace(trial, error=(result.summary or "").removeprefix("no verdict: "))
        if not failure:
            return replace(trial, verdict=Verdict.NOT_REACHED)
        ledger = Ledger.of(trace)
        if ledger.stop and ledger.stop.kind == markers.REFUSED:
            trial = replace(trial, exception=ledger.stop.text)
        if symptoms := list(dict.fromkeys(self._symptoms(result, ledger, trace))):
            place = places.of_ending(result, trace) or f"when an allocation {trial.moment}"
            trial = replace(trial, last_call=places.open_call(trace))
            return replace(
                trial, verdict=Verdict.FINDING, symptoms=symptoms, place=place, crash=result.crash
            )
        return replace(trial, verdict=Verdict.EXCEPTION if trial.exception else Verdict.RECOVERY)

    def _trace(self, allocation: int) -> str:
        return f"traces/{allocation or 'control'}@{self.setting.adapter}.log"

    def _run(self, allocation: int) -> tuple[Result, bytes]:
        variables = self.setting.variables | {FAILING_ALLOCATION: str(allocation)}
        result = run_case(
            self.path,
            replace(self.setting, variables=variables),
            self.folder / self._trace(allocation),
            case_id=self.case_id,
            timeout=self.timeout,
        )
        if result.is_unsaved:
            raise ZelitError(result.message.removeprefix("no verdict: "))
        return result, result.trace.read_bytes() if result.trace else b""

    def _symptoms(self, result: Result, ledger: Ledger, trace: bytes) -> Iterator[str]:
        """Failed calls, and checks of the calls made, don't count: a recovery changes those."""
        seen = [problem.signature for problem in result.problems]
        yield from (each.ending for each in seen if each.kind in _BAD_ENDS)
        if _PAGE_FAULT in trace:
            yield "a page fault on the card"
        wrong = [*self._wrong_data(trace), *(s for s in seen if s.kind in findings.BY_IDENTITY)]
        yield from (causes.symptom(part) for part in map(str, wrong) if part not in self.usual)
        yield from (each for each in _kept_and_ended(ledger) if each not in self.usual)

    def _wrong_data(self, trace: bytes) -> Iterator[Signature]:
        # As if the case had ended well, or the data before an exception would not be checked.
        source, prefix = Source.read(self.path), self.setting.profile_prefix
        for problem in Diagnosis(source, without_backtrace(trace), prefix, 0).problems:
            signature = problem.signature
            if signature.kind == signatures.FOUND and signature.verb in ("data", "kept"):
                yield signature


def _kept_and_ended(ledger: Ledger) -> Iterator[str]:
    kept: dict[str, bool] = {}
    for record in ledger.history:
        if isinstance(record, records.Wrap):
            kept[record.name] = record.ownership == "keep"
        elif isinstance(record, records.Destroy) and kept.pop(record.name, False):
            ended = "freed" if isinstance(record, records.Free) else "destroyed"
            if record.by == records.RUNTIME:
                yield f"the runtime {ended} `{record.name}` under keep"
