"""Whether a run counts as a hardware pass: a real GPU ran the whole selection, and all was well."""

from collections import Counter
from typing import TYPE_CHECKING

from zelit.runner.status import Status

if TYPE_CHECKING:
    from zelit.runner.record import Record, Shard


def obstacle(record: "Record") -> str | None:
    """Why the run is no hardware pass, or None if it is one."""
    if record.simulated:
        return "it was simulated"
    if record.simulated is None or not record.device or not record.device.devices:
        return "no device was seen"
    # A driver may claim any device. The kernel is the witness that it is there.
    nodes: list[Record | Shard] = [record, *(record.shards or ())]
    for node in nodes:
        if not (node.host and node.device):
            continue
        on_the_bus = {gpu.pci_id for gpu in node.host.gpus}
        for device in node.device.devices:
            if device.pci_id not in on_the_bus:
                return f"the device {device.pci_id} is not on the host's PCI bus"
    if fault := record.fault:
        return f"the fault {fault} was planted"
    if not record.complete or record.not_run:
        return "the run is not complete"
    counts = Counter(outcome.status for outcome in record.tests)
    others = [status for status in counts if status not in (Status.PASS, Status.XFAIL)]
    if others:
        return f"it has {', '.join(f'{counts[status]} {status}' for status in others)}"
    return None if counts[Status.PASS] else "no case passed"
