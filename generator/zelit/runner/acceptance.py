"""Adding a run's failures to the baseline, by appending: what people wrote there stays."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import tomli_w

from zelit.devices.device import backend_with
from zelit.errors import ZelitError
from zelit.files import read_text, write_atomically
from zelit.runner import baseline
from zelit.runner.record import Outcome, Record

# The cases of each new entry, by its table, its signature and the library that crashed.
_Groups = dict[tuple[str, tuple[str, ...], str], list[str]]


class Addition(NamedTuple):
    path: Path
    entries: int
    cases: int


def accept(record: Record, reason: str, suites: Path) -> list[Addition]:
    """Write to the layer of the run's release, adapter and device."""
    if not reason.strip():
        raise ZelitError("every entry needs a reason: say which layer is at fault, and why")
    if not (record.stack and record.selection and record.device and record.device.devices):
        cause = record.reason or "its record lacks `selection`, `stack` or `device`"
        raise ZelitError(f"the run doesn't say what it tested: {cause}")
    if fault := record.fault:
        raise ZelitError(f"the run had the fault {fault} planted, so its failures aren't real")
    release, driver_version = record.stack.release, record.device.devices[0].driver_version
    additions = []
    for adapter, observed in record.stack.adapters.items():
        features = set(observed.features)
        known = baseline.Baseline(suites, release, adapter, features, driver_version)
        groups = _news([each for each in record.tests if each.adapter == adapter], known)
        if groups:
            pci = sorted(feature for feature in features if feature.startswith("pci-"))
            device = [backend_with(features).name, *pci]
            scope = {"releases": f"=={release}", "adapter": adapter, "device": " && ".join(device)}
            name = re.sub(r"[^\w.-]", "_", "-".join([release, adapter, *device]))
            path = suites / "baselines" / "accepted" / f"{name}.toml"
            _append(path, scope, groups, reason)
            additions.append(Addition(path, len(groups), len(set().union(*groups.values()))))
    return additions


def _news(outcomes: list[Outcome], known: baseline.Baseline) -> _Groups:
    """Judged against the baseline as it is now, so that accepting twice adds nothing."""
    groups: _Groups = defaultdict(list)
    for outcome in (each for each in outcomes if each.status.is_finding):
        expected = known.expectation(outcome.id)
        if parts := [p for p in outcome.unexcused if not expected.excuses(p, outcome.crash)]:
            is_crash = any(part.startswith(baseline.CRASH) for part in parts)
            library = outcome.crash.library if is_crash and outcome.crash else None
            groups["failure", tuple(parts), library or ""].append(outcome.id)
        if unmet := expected.unmet(outcome.parts):
            groups["fixed", tuple(unmet), ""].append(outcome.id)
    return groups


def _append(path: Path, scope: dict[str, str], groups: _Groups, reason: str) -> None:
    if path.exists() and baseline.read(path)[0].conditions != scope:
        raise ZelitError(f"{path} was edited to apply elsewhere; rename it, and accept again")
    text = read_text(path) if path.exists() else tomli_w.dumps({"format": baseline.FORMAT, **scope})
    for (table, signature, library), cases in sorted(groups.items()):
        tie = {"crash_library": library} if library else {}
        fields = {
            "cases": sorted(cases),
            "signature": [*signature],
            **tie,
            "reason": reason.strip(),
        }
        text = f"{text.rstrip()}\n\n[[{table}]]\n{tomli_w.dumps(fields)}"
    write_atomically(path, text, durable=True)
