"""Whether a run counts as a hardware pass: a GPU ran every case that applies, and all was well."""

from collections import Counter
from typing import TYPE_CHECKING

from zelit.runner.status import Status
from zelit.stacks import features

if TYPE_CHECKING:
    from zelit.runner.record import Outcome, Record, Shard


def obstacle(record: "Record") -> str | None:
    """Why the run is no hardware pass, or None if it is one."""
    if record.simulated:
        return "it was simulated"
    if record.simulated is None or not record.device or not record.device.devices:
        return "no device was seen"
    # A driver may claim any device. The kernel is the witness that it is there.
    nodes: list[Record | Shard] = [record, *(record.shards or ())]
    for node in nodes:
        if not (node.host and node.device) or node.host.dxg:  # WSL2 shows the GPU on no bus
            continue
        on_the_bus = {gpu.pci_id for gpu in node.host.gpus}
        for device in node.device.devices:
            if device.pci_id not in on_the_bus:
                return f"the device {device.pci_id} is not on the host's PCI bus"
    if fault := record.fault:
        return f"the fault {fault} was planted"
    if not record.complete or record.not_run:
        return "the run is not complete"
    is_integrated = "integrated" in record.device.devices[0].features
    applying = [outcome for outcome in record.tests if _applies(outcome, is_integrated)]
    counts = Counter(outcome.status for outcome in applying)
    others = [status for status in counts if status not in (Status.PASS, Status.XFAIL)]
    if others:
        tally = ", ".join(f"{counts[status]} {status}" for status in others)
        lacks = ", ".join(sorted({term for outcome in applying for term in outcome.lacks}))
        untested = f"; some cases apply here, but couldn't be tested without {lacks}"
        return f"it has {tally}{untested if lacks else ''}"
    return None if counts[Status.PASS] else "no case passed"


def _applies(outcome: "Outcome", is_integrated: bool) -> bool:
    """Not if it is for another adapter, stack or kind of device."""
    remediable = set(features.OF_THE_SET_UP)
    if is_integrated:  # its free memory is the system's
        remediable.remove(features.FREE_MEMORY)
    return remediable.issuperset(outcome.lacks)
