"""The kernel driver reports one incident in several lines. Here they become findings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from zelit.explain.explanation import Item, listed
from zelit.trace.remarks import PAGE_FAULT, KernelReport

_SPAN = 24  # lines that one incident takes at most


@dataclass
class _Incident:
    """The first of its kind. Later ones are counted."""

    line: int
    details: dict[str, str]
    whats: list[str] = field(default_factory=list)
    quotes: dict[str, str] = field(default_factory=dict)  # one for each message
    counts: Counter[str] = field(default_factory=Counter)


class KernelLog:
    def __init__(self) -> None:
        self._incidents: dict[str, _Incident] = {}
        self._last: KernelReport | None = None

    def reported(self, report: KernelReport) -> None:
        if not (report.kind or report.details):
            return
        if report.kind:
            self._add(report.kind, report)
        for incident in self._incidents.values():
            is_repeated = max(incident.counts.values()) > 1 and "program" not in report.details
            if report.line - incident.line <= _SPAN and not is_repeated:
                incident.details = report.details | incident.details
        self._last = report

    def items(self) -> Iterator[Item]:
        for kind, incident in self._incidents.items():
            details, detail = incident.details, f"the kernel reports {listed(incident.whats)}"
            if kind == PAGE_FAULT and "address" in details:
                detail += f", {details.get('access', 'at')} address {details['address']}"
            if "engine" in details:
                detail += f", on the {details['engine']} engine"
            if "program" in details:
                detail += f", in {details['program']}"
            item = Item(kind, incident.line, detail, count=max(incident.counts.values()))
            item.quotes = list(incident.quotes.values())
            yield item

    def _add(self, kind: str, report: KernelReport) -> None:
        if kind not in self._incidents:
            is_next = self._last and report.line - self._last.line <= 2
            before = self._last.details if self._last and is_next else {}
            self._incidents[kind] = _Incident(report.line, before | report.details)
        incident = self._incidents[kind]
        if report.what not in incident.whats:
            incident.whats.append(report.what)
        incident.quotes.setdefault(report.sign, report.quote)
        incident.counts[report.sign] += 1
