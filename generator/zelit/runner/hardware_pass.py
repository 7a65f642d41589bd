"""Whether a run counts as a hardware pass: a real GPU ran the whole selection, and all was well."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from zelit.runner.status import Status


def obstacle(record: Mapping[str, Any], statuses: Iterable[Status]) -> str | None:
    """Why the run is no hardware pass, or None if it is one."""
    if record["simulated"]:
        return "it was simulated"
    if record["simulated"] is None or not record["device"] or not record["device"]["devices"]:
        return "no device was seen"
    # A driver may claim any device. The kernel is the witness that it is there.
    for node in (record, *(s for s in record.get("shards", []) if s["host"] and s["device"])):
        on_the_bus = {gpu["pci_id"] for gpu in node["host"]["gpus"]}
        for device in node["device"]["devices"]:
            if device["pci_id"] not in on_the_bus:
                return f"the device {device['pci_id']} is not on the host's PCI bus"
    if fault := (record["selection"] or {}).get("fault"):
        return f"the fault {fault} was planted"
    if not record["complete"] or record.get("not_run"):
        return "the run is not complete"
    counts = Counter(statuses)
    others = [status for status in counts if status not in (Status.PASS, Status.XFAIL)]
    if others:
        return f"it has {', '.join(f'{counts[status]} {status}' for status in others)}"
    return None if counts[Status.PASS] else "no case passed"
