"""Contexts of several devices."""

from collections.abc import Sequence

from zelit.harness import ledger, usm
from zelit.harness.application import Application
from zelit.harness.context import Context
from zelit.harness.sycl import bridge
from zelit.harness.sycl.queue import Queue

__all__ = ["context", "enable_access", "queues"]


def context(
    t: Application, name: str, devices: Sequence[int] = (0, 1), *, made_by: str = "runtime"
) -> Context:
    """The ledger gets the devices that SYCL says it has, and from here on what is made resident."""
    if not devices or len(set(devices)) < len(devices):
        raise ValueError(f"a context has one device or more, all different; not {list(devices)}")
    ledger.watch("residency")
    if made_by == "platform":
        made = usm.default_context(t, name, devices)
    else:
        made = t.context(name, devices[0], also=devices[1:], made_by=made_by)
    listed = sorted(t.dpctl_devices.index(device) for device in made.context.dpctl.get_devices())
    ledger.say(f"devices {' '.join(t.device(index).name for index in listed)} of={name}")
    return made


def queues(context: Context) -> list[Queue]:
    """A queue on each device, in the order that the context was given them."""
    devices = context.context.devices
    return [context.new_queue(f"on-{device.name}", device=device) for device in devices]


def enable_access(queue: Queue, peer: Queue) -> None:
    """Let one queue's device reach the memory of the other's, which a direct copy needs."""
    bridge.call("enable_peer_access", queue.pointer, peer.pointer)
